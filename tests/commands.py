"""Runs the command as a process, under a cap on memory and time."""

import os
import sys
import tempfile
import time
from contextlib import contextmanager
from typing import NamedTuple

import psutil
import pytest

COMMAND = [sys.executable, "-m", "mrlab"]
SECONDS = 120  # a cap for hangs, with room for a first compilation on a busy machine
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture
def here(tmp_path, monkeypatch):
    """A working folder with its own folder for scratch files."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    (tmp_path / "docs.txt").write_text("a tea milk\nb tea lemon\n")
    return tmp_path


class Ended(NamedTuple):
    status: int
    lines: list[str]  # of stderr, without the notice of compilation
    peak: int
    compiled: bool


class Run:
    def __init__(self, process, errors, memory):
        self.process, self.errors, self.memory = process, errors, memory
        self.deadline, self.peak = time.monotonic() + SECONDS, 0

    def is_running(self):
        """Wait a moment, and fail if the process has passed a cap."""
        if self.process.poll() is not None:
            return False
        self.peak = max(self.peak, self.process.memory_info().rss)
        if self.peak > self.memory or time.monotonic() > self.deadline:
            pytest.fail(f"stopped at {self.peak:,} bytes")
        time.sleep(0.005)
        return True

    def end(self):
        while self.is_running():
            pass
        self.errors.seek(0)
        said = self.errors.read().splitlines()
        lines = [line for line in said if "compiling" not in line]
        return Ended(self.process.returncode, lines, self.peak, lines != said)


@contextmanager
def started(*arguments, command=COMMAND, memory=1.5e9, **options):
    with (
        tempfile.TemporaryFile("w+", dir=".") as errors,
        psutil.Popen([*command, *arguments], stderr=errors, **options) as process,
    ):
        try:
            yield Run(process, errors, memory)
        finally:
            if process.poll() is None:
                process.kill()


def capped(*arguments, **options):
    with started(*arguments, **options) as run:
        return run.end()


def refusal(*arguments, **options):
    """The one line with which the command refuses."""
    status, lines, *_ = capped(*arguments, **options)
    assert (status, len(lines)) == (2, 1), lines
    return lines[0]


def many_documents(path, count, words=30):
    lines = (f"d{n} " + " ".join(f"w{(n * 7 + i * i) % 5000}" for i in range(words)) + " the\n" for n in range(count))
    path.write_text("".join(lines))
