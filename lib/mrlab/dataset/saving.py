"""A saved dataset is a folder of SequenceFiles, and a list of them by which a missing or shortened one is noticed."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from mrlab.dataset import blocks
from mrlab.dataset.operations import Pair
from mrlab.errors import MrlabError, at
from mrlab.formats.folders import check_replaceable
from mrlab.formats.sequencefile import choose_writable, writable_names, write_pairs
from mrlab.formats.storage import InputFile, base_name, filesystem
from mrlab.formats.streams import open_stored
from mrlab.runners.records.runner import parts_in
from mrlab.runners.records.text import Count

MANIFEST = "_mrlab-dataset.json"
FORMAT = 1
COUNTER_GROUPS = ("mrlab key classes", "mrlab value classes")


def noting_writables(pairs: Iterable[Pair], count: Count) -> Iterator[Pair]:
    """All parts must have the same classes, so these are counted before any part is written."""
    pairs = iter(pairs)
    seen: tuple[set[str], set[str]] = set(), set()
    while batch := list(islice(pairs, 64)):
        for names, column in zip(seen, zip(*batch, strict=True), strict=True):
            names |= writable_names(column)
        yield from batch
    for group, names in zip(COUNTER_GROUPS, seen, strict=True):
        for name in names:
            count(group, name)


class Destination(NamedTuple):
    folder: str
    key: str
    value: str

    @classmethod
    def noted(cls, folder: str, counters: dict[str, dict[str, int]]) -> "Destination":
        return cls(folder, *(choose_writable(counters.get(group, {})) for group in COUNTER_GROUPS))

    def write_part(self, values: Iterable[bytes]) -> None:
        """Named by the place of its first block, so a task that runs twice writes the same file."""
        parsed = map(blocks.parse, values)
        if first := next(parsed, None):
            pairs = chain.from_iterable(blocks.from_block(block) for _, block in chain([first], parsed))
            self._write(f"at-{first[0].hex()}", pairs)

    def finish(self) -> None:
        files = filesystem(self.folder)
        if not parts_in(self.folder):
            self._write("empty", [])
        sizes = {}
        for number, part in enumerate(parts_in(self.folder)):
            files.rename(part.location, f"{self.folder}/{(name := f'part-{number:05}')}")
            sizes[name] = part.size
        with files.create(f"{self.folder}/{MANIFEST}") as file:
            file.write(json.dumps({"format": FORMAT, "parts": sizes}, indent=1).encode())

    def _write(self, name: str, pairs: Iterable[Pair]) -> None:
        with filesystem(self.folder).create(f"{self.folder}/{name}") as file:
            for data in write_pairs(pairs, self.key, self.value):
                file.write(data)


def check_free(location: str, overwrite: bool) -> None:
    files = filesystem(location)
    found = files.stat(location)
    if found and not overwrite and not (found.is_folder and not files.entries(location)):
        raise MrlabError(f"{location}: it exists; choose another name, or pass overwrite=True")
    check_replaceable(location)


def checked_parts(found: Sequence[InputFile]) -> list[InputFile]:
    """The files that hold records. Those of a saved folder are checked against its list."""
    sizes = {file.location.replace("\\", "/"): file.size for file in found}
    for manifest in (file for file in found if base_name(file.location) == MANIFEST):
        folder = manifest.location.replace("\\", "/").removesuffix(MANIFEST)
        for name, size in _listed(manifest).items():
            if (actual := sizes.get(folder + name)) != size:
                problem = "is missing" if actual is None else f"is cut off or changed: {actual} bytes, not {size}"
                raise at(folder + name, None, f"this part of a saved dataset {problem}; copy or save it again")
    return [file for file in found if not base_name(file.location).startswith("_")]


def _listed(manifest: InputFile) -> dict[str, int]:
    try:
        with open_stored(manifest) as file:
            content = json.loads(file.read(2**24))
        version, parts = content["format"], dict(content["parts"].items())
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise at(manifest.name, None, "it is damaged; remove it to load the parts unchecked") from None
    if version != FORMAT:
        raise at(manifest.name, None, "a later release of mrlab saved this dataset; upgrade mrlab")
    return parts
