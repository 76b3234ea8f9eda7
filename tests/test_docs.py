"""The manual: its tutorials run as written, its examples hold, and its commands and links exist."""

import argparse
import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from graphkin.cli import build_parser, parse_arguments
from graphkin.io.results.write import read_result_table
from graphkin.io.sources import STRING_TERMS, list_string_files

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def read_page(page):
    return page.read_text(encoding="utf-8")


def parametrize_pages(containing):
    pages = [page for page in PAGES if containing in read_page(page)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


class Tutorial:
    """Runs a page's shell blocks in turn, each in the folder where the last one ended."""

    def __init__(self, name, directory, mirror):
        self.blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", read_page(ROOT / "docs" / name))
        self.directory = directory
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        self.environment = os.environ | {"PATH": path, "GRAPHKIN_MIRROR": str(mirror)}

    def run_next(self):
        script = ["sh", "-ec", self.blocks.pop(0) + "pwd"]
        done = subprocess.run(
            script, cwd=self.directory, env=self.environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        self.directory = Path(done.stdout.splitlines()[-1])
        return done.stdout + done.stderr

    def read_table(self, name):
        return read_result_table(self.directory / name)


def test_ranking_tutorial(shared, tmp_path, command):
    tutorial = Tutorial("tutorial-ranking.md", tmp_path, shared / "data")
    subunits = {"ARC18", "ARC19", "ARC35", "ARC40"}

    tutorial.run_next()
    candidates = tutorial.read_table("arp/candidates.tsv")
    best = candidates.head(4)
    assert set(best.name) == subunits
    assert (best.links == 3).all() and (best.fdr < 0.05).all()
    assert "LAS17" in set(candidates.name)
    assert "The list is coherent" in read_page(tmp_path / "arp.html")

    tutorial.run_next()
    assert set(tutorial.read_table("experimental.tsv").name[:4]) == subunits

    output = tutorial.run_next()
    assert "1,489 sets" in output
    assert "The list is coherent" in read_page(tmp_path / "anemia.html")
    ranks = tutorial.read_table("anemia/members.tsv").held_out_rank
    assert ranks.median() <= 200 and ranks.max() > 500
    files = ("--network", tmp_path / "network.sif", "--sets", tmp_path / "disease_genes.tsv")
    code, _, error = command("rank", *files, "--pick", "aplastic")
    assert code == 1 and "anemia, aplastic" in error

    tutorial.run_next()
    members = tutorial.read_table("airway/members.tsv").set_index("name")
    assert set(members.direction[["PER1", "DUSP1", "FKBP5", "KLF15"]]) == {"up"}
    assert len(tutorial.read_table("airway/modules.tsv")) and "Raised: " in read_page(
        tmp_path / "airway.html"
    )
    assert not tutorial.blocks


def test_clustering_tutorial(shared, tmp_path):
    tutorial = Tutorial("tutorial-clustering.md", tmp_path, shared / "data")

    assert "log2" in tutorial.run_next()
    first = tutorial.read_table("clusters/clusters.tsv").set_index("sample")
    assert len(first) == 48 and (first["class"] == first.index.str[:3]).sum() >= 44
    assert first["class"]["AML_4"] == "ALL"
    assert list(tutorial.read_table("clusters/evidence.tsv").query("favoured").k) == [2]
    disputed = tutorial.read_table("clusters/effects.tsv").query("disputed")
    assert disputed[["a", "suggested"]].to_numpy().tolist() == [["AML_4", "AML"]]
    for name in "stability.tsv", "choice-of-k.pdf", "dendrogram.pdf", "consensus.pdf":
        assert (tmp_path / "clusters" / name).is_file()

    tutorial.run_next()
    results = "results/clusterings/samples"
    assert tutorial.read_table(f"{results}/clusters.tsv").set_index("sample").equals(first)
    assert "dispute 1 of" in read_page(tutorial.directory / "results/report.html")

    tutorial.run_next()
    assert (
        tutorial.read_table(f"{results}/clusters.tsv").set_index("sample")["class"]["AML_4"]
        == "AML"
    )
    assert "dispute none of" in read_page(tutorial.directory / "results/report.html")

    assert "Nothing to be done" in tutorial.run_next()

    tutorial.run_next()
    tests = tutorial.read_table("results/clusterings/subtypes/associations.tsv").set_index("column")
    assert tests.fdr["MSI"] < 0.05 < tests.fdr["gender"] and "no evidence" in tests.note["CMS.Syn"]
    assigned = tutorial.read_table("results/assignments/metastases/assigned.tsv")
    assert len(assigned) == 295 and assigned["class"].isin(["CMS2", "CMS4"]).mean() > 0.7
    page = read_page(tutorial.directory / "results/report.html")
    assert "log-rank p" in page and "count each Patient ID once" in page and "New samples" in page
    assert not tutorial.blocks


@parametrize_pages(containing=">>>")
def test_python_examples(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    examples = doctest.DocTestParser().get_doctest(read_page(page), {}, page.name, str(page), 0)
    report = []
    assert not doctest.DocTestRunner().run(examples, out=report.append).failed, "".join(report)


@pytest.fixture
def get_parser_error(capsys):
    """What the parser has against a command line, if anything."""

    def check(line):
        words = shlex.split(re.split(r" (?:\||>|&&) ", line)[0], comments=True)
        try:
            parse_arguments(words[1:])
        except SystemExit:
            return capsys.readouterr().err.partition("error: ")[2]
        return ""

    return check


def find_code_blocks(text):
    return re.findall(r"(?ms)^```sh\n.*?^```|(?:^ {4}[^\n]*\n)+", text)


def find_commands(code):
    return re.findall(r"(?m)(?:^ *|in_env\.py )(graphkin .*)", code.replace("\\\n", " "))


@parametrize_pages(containing="graphkin ")
def test_commands_parse(page, get_parser_error):
    text = read_page(page)
    for block in find_code_blocks(text):
        for line in find_commands(block):
            assert not get_parser_error(line), line
    # A command that a sentence mentions may be incomplete.
    for mention in re.findall(r"`(graphkin [a-z][^`]*)`", text):
        assert re.match("$|.*are required|.*expected (at least )?one", get_parser_error(mention)), (
            mention
        )


@pytest.fixture
def user_directory(tmp_path, monkeypatch):
    """Small files under every name that the manual's commands use."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRAPHKIN_CACHE", str(tmp_path))
    random = np.random.default_rng(0)
    named = "A B C TPS1 TPS2 TSL1 YLR177W CDKN1A MDM2 BAX BBC3 GADD45A IGF2 FGFR4"
    genes = np.array([*named.split(), *(f"GN{index}" for index in range(46))])
    pairs = [(a, b) for a in range(60) for b in range(a) if a // 6 == b // 6 or a - b == 7]
    edges = pd.DataFrame(genes[np.array(pairs)], columns=["protein1", "protein2"])
    for name in "net.tsv", "edges.tsv", "screen.tsv", "trrust.tsv":
        edges.to_csv(name, sep="\t", index=False)
    terms = pd.DataFrame({"#string_protein_id": genes, "category": "Process"})
    terms = terms.assign(term=[f"GO:{index // 6}" for index in range(60)], description="a process")
    info = pd.DataFrame({"#string_protein_id": genes, "preferred_name": genes, "annotation": "x"})
    aliases = pd.DataFrame({"#string_protein_id": genes, "alias": genes, "source": "x"})
    for taxon in 4932, 9606:
        files = *list_string_files(taxon), list_string_files(taxon, STRING_TERMS)[0]
        for name, table in zip(
            files, (edges.assign(combined_score=900), info, aliases, terms), strict=True
        ):
            table.to_csv(name, sep="\t", index=False)
    Path("hits.txt").write_text("A\nB\n")
    Path("complexes.gmt").write_text(
        "".join(f"s{index}\t\t{chr(9).join(genes[index : index + 6])}\n" for index in (0, 6))
    )
    screen = {"gene": genes, "log2FoldChange": 1.5, "padj": np.where(np.arange(60) < 5, 1e-4, 0.9)}
    pd.DataFrame(screen).to_csv("deseq2.csv", index=False)
    sheet = pd.DataFrame({"sample": [f"S{index}" for index in range(16)], "label": ["x", "y"] * 8})
    values = random.normal(size=(60, 16)) + np.outer(random.normal(size=60), [0, 3] * 8)
    for name in "tumours.tsv", "counts.tsv", "patients.tsv":
        pd.DataFrame(values, genes, sheet["sample"]).to_csv(name, sep="\t", index_label="gene")
    sheet.to_csv("classes.tsv", sep="\t", index=False)
    sheet[:4].to_csv("known.tsv", sep="\t", index=False)
    sheet.assign(centre=[*"pq"] * 2 + [*"qp"] * 6, months=np.arange(16) + 0.5, status=1).to_csv(
        "sheet.csv", index=False
    )


def test_the_manuals_commands_run(user_directory, command):
    """But for whole workflows and downloads, which have tests of their own."""
    pages = [page for page in PAGES if "tutorial" not in page.name]
    blocks = (block for page in pages for block in find_code_blocks(read_page(page)))
    lines = [line for block in blocks for line in find_commands(block)]
    for line in lines:
        words = [
            word.replace("resources/", f"{ROOT}/resources/") for word in shlex.split(line, True)[1:]
        ]
        quick = {"cluster": ["--runs=2", "--no-figures"], "stability": ["--runs=2", "--draws=1"]}
        if words[0] not in ("run", "fetch"):
            code, _, output = command(
                *words, *quick.get(words[0], []), *["--draws=1"] * (words[0] == "compare")
            )
            assert code == 0, f"{line}\n{output}"
    assert len(lines) > 15


def list_subcommands():
    (action,) = (a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    return {name: parser for name, parser in action.choices.items() if name != "step"}


@pytest.mark.parametrize("name", list_subcommands())
def test_help_has_examples_that_parse(name, get_parser_error):
    lines = find_commands(list_subcommands()[name].format_help())
    assert lines
    for line in lines:
        assert not get_parser_error(line), line


def list_anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", read_page(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@parametrize_pages(containing="](")
def test_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", read_page(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in list_anchors(target), link
