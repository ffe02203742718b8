"""What a measurement depends on: the data, the library and the machine."""

import hashlib
import platform
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import mrlab
from mrlab import catalog, machine
from mrlab.formats.sources import find_files
from mrlab.formats.storage import is_hdfs
from mrlab.study.wording import count
from mrlab.summary import size_text

LIBRARIES = ("mrjob", "polars", "numba", "numpy")


class Data(NamedTuple):
    checksum: str
    files: int
    size: int


def inspect_data(dataset: str) -> Data:
    """The SHA-256 of a single local file; of several, one over their names and checksums.

    Files in HDFS are not fetched: their sizes and times stand for them.
    """
    entry = catalog.lookup(dataset)
    found = find_files([entry.fetch() if entry else dataset])
    sums = [
        f"{file.size} {file.modified}" if is_hdfs(file.location) else checksum(Path(file.location))
        for file in found.files
    ]
    names = (file.name for file in found.files)
    whole = sums[0] if found.is_single and not is_hdfs(dataset) else combined([*names, *sums])
    return Data(whole, len(found.files), sum(file.size for file in found.files))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def combined(parts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()


@cache
def library_checksum() -> str:
    """Of mrlab's source, since an edit changes no version number."""
    package = Path(mrlab.__file__).parent
    return combined(checksum(path) for path in sorted(package.rglob("*")) if path.suffix in (".py", ".css"))


@cache
def describe_machine() -> dict[str, str]:
    versions = [f"mrlab {mrlab.__version__}", f"Python {platform.python_version()}"]
    return {
        "Machine": f"{count(machine.cores(), 'core')} of {_processor()}, {size_text(machine.memory())} of memory, "
        f"{platform.system()}",
        "Software": ", ".join([*versions, *(f"{name} {version(name)}" for name in LIBRARIES)]),
    }


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines():
            if line.startswith("model name"):
                return " ".join(line.partition(":")[2].split())
    return platform.processor() or platform.machine()
