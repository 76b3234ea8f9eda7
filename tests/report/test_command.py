"""`graphkin report`, and the pages and figures of single analyses."""

import html
import re
import zipfile

import matplotlib
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.cluster import hierarchy

from graphkin.diagnostics import Severity
from graphkin.io.results.record import Record
from graphkin.io.results.signatures import REPORT_FILE_PATTERN
from graphkin.io.results.write import read_result_table
from graphkin.report.results import ReportedResult
from graphkin.report.section import FigureBlock, flatten_blocks
from graphkin.report.sections import PARTS, build_sections
from graphkin.report.tables import ReportColumn, ReportTable, format_latex, format_markdown
from graphkin.stats import ALPHA


def read_files(directory):
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*.*")}


def test_bytes_do_not_depend_on_the_clock_or_rc_params(command, results, tmp_path, monkeypatch):
    for name, epoch, size in ("a", "0", 10), ("b", "99999999", 30):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", epoch)
        monkeypatch.setitem(matplotlib.rcParams, "axes.labelsize", size)
        out = tmp_path / name
        outputs = "--out", out / "page.html", "--figures", out / "f", "--tables", out / "t"
        assert command("report", results / "hits", results / "peers", *outputs)[0] == 0
    assert read_files(tmp_path / "a") == read_files(tmp_path / "b")
    assert sorted(path.name for path in (tmp_path / "a/f").glob("[!.]*")) == [
        *("comparison-peers-accuracy.pdf", "comparison-peers-accuracy.png"),
        *("query-hits-network.pdf", "query-hits-network.png"),
    ]
    assert b"/CIDFontType2" in (tmp_path / "a/f/query-hits-network.pdf").read_bytes()  # editable
    with Image.open(tmp_path / "a/f/query-hits-network.png") as image:
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    exported = read_result_table(tmp_path / "a/t/comparison-peers-scores.tsv")
    assert sorted(exported.ari) == sorted(read_result_table(results / "peers/summary.tsv")["mean"])
    assert not re.search("Tran |Kraus|ProNet|SRBCT", (tmp_path / "a/page.html").read_text())


def test_the_file_pattern_lists_exactly_the_prefixes_of_the_parts():
    prefixes = {part.prefix for part in PARTS}
    assert all(re.fullmatch(REPORT_FILE_PATTERN, f"{prefix}-x.pdf") for prefix in prefixes)
    assert set(re.match(r"\((.*?)\)", REPORT_FILE_PATTERN)[1].split("|")) == prefixes


def test_a_users_file_among_the_figures_stops_every_output(command, results, tmp_path):
    (figure := tmp_path / "query-hits-network.pdf").write_text("mine")
    outputs = "--out", tmp_path / "page.html", "--figures", tmp_path, "--tables", tmp_path / "t"
    code, _, error = command("report", results / "hits", results / "peers", *outputs)
    assert code == 1 and figure.name in error
    assert list(tmp_path.iterdir()) == [figure] and figure.read_text() == "mine"


def test_a_page_named_like_a_figure_stops_every_output(command, results, tmp_path):
    outputs = "--out", tmp_path / "query-hits-network.png", "--figures", tmp_path
    assert "both write" in command("report", results / "hits", *outputs)[2]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["exports", "exports.zip"])
def test_figures_and_tables_may_share_a_path(command, results, tmp_path, name):
    path = tmp_path / name
    outputs = "--out", tmp_path / "page.html", "--figures", path, "--tables", path
    assert command("report", results / "peers", *outputs)[0] == 0
    names = [file.name for file in (path if path.is_dir() else zipfile.Path(path)).iterdir()]
    assert {"comparison-peers-accuracy.pdf", "comparison-peers-scores.tex"} <= set(names)


def test_edited_and_deleted_tables_are_named_first(command, results, copy_result, tmp_path):
    directory = copy_result(
        "groups", "changed", clusters=lambda table: table.assign(confidence=1.0)
    )
    (directory / "consensus.tsv").unlink()
    page = tmp_path / "page.html"
    code, _, warning = command("report", results / "hits", directory, "--out", page)
    findings = page.read_text().partition('id="findings"')[2].partition("</section>")[0]
    assert code == 0 and findings.count("not the result as computed") == 1
    for text in warning, findings.partition("</li>")[0]:
        assert "changed" in text
        assert "clusters.tsv was edited" in text and "consensus.tsv was deleted" in text
    assert 'aria-label="Dendrogram: changed, edited"' in page.read_text()


def test_only_recorded_tables_are_read(command, inputs, tmp_path):
    directory, page = tmp_path / "clusters", tmp_path / "page.html"
    options = "--expression", inputs / "expression.tsv", "--k=3", "--runs=0", "--no-figures"
    assert command("cluster", *options, "--out", directory)[0] == 0
    assert command("report", directory, "--out", page) == (0, "", "")
    expected = page.read_bytes()
    (directory / "consensus.tsv").write_text("gene\tcall\nTP53\tdriver\n")
    assert command("report", directory, "--out", page) == (0, "", "")
    assert page.read_bytes() == expected and b"not the result as computed" not in expected


