"""The wall time and peak memory of one command, with every process that it starts."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
SAMPLE_SECONDS = 0.02
SAMPLES_PER_SEARCH = 10  # finding child processes costs far more than reading their size


class Failure(Exception):
    """A command failed or ran out of time, or two answers differ."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    printed: str = ""


def measure(command: Sequence[str | Path], timeout: float = 900) -> Measurement:
    """Run a command from the project's root."""
    # On Linux a process inherits its parent's peak size, so a small process stands between.
    stopwatch = [sys.executable, "-m", "benchmarks.measure", str(timeout), *map(str, command)]
    # Users' imports are compiled once, not on every run.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    done = subprocess.run(stopwatch, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise Failure((done.stderr.strip() or f"exit status {done.returncode}").splitlines()[-1])
    printed, _, figures = done.stdout.rpartition("\n")
    return Measurement(**json.loads(figures), printed=printed)


class Watcher(threading.Thread):
    """Samples the summed resident size of a process tree, and ends the tree when time is up."""

    def __init__(self, root: psutil.Process, timeout: float) -> None:
        super().__init__(daemon=True)
        self.root, self.deadline = root, time.monotonic() + timeout
        self.peak_bytes = 0
        self.timed_out = False

    def run(self) -> None:
        while time.monotonic() < self.deadline:
            tree = self._tree()
            for _ in range(SAMPLES_PER_SEARCH):
                self.peak_bytes = max(self.peak_bytes, sum(map(_resident_bytes, tree)))
                time.sleep(SAMPLE_SECONDS)
        self.timed_out = True
        for process in reversed(self._tree()):
            with suppress(psutil.Error):
                process.kill()

    def _tree(self) -> list[psutil.Process]:
        try:
            return [self.root, *self.root.children(recursive=True)]
        except psutil.Error:
            return []


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _largest_child_bytes() -> int:
    """The kernel's own record, which has the spikes that fall between samples."""
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _stopwatch(timeout: float, command: list[str]) -> None:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    watcher = Watcher(psutil.Process(process.pid), timeout)
    watcher.start()
    status = process.wait()
    seconds = time.perf_counter() - started
    if status < 0 or watcher.timed_out:
        sys.exit(f"stopped after {timeout:g} s" if watcher.timed_out else f"killed by signal {-status}")
    if status:
        sys.exit(status)
    print(
        "\n" + json.dumps({"seconds": seconds, "peak_bytes": max(watcher.peak_bytes, _largest_child_bytes())}), end=""
    )


if __name__ == "__main__":
    _stopwatch(float(sys.argv[1]), sys.argv[2:])
