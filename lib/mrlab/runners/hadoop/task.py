"""What a task starts with: `python mrlab.zip ORDER --step-num=N --mapper`.

This file is the zip's `__main__.py`. It uses the standard library alone, and nothing recent of it, so that it can
tell the driver what is wrong with an interpreter.
"""

from __future__ import annotations

import base64
import gc
import hashlib
import importlib
import importlib.util
import json
import os
import shutil
import ssl
import sys
import tempfile
import traceback
import urllib.request
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

OLDEST_PYTHON = (3, 11)


class UnfitInterpreterError(Exception):
    pass


def package_files(package: Path) -> dict[str, bytes]:
    """The content of each file that tasks may need."""
    files = {}
    for folder, inner, names in os.walk(package):
        inner[:] = [name for name in inner if name not in ("__pycache__", "template")]
        for path in (Path(folder, name) for name in names):
            files[path.relative_to(package).as_posix()] = path.read_bytes()
    return dict(sorted(files.items()))


def fingerprint(files: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, content in files.items():
        digest.update(f"{name} {len(content)} ".encode() + content)
    return digest.hexdigest()[:24]


def private_folder() -> Path:
    """A folder that outlasts the container. YARN's own TMPDIR does not."""
    folder = Path(f"/tmp/mrlab-tasks-{os.getuid()}")
    with suppress(OSError):
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
        if found.st_uid == os.getuid() and not found.st_mode & 0o077:
            return folder
    return Path(tempfile.mkdtemp())


def provide_code(archive: str, wanted: str) -> None:
    """Make the driver's mrlab importable, from a path that stays the same: numba's cache is keyed on it."""
    installed = importlib.util.find_spec("mrlab")
    if installed and installed.origin and fingerprint(package_files(Path(installed.origin).parent)) == wanted:
        return
    import fcntl  # the driver imports this module, on Windows too

    folder = private_folder() / wanted
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if fingerprint(package_files(folder / "mrlab")) != wanted:
            shutil.rmtree(folder, ignore_errors=True)
            with zipfile.ZipFile(archive) as packed:
                packed.extractall(folder)
    sys.path.insert(0, str(folder))


def run(order: dict[str, Any], arguments: list[str]) -> None:
    if sys.version_info < OLDEST_PYTHON:
        raise UnfitInterpreterError("is older than Python {}.{}".format(*OLDEST_PYTHON))
    archive = sys.path.pop(0)
    sys.path[:] = order["path"] or sys.path
    os.environ.update(order["environment"])
    if not os.access(os.environ.get("HOME", ""), os.W_OK):
        os.environ["HOME"] = str(private_folder())
    provide_code(archive, order["code"])
    module, name = order["job"]
    gc.disable()  # what the libraries make lasts; searching it for garbage would be a fifth of a short task
    job = getattr(importlib.import_module(module), name)
    gc.freeze()
    gc.enable()
    job(order["arguments"] + arguments).execute()


def describe(error: BaseException) -> dict[str, Any]:
    """The kind of error that the driver should raise, and its message."""
    interpreter = f"{sys.executable} (Python {sys.version.split()[0]}, on {os.uname().nodename})"
    kinds = {kind.__name__ for kind in type(error).__mro__}
    if isinstance(error, (ModuleNotFoundError, UnfitInterpreterError)):
        fault = f"has no module named {error.name!r}" if isinstance(error, ModuleNotFoundError) else str(error)
        remedy = "install what it lacks on every node, or see --task-python and --task-environment"
        return {"kind": "MrlabError", "message": f"the tasks' interpreter {interpreter} {fault}; {remedy}"}
    if "MrlabError" in kinds:
        return {"kind": "Unreachable" if "Unreachable" in kinds else "MrlabError", "message": str(error)}
    frames = error.__traceback__
    while frames and frames.tb_next and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    story = str(error) if "TaskError" in kinds else "".join(traceback.format_exception(type(error), error, frames))
    task = os.environ.get("mapreduce_task_attempt_id")  # noqa: SIM112 (Hadoop's spelling)
    return {"kind": "TaskError", "message": f"{story.rstrip()}\nin {task}, run by {interpreter}"}


def send(report: dict[str, Any], order: dict[str, Any]) -> None:
    """Hadoop passes on only an exit status, so leave the error in HDFS, where the driver looks for it."""
    context = ssl.create_default_context(cafile=order["environment"].get("REQUESTS_CA_BUNDLE"))
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context))
    attempt = os.environ["mapreduce_task_attempt_id"]  # noqa: SIM112
    for url in order["error_urls"] * 3:
        with suppress(OSError):
            ask = urllib.request.Request(url.replace("ATTEMPT", attempt), method="PUT")
            datanode = json.load(opener.open(ask, timeout=5))["Location"]
            opener.open(urllib.request.Request(datanode, json.dumps(report).encode(), method="PUT"), timeout=5)
            return


def main() -> None:
    order = json.loads(base64.urlsafe_b64decode(sys.argv[1]))
    try:
        run(order, sys.argv[2:])
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            send(describe(error), order)
        raise


if __name__ == "__main__":
    main()
