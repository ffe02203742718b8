"""Worker processes. They start afresh, never import the user's main script, and end when their driver does."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from mrlab.errors import TaskError
from mrlab.machine import calm_collector
from mrlab.runners.records.faults import blame

START = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import {0}; {0}.serve()"
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # a set of strings is iterated alike in every task and run
    "SETUPTOOLS_USE_DISTUTILS": "stdlib",  # mrjob imports distutils, and setuptools' copy takes 80 ms
}


class Workers:
    def __init__(self, most: int) -> None:
        self._most = most
        self._processes: list[subprocess.Popen[bytes]] = []
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._threads = ThreadPoolExecutor(most, thread_name_prefix="mrlab")

    def start(self, count: int) -> None:
        """Have that many workers, or the most allowed."""
        while len(self._processes) < min(count, self._most):
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", START.format(__name__)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**ENVIRONMENT, **os.environ},
                process_group=0,  # Ctrl-C is for the driver alone
            )
            self._processes.append(process)
            _send(process.stdin, [os.path.abspath(path) for path in sys.path])  # noqa: PTH100
            self._idle.put(process)

    def run(self, tasks: Sequence[Callable[[], Any]], advance: Callable[[int], object]) -> list[tuple[Any, float]]:
        """Each task's result and seconds, in order. The first failure is raised at once."""
        self.start(len(tasks))
        futures = [self._threads.submit(self._run_one, task) for task in tasks]
        for future in as_completed(futures):
            future.result()
            advance(1)
        return [future.result() for future in futures]

    def _run_one(self, task: Callable[[], Any]) -> tuple[Any, float]:
        process = self._idle.get()
        assert process.stdout
        try:
            _send(process.stdin, task)
            result, seconds = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise TaskError(
                f"a worker process ended with status {process.wait()}: a function crashed or exited, "
                "or the system ended it for want of memory"
            ) from None
        finally:
            self._idle.put(process)
        if isinstance(result, Exception):
            raise result
        return result, seconds

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.kill()
        self._threads.shutdown()
        for process in self._processes:
            with suppress(OSError), process:  # closes its pipes, and waits
                pass


def _send(pipe: IO[bytes] | None, message: Any) -> None:
    assert pipe
    pickle.dump(message, pipe)
    pipe.flush()


def serve() -> None:
    """A worker's life. Users' code finds its standard input empty, and what it prints goes to standard error."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdin, sys.stdout = open(os.devnull), sys.stderr  # noqa: PTH123, SIM115
    tasks: SimpleQueue[Callable[[], Any]] = SimpleQueue()
    import mrlab.runners.records.local_tasks  # noqa: F401 (while the driver still plans)

    calm_collector()
    threading.Thread(target=_receive, args=(requests, tasks), daemon=True).start()
    while True:
        task, started = tasks.get(), time.perf_counter()
        try:
            result = task()
        except (Exception, SystemExit) as error:
            result = blame(error, "a task failed")
        _send(replies, (result, time.perf_counter() - started))


def _receive(requests: IO[bytes], tasks: SimpleQueue[Callable[[], Any]]) -> None:
    """The pipe closes however the driver ends, even in the middle of a task."""
    try:
        while True:
            tasks.put(pickle.load(requests))
    finally:
        os._exit(1)
