"""Files in a real HDFS: reading, writing, uploading and sweeping."""

import os
import random

import pytest

from hadoop_cluster import get, put
from mrlab.cli import main
from mrlab.cluster import find_site
from mrlab.errors import MrlabError
from mrlab.formats import hdfs_web
from mrlab.formats.hdfs import connect
from mrlab.formats.sources import find_files
from mrlab.formats.streams import open_stored
from mrlab.options import RunOptions
from mrlab.runners.context import open_context
from mrlab.runners.hadoop import uploads
from mrlab.runners.hadoop.workspace import Workspace

pytestmark = [pytest.mark.hadoop, pytest.mark.usefixtures("cluster")]
HADOOP = RunOptions(runner="hadoop")


def staged(folder):
    with open_context(HADOOP) as context:
        return context.stage(find_files([folder]).files)


def content(file):
    with open_stored(file) as stream:
        return stream.read()


def test_reads_at_any_position_match_the_bytes(monkeypatch):
    monkeypatch.setattr(hdfs_web, "READ_AHEAD", 100_000)
    draw = random.Random(4)
    data = draw.randbytes(1_000_000)
    with connect().open(put("hdfs:///files/random", data)) as file:
        for _ in range(40):
            start, size = draw.randrange(len(data) + 10), draw.choice([1, 70_000, 300_000])
            file.seek(start)
            assert file.read(size) == data[start : start + size]
        assert file.seek(0, os.SEEK_END) == len(data)
    assert get(put("hdfs:///files/random", b"replaced")) == b"replaced"
    assert get(put("hdfs:///empty", b"")) == b""


def test_a_name_means_what_it_says():
    names = {f"hdfs:///names/{name}" for name in ["a b", "a+b", "#LATEST", "p%20q", "é;[1]?", "a=b&c"]}
    for location in names:
        assert get(put(location, location.encode())) == location.encode()
    assert {entry.location for entry in connect().entries("hdfs:///names")} == names


def test_locations_name_this_cluster_or_are_refused(cluster):
    put("hdfs:///here", b"1")
    assert get(f"{cluster.hdfs}/here") == get(f"{cluster.hdfs.replace('127.0.0.1', 'localhost')}/here") == b"1"
    with pytest.raises(MrlabError, match=f"this cluster's file system is {cluster.hdfs}"):
        get("hdfs://127.0.0.1:1/here")


def test_a_write_that_fails_leaves_the_earlier_file():
    def cut_short():
        yield b"half" * 100_000
        raise KeyboardInterrupt

    put("hdfs:///whole/file", b"earlier")
    with pytest.raises(KeyboardInterrupt):
        connect().client.put("/whole/file", cut_short)
    assert get("hdfs:///whole/file") == b"earlier"


def test_a_folder_in_the_way_is_no_fault_that_passes():
    put("hdfs:///blocked/folder/file", b"1")
    with pytest.raises(MrlabError, match="must both be directories") as caught:
        put("hdfs:///blocked/folder", b"2")
    assert not isinstance(caught.value, hdfs_web.Unreachable)


def test_a_login_name_may_be_a_number(monkeypatch):
    connect().client.make_folder("/open", "777")
    monkeypatch.setenv("HADOOP_USER_NAME", "20271234")
    assert get(put("hdfs:///open/file", b"1")) == b"1"
    assert connect().client.stat("/open/file")["owner"] == "20271234"


def test_small_files_go_up_once_in_private_packs_and_again_when_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "PACK_BYTES", 200)
    for number in range(50):
        (tmp_path / f"{number:02}.txt").write_text(f"file {number:02}\n")
    first = staged(tmp_path)
    assert [content(file) for file in first] == [f"file {number:02}\n".encode() for number in range(50)]
    assert len({file.location for file in first}) == 2
    pack = connect().stat(first[0].location)
    assert staged(tmp_path) == first
    assert connect().stat(first[0].location) == pack
    assert connect().client.stat(Workspace(find_site()).root)["permission"] == "700"

    edited = tmp_path / "49.txt"
    before = edited.stat()
    edited.write_text("FILE 49\n")
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    second = staged(tmp_path)
    assert content(second[-1]) == b"FILE 49\n"
    assert second[0] == first[0]

    assert main(["cluster", "clean"]) == 0
    assert connect().stat(first[0].location) is None


def test_an_upload_cut_short_is_not_taken_for_a_whole_one(tmp_path, monkeypatch):
    def interrupted(file):
        if file.name == "b":
            raise KeyboardInterrupt
        return open_stored(file)

    for name in "ab":
        (tmp_path / name).write_bytes(name.encode() * 2_000_000)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(uploads, "open_stored", interrupted)
        staged(tmp_path)
    assert [content(file) for file in staged(tmp_path)] == [b"a" * 2_000_000, b"b" * 2_000_000]


def test_clean_waits_for_runs_and_a_run_leaves_the_others_files(capsys):
    with open_context(HADOOP) as first:
        put(f"{first.work}/side", b"mine")
        with open_context(HADOOP):
            assert main(["cluster", "clean"]) == 2
        assert get(f"{first.work}/side") == b"mine"
    assert "using the uploads" in capsys.readouterr().err
    assert connect().stat(first.work) is None
