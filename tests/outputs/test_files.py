"""Single output files and streams."""

import errno
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from graphkin import GraphkinError
from graphkin.io.results.output_file import OutputFile
from graphkin.io.results.policy import OverwritePolicy
from graphkin.io.results.signatures import TABLE_SIGNATURES

RANK = "rank", "--network=net.tsv", "--genes", "G1", "G2", "G3"


def test_a_users_notes_are_refused_with_the_remedy(cases, tmp_path, monkeypatch, command):
    monkeypatch.chdir(shutil.copytree(cases / "out-overwrites", tmp_path / "case"))
    code, _, error = command(*RANK, "--out=notes.tsv")
    assert code == 1 and "--out would replace notes.tsv" in error and "--force" in error
    assert Path("notes.tsv").read_bytes() == (cases / "out-overwrites/notes.tsv").read_bytes()


def test_a_table_with_a_users_column_is_refused(workspace, command):
    assert command(*RANK, "--out=top.tsv")[0] == 0
    Path("top.tsv").write_text(annotated := Path("top.tsv").read_text().replace("\n", "\tnote\n"))
    assert command(*RANK, "--out=top.tsv")[0] == 1
    assert Path("top.tsv").read_text() == annotated


def test_another_commands_page_is_refused(workspace, command):
    assert command(*RANK, "--report=page.html")[0] == 0
    assert command("report", "evaluation", "--out=page.html")[0] == 1


def test_an_empty_file_is_replaced_and_keeps_its_permissions(workspace, command):
    (path := Path("temporary")).touch(0o600)
    assert command(*RANK, "--out", path)[0] == 0
    assert path.read_text() == command(*RANK)[1] and path.stat().st_mode & 0o777 == 0o600


def test_an_identical_rerun_needs_no_fingerprint(workspace, command):
    Path("top.tsv").write_text(command(*RANK)[1])
    assert command(*RANK, "--out=top.tsv")[0] == 0
    assert not list(Path().glob("top.*-*"))


def test_a_file_system_without_extended_attributes_gets_no_backups(workspace, command, monkeypatch):
    def refuse_attribute(*_):
        raise OSError(errno.ENOTSUP, "Operation not supported")

    monkeypatch.setattr(os, "setxattr", refuse_attribute)
    for top in 2, 3:
        assert command(*RANK, f"--top={top}", "--out=top.tsv")[0] == 0
    assert [len(path.read_text().splitlines()) for path in Path().glob("top*")] == [4]


@pytest.mark.parametrize(
    "line",
    [
        "rank --network net.tsv --network net.sif --sets sets.gmt --names names.tsv",
        "rank --network net.tsv --genes G0 --method p-laplacian --p 1.5 --no-evidence",
        "modules --network net.tsv --genes-file screen.csv --names names.tsv",
        "annotate --network net.tsv --genes G0 --sets sets.gmt --names names.tsv",
    ],
)
def test_signatures_allow_for_optional_columns(workspace, command, line):
    Path("net.sif").write_text(Path("net.tsv").read_text().replace("\t", " pp "))
    Path("names.tsv").write_text("id\tsymbol\tdescription\nG0\tTPS1\tOne\nG1\tTPS2\tTwo\n")
    rows = (f"G{index},1.5,{0.001 if index < 5 else 0.9}\n" for index in range(36))
    Path("screen.csv").write_text("gene,log2FoldChange,padj\n" + "".join(rows))
    assert command(*line.split(), "--out=table.tsv")[0] == 0
    matches = [name for name, signature in TABLE_SIGNATURES.items() if signature(Path("table.tsv"))]
    assert matches == line.split()[:1]


def test_the_signature_of_a_coexpression_network_allows_for_round_weights(cases, tmp_path, command):
    edges = command("coexpression", "--expression", cases / "sheet-destroyed/counts.tsv")[1]
    assert edges.splitlines()[1].endswith("\t0.78824")
    (path := tmp_path / "edges.tsv").write_text(edges)
    assert TABLE_SIGNATURES["coexpression"](path)


def test_a_file_that_appears_during_the_work_is_refused(tmp_path):
    output = OutputFile(tmp_path / "table.tsv", "--out", "rank out", OverwritePolicy())
    output.check()
    with pytest.raises(GraphkinError, match="would replace"), output.stage() as staged_path:
        staged_path.write_text("ours")
        output.path.write_text("mine")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("redirection", [">>", ">"])
def test_a_redirected_stream_is_written_in_order(workspace, command, redirection):
    Path("log.txt").write_text("earlier\n")
    Path("link").symlink_to("/dev/stdout")
    commands = 'echo before; "$@" --out /dev/stdout; "$@" --out link; echo after'
    script = f"{{ {commands}; }} {redirection}log.txt"
    subprocess.run(["sh", "-ec", script, "-", sys.executable, "-m", "graphkin", *RANK], check=True)
    earlier = "earlier\n" if redirection == ">>" else ""
    assert Path("log.txt").read_text() == f"{earlier}before\n{2 * command(*RANK)[1]}after\n"


def test_a_named_pipe_and_a_device_are_written_to(workspace, command):
    os.mkfifo(pipe := Path("pipe"))
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_text)
        assert command(*RANK, "--out", pipe)[0] == 0
    assert received.result() == command(*RANK)[1] and pipe.is_fifo()
    assert command(*RANK, "--out", os.devnull, "--report", os.devnull)[0] == 0
    assert Path(os.devnull).is_char_device()
