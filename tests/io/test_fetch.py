"""Downloads, against a server on loopback."""

import gzip
import hashlib
import threading
import time
from dataclasses import replace
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from graphkin import read_network
from graphkin.data.query_matching import match_query
from graphkin.diagnostics import collect_diagnostics
from graphkin.io import sources

CONTENT = b"A\tB\n" * 1000
COMPLETE, TRUNCATED, CORRUPT = (CONTENT, len(CONTENT)), (CONTENT[:100], len(CONTENT)), (b"other", 5)


@pytest.fixture
def responses(monkeypatch, tmp_path):
    """By URL path, a queue of (body, Content-Length) or (body, Content-Length, status, headers)."""
    queues = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if not queues.get(self.path):
                return self.send_error(404)
            body, length, *overrides = queues[self.path].pop(0)
            status, headers = overrides or (200, {})
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            return self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        base_url = f"http://127.0.0.1:{server.server_port}"
        source = sources.DataSource(
            f"{base_url}/data", hashlib.sha256(CONTENT).hexdigest(), "us", "CC0"
        )
        monkeypatch.setattr(sources, "load_catalogue", lambda: {"data": source})
        monkeypatch.setattr("time.sleep", lambda _: None)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("GRAPHKIN_STRING_URL", base_url)
        monkeypatch.setenv("GRAPHKIN_CACHE", str(tmp_path / "cache"))
        yield queues
        server.shutdown()


@pytest.mark.parametrize("sequence", [[COMPLETE], [TRUNCATED, CORRUPT, COMPLETE]])
def test_a_download_is_retried_until_it_is_complete(responses, command, tmp_path, sequence):
    responses["/data"] = list(sequence)
    assert command("fetch", "data", "--out", tmp_path / "out")[0] == 0
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CONTENT]


@pytest.mark.parametrize(
    ("sequence", "reason"), [([TRUNCATED], "broken"), ([CORRUPT], "checksum is wrong"), ([], "404")]
)
def test_a_failed_download_leaves_no_file_and_gives_a_hint(
    responses, command, tmp_path, sequence, reason
):
    responses["/data"] = sequence * sources.MAX_ATTEMPTS
    code, _, stderr = command("fetch", "data", "--out", tmp_path / "out")
    assert code == 1 and not list(tmp_path.iterdir())
    assert reason in stderr.lower() and "mirrors" in stderr and "offline example" in stderr


def test_retry_after_sets_the_delay(responses, command, tmp_path, monkeypatch):
    monkeypatch.setattr("time.sleep", (delays := []).append)
    retry_date = formatdate(time.time() + 90, usegmt=True)
    responses["/data"] = [
        (b"", 0, 429, {"Retry-After": "17"}),
        (b"", 0, 503, {"Retry-After": retry_date}),
        COMPLETE,
    ]
    assert command("fetch", "data", "--out", tmp_path / "out")[0] == 0
    assert delays == [17, pytest.approx(90, abs=10)]
    responses["/data"] = [(b"", 0, 429, {"Retry-After": "7200"})]
    assert "asks to wait 120 minutes" in command("fetch", "data", "--out", tmp_path / "other")[2]


@pytest.mark.parametrize("is_compressed_twice", [False, True])
@pytest.mark.parametrize("checksum", [False, True])
def test_an_archive_served_as_encoded_is_saved_as_published(
    responses, command, tmp_path, monkeypatch, checksum, is_compressed_twice
):
    archive, name = gzip.compress(CONTENT), sources.list_string_files(7227)[1]
    if checksum:
        source = replace(sources.find_source(name), sha256=hashlib.sha256(archive).hexdigest())
        monkeypatch.setattr(sources, "find_source", lambda _: source)
    body = gzip.compress(archive) if is_compressed_twice else archive
    responses[f"/protein.info.v12.0/{name}"] = [
        (body, len(body), 200, {"Content-Encoding": "gzip"})
    ]
    assert command("fetch", name, "--out", tmp_path / name)[0] == 0
    assert (tmp_path / name).read_bytes() == archive


