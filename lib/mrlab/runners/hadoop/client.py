"""Runs Hadoop's client for one step, and reads what it prints."""

import os
import queue
import re
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from mrlab.errors import MrlabError

QUIET_SECONDS = 5
PROGRESS = re.compile(r" map (\d+)% reduce (\d+)%")
LOG_LINE = re.compile(r"^[\d/-]+ [\d:,]+ [A-Z]+ \S+ ")


@contextmanager
def client_lines(command: Sequence[str], environment: Mapping[str, str]) -> Iterator[Iterator[str | None]]:
    """The client's lines as they come, with None whenever it has been silent for a while. It ends with the block."""
    try:
        # In a session of its own, so that Ctrl-C reaches only the driver, which ends things in order.
        process = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        raise MrlabError(
            f"{command[0]}: {error.strerror}; set HADOOP_HOME to the folder that holds bin/hadoop"
        ) from None
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_pass_on, args=(process.stdout, lines.put), daemon=True).start()
    try:
        yield _until_end(lines)
    finally:
        if process.poll() is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def _pass_on(stream: IO[str], put: Callable[[str], None]) -> None:
    with stream:
        for line in stream:
            put(line)
    put("")


def _until_end(lines: queue.SimpleQueue[str]) -> Iterator[str | None]:
    while True:
        try:
            line = lines.get(timeout=QUIET_SECONDS)
        except queue.Empty:
            yield None
        else:
            if not line:
                return
            yield line.rstrip("\n")


class Transcript:
    """What the client has said of a job.

    mrjob's own parser loses a group at a negative counter, and does not know applications past the 9,999th.
    """

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.application_id: str | None = None
        self.uber = False
        self.percent = 0
        self.counters: dict[str, dict[str, int]] = {}
        self._group: dict[str, int] | None = None

    def read(self, line: str) -> None:
        if self._group is not None and line.startswith("\t"):
            return self._read_counter(line)
        self._group = {} if re.search(r" Counters: \d+$", line) else None
        self.lines.append(line)
        if submitted := re.search(r"Submitted application (application_\w+)", line):
            self.application_id = submitted[1]
        elif progress := PROGRESS.search(line):
            self.percent = (int(progress[1]) + int(progress[2])) // 2
        self.uber |= line.endswith("running in uber mode : true")

    def _read_counter(self, line: str) -> None:
        if self._group is not None and (counter := re.fullmatch(r"\t\t(.*)=(-?\d+)", line)):
            self._group[counter[1].strip()] = int(counter[2])
        else:
            self._group = self.counters.setdefault(line.strip(), {})

    def complaints(self) -> list[str]:
        """Hadoop's own words on a failure, without its Java stack frames, each once."""
        telling = re.compile(r"ERROR|Exception|Error:|failed with state|beyond .* memory|Timed out|JAVA_HOME")
        said = [LOG_LINE.sub("", line).strip() for line in self.lines if telling.search(line) and line[:1] != "\t"]
        return list(dict.fromkeys(said)) or [line for line in self.lines if line.strip()][-3:]
