"""What the command leaves when things go wrong around it."""

import ctypes
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

import mrlab
from commands import capped, many_documents, posix, refusal, started
from mrlab.formats.folders import whole_folder
from mrlab.formats.storage import DISK

PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1


def fill_the_disk():
    import resource

    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))


def left_in(folder):
    return {path.name for path in folder.rglob("*")} - {"docs.txt", "scratch"}


@posix
@pytest.mark.parametrize(("output", "memory"), [("out.txt", "2GB"), ("out.parquet", "2GB"), ("out.csv", "1MB")])
def test_a_full_disk(here, output, memory):
    many_documents(here / "docs.txt", 5000)
    mrlab.tfidf("docs.txt", output, memory=memory)  # and so the kernels are on disk
    earlier = (here / output).read_bytes()
    assert "cannot write" in refusal("tfidf", "docs.txt", "-o", output, "--memory", memory, preexec_fn=fill_the_disk)
    assert (here / output).read_bytes() == earlier
    assert left_in(here) == {output}


@posix
def test_a_disk_too_full_for_standard_input(here):
    many_documents(here / "docs.txt", 5000)
    with (here / "docs.txt").open() as text:
        assert "cannot write" in refusal("wordcount", "-", "-o", "out.txt", stdin=text, preexec_fn=fill_the_disk)
    assert not left_in(here)


@posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_run_leaves_no_output_and_no_scratch(here, stop):
    many_documents(here / "docs.txt", 3000)
    with started("jaccard", "docs.txt", "-o", "out.txt", "--memory", "1MB") as run:
        while not list(here.glob(".mrlab-*")):
            assert run.is_running()
        run.process.send_signal(getattr(signal, stop))
        assert run.end()[:2] == ((-9, []) if stop == "SIGKILL" else (130, ["mrlab: interrupted"]))
    if stop == "SIGKILL":
        assert list((here / "scratch").iterdir())
        assert capped("wordcount", "docs.txt", "-o", "next.txt").status == 0
    assert not left_in(here) - {"next.txt"}


def test_two_runs_at_once_share_their_caches_and_a_scratch_folder(here, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(here / "cache"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(here / "kernels"))
    arguments = "tfidf", "documents-small", "--memory", "1MB", "-o"
    with started(*arguments, "1.txt") as first, started(*arguments, "2.txt") as second:
        while first.is_running() | second.is_running():
            pass
        assert (first.end().status, second.end().status) == (0, 0)
    mrlab.tfidf("documents-small", "expected.txt")
    assert (here / "1.txt").read_bytes() == (here / "2.txt").read_bytes() == (here / "expected.txt").read_bytes()
    assert not list((here / "scratch").iterdir())


def heed_permissions():
    """root gives up its right to write anywhere."""
    if os.geteuid() == 0 and ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0):
        raise PermissionError


@posix
def test_a_read_only_installation_and_home_folder(here, monkeypatch):
    fixed = here / "read-only"
    shutil.copytree(Path(mrlab.__file__).parent, fixed / "mrlab", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("HOME", "XDG_CACHE_HOME", "PYTHONPATH"):
        monkeypatch.setenv(name, str(fixed))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    before = {fixed, *fixed.rglob("*")}
    for path in before:
        path.chmod(0o555)
    ended = capped("wordcount", "docs.txt", "-o", "out.txt", preexec_fn=heed_permissions)
    assert (ended.status, ended.compiled) == (0, True)
    assert (here / "out.txt").read_text().startswith("tea\t2\n")
    assert {fixed, *fixed.rglob("*")} == before
    assert not list((here / "scratch").iterdir())


@pytest.mark.parametrize("renames", [0, 1])
def test_a_folder_survives_a_kill_while_it_is_replaced(here, renames):
    def save(text):
        with whole_folder("out") as folder, DISK.create(f"{folder}/part") as file:
            file.write(text())

    save(lambda: b"earlier")
    killed = f"""if True:
        import os
        from mrlab.formats import folders, storage
        left = iter([storage.DISK.rename] * {renames})
        storage.DISK.rename = lambda *names: next(left, lambda *_: os._exit(9))(*names)
        with folders.whole_folder("out"):
            pass"""
    assert capped("-c", killed, command=[sys.executable]).status == 9
    with pytest.raises(ZeroDivisionError):
        save(lambda: 1 / 0)
    assert (here / "out/part").read_bytes() == b"earlier"
    assert not list(here.glob(".*"))