def test_mirrors_take_precedence_and_a_corrupt_copy_is_skipped(responses, command, tmp_path):
    responses["/data"] = [COMPLETE]
    mirrors = {tmp_path / "bad": b"other", tmp_path / "good": CONTENT}
    for directory, content in mirrors.items():
        directory.mkdir()
        (directory / "data").write_bytes(content)
    with collect_diagnostics() as diagnostics:
        command("fetch", "data", "--out", tmp_path / "out", "--mirror", "absent", *mirrors)
    assert (tmp_path / "out").read_bytes() == CONTENT
    assert [(diagnostic.code, diagnostic.values) for diagnostic in diagnostics] == [
        ("mirror_checksum_mismatch", {"file": "data", "mirror_number": 2}),
        ("source_copied_from_mirror", {"file": "data"}),
    ]
    assert responses["/data"] == [COMPLETE]


def serve_string(responses):
    texts = {
        "links.detailed": "protein1 protein2 database combined_score\n7227.A 7227.B 500 900\n",
        "info": "#string_protein_id\tpreferred_name\tannotation\n7227.A\twhite\tEyes\n",
        "aliases": "#string_protein_id\talias\tsource\n7227.B\tP1\tUniProt\n",
    }
    bodies = {file_type: gzip.compress(text.encode()) for file_type, text in texts.items()}
    for file_type, body in bodies.items():
        responses[f"/protein.{file_type}.v12.0/7227.protein.{file_type}.v12.0.txt.gz"] = [
            (body, len(body))
        ]
    return bodies


def test_string_is_downloaded_once_with_its_names_version_and_checksum(responses, edges):
    bodies = serve_string(responses)
    for _ in range(2):  # each response is served only once
        with collect_diagnostics() as diagnostics:
            network = read_network("string:7227", channel="database")
        assert edges(network) == {("A", "B"): 0.5}
        assert list(match_query(network.gene_index, ["white", "P1"]).indices) == [0, 1]
        files = [d.values for d in diagnostics if d.code == "string_file_used"]
        assert [(file["version"], file["sha256"]) for file in files] == [
            (sources.STRING_VERSION, hashlib.sha256(body).hexdigest()) for body in bodies.values()
        ]


def test_string_is_fetched_into_files_for_offline_use(responses, command, tmp_path):
    bodies = serve_string(responses)
    assert command("fetch", "string:7227", "--out", tmp_path)[0] == 0
    saved = [(tmp_path / name).read_bytes() for name in sources.list_string_files(7227)]
    assert saved == list(bodies.values())


@pytest.mark.parametrize(
    "body", [b"<html>Down for repairs", gzip.compress(CONTENT)[:-4]], ids=["html", "truncated"]
)
def test_a_corrupt_string_file_is_discarded(responses, command, tmp_path, body):
    name = sources.list_string_files(7227)[1]
    responses[f"/protein.info.v12.0/{name}"] = [(body, len(body))] * sources.MAX_ATTEMPTS
    code, _, stderr = command("fetch", name, "--out", tmp_path / name)
    assert code == 1 and "gzip" in stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "hint"), [("string:yeast", "taxon number"), ("x", "--list")])
def test_an_unknown_source(responses, command, name, hint):
    code, _, stderr = command("fetch", name)
    assert code == 1 and hint in stderr


def test_a_mirror_can_be_set_in_the_environment(responses, command, save, tmp_path, monkeypatch):
    save(CONTENT, "data")
    (tmp_path / "into").mkdir()
    monkeypatch.setenv("GRAPHKIN_MIRROR", f"absent:{tmp_path}")
    assert command("fetch", "data", "--out", tmp_path / "into")[0] == 0
    assert (tmp_path / "into" / "data").read_bytes() == CONTENT


def test_only_a_name_with_the_string_prefix_has_a_taxon():
    names = ["string:9606", Path("string:9606"), "string:", "data/string:9606", None]
    assert list(map(sources.parse_string_taxon, names)) == ["9606", "9606", "", None, None]
