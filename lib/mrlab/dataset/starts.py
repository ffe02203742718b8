"""What a chain starts from: the source, checked at once, and the types that it is known to hold."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mrlab.dataset.blocks import to_blocks
from mrlab.dataset.operations import Pair
from mrlab.dataset.results import column_types
from mrlab.dataset.saving import checked_parts
from mrlab.dataset.sources import Files, InMemory, sequence_reader
from mrlab.errors import MrlabError
from mrlab.formats.sources import find_files
from mrlab.formats.storage import base_name, is_hdfs
from mrlab.locate import locate
from mrlab.runners.records.faults import brief
from mrlab.runners.records.shipping import Classes, noting_classes

Location = str | os.PathLike[str]
Types = tuple[Any, Any]


def text(source: Location | Sequence[Location], encoding: str | None) -> Files:
    found = locate(source)
    return Files(_name("read_text", source), found, encoding, is_text=True)


def sequence_files(source: Location | Sequence[Location]) -> tuple[Files, Types]:
    found = find_files(_listed(source))
    found.files = checked_parts(found.files)
    key, value = column_types((reader.key.type, reader.value.type) for reader in map(sequence_reader, found.files))
    # A header does not tell what its JSON holds.
    types = (None if key is object else key), (None if value is object else value)
    return Files(_name("load", source), found, None, is_text=False), types


def in_memory(name: str, pairs: Iterable[Any]) -> tuple[InMemory, Types]:
    seen: set[Types] = set()

    def checked() -> Iterator[Pair]:
        for pair in pairs:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise MrlabError(f"{name} takes (key, value) pairs, not {brief(pair)}; enumerate() gives items keys")
            key, value = pair
            seen.add((type(key), type(value)))
            yield key, value

    classes: Classes = {}
    with noting_classes(classes):
        return InMemory(name, list(to_blocks(checked())), classes), column_types(seen)


def absolute(location: Location) -> str:
    name = os.fspath(location)
    return name.rstrip("/") if is_hdfs(name) else str(Path(name).expanduser().resolve())


def _listed(source: Location | Sequence[Location]) -> Sequence[Location]:
    return [source] if isinstance(source, str | os.PathLike) else source


def _name(method: str, source: Location | Sequence[Location]) -> str:
    names = [base_name(os.fspath(item)) for item in _listed(source)]
    return f"{method}({names[0]}{', …' if len(names) > 1 else ''})"
