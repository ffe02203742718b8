"""Downloads, from a server that the test starts."""

import gzip
import hashlib
import io
import threading
import time
import zipfile
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mrlab import MrlabError, catalog
from mrlab.catalog import download

GRAPH = b"# Nodes: 3 Edges: 3\r\n\r\n1\t2\r\n2\t3\r\n3\t1\r\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body, headers = self.server.files.get(self.path, (None, {}))
        if body is None:
            return self.send_error(404)
        self.send_response(200)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self, project):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.asked, self.project = {}, [], project
        self.address = f"http://127.0.0.1:{self.server_port}"

    def offer(self, name, body, headers=None):
        self.files[f"/{name}"] = (body, headers or {})
        return f"{self.address}/{name}"

    def get(self, url, more=""):
        (self.project / "datasets" / "catalog.yml").write_text(
            f"datasets:\n  mine: {{kind: graph, url: {url}, {more}}}"
        )
        return catalog.get("mine", self.project)

    def refuses(self, url, more="", *, saying):
        with pytest.raises(MrlabError, match=saying) as refusal:
            self.get(url, more)
        left = {path.name for path in self.project.rglob("*") if path.is_file()}
        assert left <= {"catalog.yml", "mine.lock"}
        return str(refusal.value)


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "datasets").mkdir()
    (tmp_path / "datasets" / "catalog.yml").write_text("datasets:")
    with Site(tmp_path) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def slowly(chunks, pause):
    for chunk in chunks:
        yield chunk
        time.sleep(pause)


@pytest.mark.parametrize("headers", [{}, {"Content-Encoding": "gzip"}])
def test_a_graph_is_downloaded_once_as_it_is(site, headers):
    packed = gzip.compress(GRAPH)
    url = site.offer("g.txt.gz", packed, headers)
    checks = f"nodes: 3, edges: 3, sha256: {hashlib.sha256(packed).hexdigest()}"
    path = site.get(url, checks)
    assert (path.name, path.read_bytes()) == ("mine.txt.gz", packed)
    assert site.get(url, checks) == path and len(site.asked) == 1


def test_compression_for_the_transfer_is_undone(site):
    body = GRAPH * 200_000
    assert site.get(site.offer("g.txt", gzip.compress(body), {"Content-Encoding": "gzip"})).read_bytes() == body


def test_several_addresses_make_a_folder_or_nothing(site):
    urls = f"{{a.txt: {site.offer('1', b'one')}, b.txt: {site.address}/2}}"
    site.refuses(urls, saying="404")
    site.offer("2", b"two")
    assert {path.name: path.read_text() for path in site.get(urls).iterdir()} == {"a.txt": "one", "b.txt": "two"}


def test_an_archive_gives_a_member_or_a_folder(site):
    url = site.offer("a.zip", zipped({"q1/g.txt": GRAPH, "q1/notes.md": "hi", "__MACOSX/q1/g.txt": "junk"}))
    site.refuses(url, "member: h.txt", saying="did you mean 'q1/g.txt'")
    assert site.get(url, "member: g.txt").read_bytes() == GRAPH
    folder = site.get(url)
    assert sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*")) == ["q1/g.txt", "q1/notes.md"]


@pytest.mark.parametrize(
    ("name", "body", "headers", "more", "message"),
    [
        ("g.txt", GRAPH, {}, "nodes: 3, edges: 4", "3 edges, not 4"),
        ("g.txt", GRAPH, {}, "nodes: 2", "3 nodes, not 2"),
        ("g.txt", GRAPH, {}, "sha256: abc", "not abc"),
        ("g.txt", GRAPH, {"Content-Length": "1000"}, "", "broke off"),
        ("g.txt", GRAPH, {"Content-Length": str(10**12)}, "", "max_megabytes"),
        ("g.txt", GRAPH * 100, {}, "max_megabytes: 0.001", "max_megabytes"),
        ("g.txt", b"<p>Log in</p>", {"Content-Type": "text/html"}, "", "a web page"),
        ("g.txt", b"", {}, "", "empty"),
        ("g.txt.gz", gzip.compress(GRAPH)[:-9], {}, "nodes: 3", "cut short"),
        ("g.zip", GRAPH, {}, "", "cannot unpack"),
        ("g.zip", zipped({"zeros": bytes(10**6)}), {}, "max_megabytes: 0.1", "max_megabytes"),
        ("g.zip", zipped({"a": "1", "../../../outside": "2"}), {}, "", "outside its folder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_download_is_refused_and_leaves_nothing(site, name, body, headers, more, message):
    site.refuses(site.offer(name, body, headers), more, saying=message)


def test_a_file_name_cannot_leave_its_folder(site):
    site.refuses(f"{{../a.txt: {site.offer('a', GRAPH)}}}", saying="plain name")


@pytest.mark.parametrize(
    ("limit", "pause", "message"),
    [("SILENCE_SECONDS", 2, "no answer for 0.3 s"), ("TOTAL_SECONDS", 0.02, "not finished")],
)
def test_a_silent_or_crawling_server_is_given_up(site, monkeypatch, limit, pause, message):
    monkeypatch.setattr(download, limit, 0.3)
    site.refuses(site.offer("g.txt", slowly([b"1 2\n"] * 500, pause)), saying=message)


def test_an_error_shows_no_password_or_token(site):
    message = site.refuses(f"'{site.address.replace('//', '//me:secret@')}/g.txt?token=secret'", saying="404")
    assert f"{site.address}/g.txt" in message and "secret" not in message


@pytest.mark.parametrize(
    ("name", "copy"),
    [
        ("ca-grqc", "graphs/snap/ca-GrQc.txt"),
        ("email-eu-core", "graphs/snap/email-Eu-core.txt"),
        ("p2p-gnutella08", "graphs/snap/p2p-Gnutella08.txt.gz"),
        ("wiki-vote", "graphs/snap/wiki-Vote.txt"),
        ("cs246-friends", "friends/soc-LiveJournal1Adj.txt"),
    ],
)
def test_a_shipped_entry_accepts_a_copy_of_its_graph(site, shared, name, copy):
    entry, body = catalog.lookup(name, site.project), (shared / copy).read_bytes()
    if entry.origin.member:
        body = zipped({copy: body})
    elif not copy.endswith(".gz"):
        body = gzip.compress(body, 1)
    local = replace(entry.origin, url=site.offer(entry.origin.url.rpartition("/")[2], body))
    path = replace(entry, origin=local).fetch()
    assert path.read_bytes() == ((shared / copy).read_bytes() if local.member else body)