def test_an_analysis_of_an_edited_result_reports_the_edit(command, inputs, copy_result, tmp_path):
    clusters = copy_result("groups", "changed", markers=lambda table: table[1:])
    with (clusters / "model.json").open("a") as model:
        model.write(" ")
    evaluation = copy_result("sets", "better", ranks=lambda table: table.assign(better=0))
    network, expression = inputs / "network.tsv", inputs / "expression.tsv"
    for name, *arguments in [
        ("markers.tsv", "rank", "--network", network, "--clusters", clusters, "--folder"),
        ("model.json", "assign", "--expression", expression, "--clusters", clusters, "--folder"),
        ("ranks.tsv", "summarise", evaluation, "--out"),
    ]:
        directory, page = tmp_path / arguments[0], tmp_path / "page.html"
        assert command(*arguments, directory)[0] == 0
        assert command("report", directory, "--out", page)[0] == 0
        caveats = Record.read(directory).list_messages(Severity.CAVEAT)
        [caveat] = [message for message in caveats if name in message]
        assert caveat in html.unescape(page.read_text())


def test_about_is_in_every_figure_and_table(results):
    sections_by_part = build_sections(
        [ReportedResult.read(directory, "simulated") for directory in results.iterdir()]
    )
    blocks = [block for _, section in sections_by_part for block in flatten_blocks(section.blocks)]
    titles = [block.title for block in blocks if isinstance(block, FigureBlock)]
    assert len(titles) > 10
    assert all("(simulated)" in title for title in titles)
    assert all(
        "(simulated)" in format_latex(block) for block in blocks if isinstance(block, ReportTable)
    )


def test_directories_with_one_name_get_distinct_anchors(command, copy_result, tmp_path):
    directories = copy_result("hits", "a/.. x=y"), copy_result("hits", "b/.. x=y")
    about = "--about", "a/.. x=y=p=1 first", "--about", "b/.. x=y=second"
    outputs = "--out", tmp_path / "p.html", "--figures", tmp_path / "f", "--tables", tmp_path / "t"
    assert command("report", *directories, *about, *outputs)[0] == 0
    headings = re.findall("<h3>.*<small>(.*)</small>", (tmp_path / "p.html").read_text())
    assert headings == ["p=1 first", "second"]
    names = sorted(path.name for path in (tmp_path / "f").glob("*.png"))
    assert names == ["query-x-y-2-network.png", "query-x-y-network.png"]
    assert list((tmp_path / "t").glob("[!.]*")) == []


def test_bad_input_is_named_and_keeps_the_old_page(command, results, copy_result, tmp_path):
    page = tmp_path / "page.html"
    assert command("report", results / "hits", "--out", page)[0] == 0
    expected = page.read_text()
    (copy_result("hits", "bare") / "nodes.tsv").unlink()
    for arguments, message in [
        ([tmp_path / "nowhere"], "nowhere is not a"),
        ([tmp_path / "bare"], "bare lacks nodes.tsv"),
        ([copy_result("groups", "bad", map=lambda t: t.drop(columns="x"))], "bad is not as"),
        (
            [copy_result("hits", "cut", queries=lambda t: t[["query"]])],
            "cut is not as `graphkin rank`",
        ),
        ([results / "hits", "--about", "hit=x"], "'hit=x' names none of the"),
    ]:
        code, _, error = command("report", *arguments, "--out", page, "--figures", tmp_path / "f")
        assert (code, page.read_text(), (tmp_path / "f").exists()) == (1, expected, False)
        assert message in error


def test_names_are_escaped_in_markdown_and_latex():
    rows = pd.DataFrame({"name": ["[a|b]_*<i>\n$\\&%"], "x": -1.5, "x_low": -2, "x_high": 0})
    columns = {"name": ReportColumn("Name"), "x": ReportColumn("Gain (%)", ".1f")}
    table = ReportTable("T", "a × b", "", rows, columns, "t", False)
    assert r"| \[a\|b\]\_\*\<i\> \$\\\&% | −1.5 (−2.0 to 0.0) |" in format_markdown(table)
    assert (
        r"{[}a\textbar{}b{]}\_{*}\textless{}i\textgreater{} \$\textbackslash{}\&\% &"
        in format_latex(table)
    )
    assert format_latex(table).isascii()


