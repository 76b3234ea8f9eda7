"""The download rule, against a server on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

CONTENT = b"A\tB\nB\tC\n" * 500
CONFIG = """
mirrors: []
networks: [{name: net, file: "catalogue:edges.tsv"}]
ranking: {queries: [{name: hits, networks: net, genes: A}]}
"""


class Server(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(404 if self.path == "/missing" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        faulty = {"/cut": CONTENT[:100], "/changed": CONTENT.lower()}
        self.wfile.write(faulty.get(self.path, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def fetch(empty, package_copy, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (empty / "config.yaml").write_text(CONFIG)

    def run(path):
        source = {"url": f"http://127.0.0.1:{server.server_port}/{path}"}
        source |= {"sha256": hashlib.sha256(CONTENT).hexdigest(), "publication": "", "licence": ""}
        (package_copy / "resources/sources.yaml").write_text(yaml.safe_dump({"edges.tsv": source}))
        return empty.run("fetch", check=False)

    with ThreadingHTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield run
        server.shutdown()


def test_a_download_is_cached_and_checked_again(fetch, empty):
    cached = empty / "resources/downloads/edges.tsv"
    assert fetch("whole").returncode == 0
    assert cached.read_bytes() == CONTENT
    assert fetch("missing").returncode == 0
    cached.write_bytes(CONTENT[:100])
    assert "does not have the catalogue's checksum" in fetch("whole").stdout


@pytest.mark.parametrize(
    ("path", "cause"), [("cut", "broken"), ("changed", "checksum is wrong"), ("missing", "404")]
)
def test_a_failed_download_leaves_no_file_and_says_what_to_do(fetch, empty, path, cause):
    failed = fetch(path)
    assert failed.returncode != 0
    assert all(words in failed.stdout for words in (cause, "mirrors", "offline example"))
    assert not list(empty.directory.glob("resources/downloads/*"))
