import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lopsided.datasets import _benchmark, fetch_datasets


def table(number):
    file = io.BytesIO()
    np.savez(file, data=np.arange(20.0)[:, None] + number, label=np.arange(20))
    return file.getvalue()


def archive(files, links=()):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
        for name in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, "../elsewhere"
            tar.addfile(member)
    return packed.getvalue()


WHOLE = archive({f"x{number}data.npz": table(number) for number in range(1, 28)})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.body)


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Stands in for the real host in every test here."""
    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        local.body, local.status, local.requests = WHOLE, 200, 0
        monkeypatch.setattr(_benchmark, "URL", f"http://127.0.0.1:{local.server_port}/all.tar.gz")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=local.serve_forever, args=(0.01,)).start()
        yield local
        local.shutdown()


def test_downloads_once_and_finds_tables_by_name_or_number(server, tmp_path):
    assert len(fetch_datasets(data_home=tmp_path)) == 27
    tables = fetch_datasets(data_home=str(tmp_path), filter_data=(25, "ecoli"))
    assert [(name, bunch.DESCR, bunch.data[0, 0]) for name, bunch in tables.items()] == [
        ("mammography", "mammography", 25),
        ("ecoli", "ecoli", 1),
    ]
    assert server.requests == 1


def test_a_damaged_table_in_the_cache_is_fetched_again(server, tmp_path):
    fetch_datasets(data_home=tmp_path)
    cached = tmp_path / "zenodo" / "x1data.npz"
    content = bytearray(cached.read_bytes())
    content[100] ^= 1
    cached.write_bytes(content)
    assert fetch_datasets(data_home=tmp_path)["ecoli"].data[0, 0] == 1
    assert server.requests == 2


def test_shuffling_keeps_rows_with_their_labels(tmp_path):
    ecoli = fetch_datasets(data_home=tmp_path, shuffle=True, random_state=3)["ecoli"]
    assert_array_equal(ecoli.target, np.random.RandomState(3).permutation(20))
    assert_array_equal(ecoli.data[:, 0], ecoli.target + 1)


def test_nothing_is_downloaded_when_that_is_forbidden(server, tmp_path):
    with pytest.raises(OSError, match="download_if_missing"):
        fetch_datasets(data_home=tmp_path, download_if_missing=False)
    assert server.requests == 0


@pytest.mark.parametrize("choice", ["iris", 0, 28, 1.0])
def test_an_unknown_table_is_refused(choice, tmp_path):
    with pytest.raises(ValueError, match="ecoli"):
        fetch_datasets(data_home=tmp_path, filter_data=(choice,))


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (404, b""),
        (200, b"<html>"),
        (200, WHOLE[: len(WHOLE) // 2]),
        (200, archive({"x1data.npz": b"not a table"})),
    ],
    ids=["absent", "web page", "cut short", "wrong content"],
)
def test_a_failed_download_leaves_nothing_and_can_be_retried(server, tmp_path, status, body):
    server.status, server.body = status, body
    with pytest.raises(OSError, match=r"404|download"):
        fetch_datasets(data_home=tmp_path)
    assert list((tmp_path / "zenodo").iterdir()) == []
    server.status, server.body = 200, WHOLE
    assert len(fetch_datasets(data_home=tmp_path)) == 27


def test_the_archive_cannot_choose_where_files_go(server, tmp_path):
    files = {"../../x1data.npz": table(1), "../../other": b"", str(tmp_path / "absolute"): b""}
    server.body = archive(files, links=["x2data.npz"])
    fetch_datasets(data_home=tmp_path, filter_data=(1,))
    assert set(tmp_path.rglob("*")) == {tmp_path / "zenodo", tmp_path / "zenodo" / "x1data.npz"}