def test_trees_section(command, write_result, tmp_path):
    points = np.random.default_rng(0).normal(size=(10, 2))
    columns = ["left", "right", "height", "size"]
    linkage = pd.concat(
        pd.DataFrame(hierarchy.linkage(subset), columns=columns).assign(
            method="single", removed=name
        )
        for name, subset in [("", points), ("3", np.delete(points, 3, axis=0))]
    )
    samples = pd.DataFrame({"sample": range(10), "class": [1, 2] * 5})
    removal = samples.assign(method="single", k=2, ari=np.where(samples.index == 3, 0.25, 1))
    directory = write_result("trees", samples=samples, linkage=linkage, removal=removal)
    assert command("report", directory, "--out", tmp_path / "p.html")[0] == 0
    page = (tmp_path / "p.html").read_text()
    assert "for 1 of 10 samples. 3 changes them most (ARI 0.25)" in page
    assert page.count("<figure") == 2


def test_the_page_agrees_with_the_tables(command, results, tmp_path):
    assert command("report", results / "hits", results / "screen", "--out", tmp_path / "p")[0] == 0
    page = html.unescape((tmp_path / "p").read_text()).replace("</b>", "")
    candidates = read_result_table(results / "hits/candidates.tsv")
    highlighted = re.findall(
        r'<tr data-key="(.*?)"[^>]* data-tone="good"', page.partition("</table>")[0]
    )
    assert highlighted == list(candidates.gene[candidates.fdr <= ALPHA]) != []
    assert (
        f"after rank 5 the score drops by {1 - candidates.score[5] / candidates.score[4]:.0%}"
        in page
    )
    methods = page.partition('id="methods"')[2].partition("</section>")[0]
    steps = Record.read(results / "screen").list_messages(Severity.METHOD)
    assert steps
    for phrase in "weigh at least 0.2", "lowered further", "tested twice", "Fisher", *steps:
        assert phrase in methods
    assert page.count("<dt>False discovery rate") == 1 and "Lowered: g40" in page


@pytest.mark.parametrize("name", ["modules", "enrich", "annotate"])
def test_each_command_on_a_list_has_its_page(command, inputs, tmp_path, name):
    network = () if name == "enrich" else ("--network", inputs / "network.tsv")
    screen = "--genes-file", inputs / "screen.csv", "--annotations", inputs / "sets.gmt"
    assert command(name, *network, *screen, "--report", tmp_path / "p.html")[0] == 0
    page = (tmp_path / "p.html").read_text()
    assert "&lt;b&gt;first" in page.partition("</section>")[0] and "<b>first" not in page


def test_a_class_has_one_colour_in_every_tree(results, copy_result):
    fewer = copy_result("groups", "fewer", clusters=lambda t: t.replace({"label": {"$x^$": ""}}))
    sections_by_part = build_sections(
        [ReportedResult.read(results / "groups"), ReportedResult.read(fewer)]
    )
    first, second = (
        section.get_class_colours(section.result.read_table("clusters").label)
        for _, section in sections_by_part
    )
    assert len(second) == 2 and second.items() < first.items()


@pytest.mark.parametrize("options", [["--no-evidence"], ["--method=p-laplacian", "--top=0"]])
def test_rank_report_for_one_gene(command, inputs, tmp_path, options):
    query = "--network", inputs / "network.tsv", "--genes", "<script>"
    assert command("rank", *query, *options, "--report", tmp_path / "p.html")[0] == 0
    assert "For a query of 1 gene" in (tmp_path / "p.html").read_text()


def test_cluster_draws_into_its_directory_and_removes_old_figures(command, inputs, tmp_path):
    run = "cluster", "--expression", inputs / "expression.tsv", "--out", tmp_path, "--threads=1"
    assert command(*run, "--runs=5", "--report", tmp_path / "page.html")[0] == 0
    for suffix in "pdf", "png":
        names = {path.stem for path in tmp_path.glob(f"*.{suffix}")}
        assert names == {"dendrogram", "heat-map", "consensus", "choice-of-k", "map"}
    assert (tmp_path / "page.html").read_text().count("<figure") == 5
    minimal_options = "--runs=0", "--k=1", "--items=genes", "--no-figures"
    assert command(*run, *minimal_options, "--report", tmp_path / "page.html")[0] == 0
    assert (tmp_path / "page.html").read_text().count("<figure") == 4
    assert not list(tmp_path.glob("*.png"))


def test_the_page_repeats_steps_and_caveats(command, tmp_path):
    table = tmp_path / "gaps.tsv"
    rows = ["gene\ta\tb\tc\td", "2-Sep\t1\t2\t8\t9", "x\t2\tNA\t7\t9", "y\t5\t4\t1\t2"]
    table.write_text("\n".join(rows))
    out = ("--out", tmp_path / "out", "--report", tmp_path / "page.html")
    assert command("cluster", "--expression", table, "--k", 2, "--runs", 0, *out)[0] == 0
    page = html.unescape((tmp_path / "page.html").read_text()).replace("</b>", "")
    findings, _, rest = page.partition('<section id="methods">')
    record = Record.read(tmp_path / "out")
    for severity, text in (
        (Severity.CAVEAT, findings),
        (Severity.METHOD, rest.partition("</section>")[0]),
    ):
        messages = record.list_messages(severity)
        assert messages and all(message in text for message in messages)
