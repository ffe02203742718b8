"""Side files: named sequences of blocks that tasks leave for later tasks and for the driver."""

import threading
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Protocol

from mrlab.formats.blocks import Block, footprint
from mrlab.formats.storage import base_name, filesystem
from mrlab.scratch import Scratch

READ_ONCE = 2**30  # past this, what is read only once is spilled whatever the budget, as that costs little time


class Store(Protocol):
    """Names are `folder/name`, and follow from what a task was given, so a task that runs twice is harmless."""

    def put(self, name: str, blocks: Iterable[Block], is_read_once: bool = False) -> None: ...

    def get(self, name: str) -> Iterator[Block]: ...

    def names(self, folder: str) -> list[str]: ...

    def drop(self, name: str) -> None:
        """Remove a side file or a folder of them."""


class FolderStore:
    """Side files on disk or in HDFS, each block behind its length."""

    def __init__(self, location: str) -> None:
        self.location, self.files = location, filesystem(location)

    def put(self, name: str, blocks: Iterable[Block], is_read_once: bool = False) -> None:
        with self.files.create(f"{self.location}/{name}") as file:
            for block in blocks:
                encoded = block.encode()
                file.write(len(encoded).to_bytes(8))
                file.write(encoded)

    def get(self, name: str) -> Iterator[Block]:
        position = 0
        while True:
            # Opened for each block: a merge reads more side files at once than a process may keep open.
            with self.files.open(f"{self.location}/{name}") as file:
                file.seek(position)
                size = int.from_bytes(file.read(8))
                if not size:
                    return
                block = Block.decode(file.read(size))
            position += 8 + size
            yield block

    def names(self, folder: str) -> list[str]:
        location = f"{self.location}/{folder}"
        names = [base_name(e.location) for e in self.files.entries(location)] if self.files.stat(location) else []
        return sorted(f"{folder}/{name}" for name in names if not name.startswith((".", "_")))

    def drop(self, name: str) -> None:
        self.files.remove(f"{self.location}/{name}")


class MemoryStore:
    """Keeps side files as they are while they fit a budget, and spills the others to a scratch folder."""

    def __init__(self, budget: int) -> None:
        self._room, self._room_to_read_once = budget, READ_ONCE
        self._held: dict[str, tuple[list[Block], int, bool]] = {}
        self._spilled: set[str] = set()
        self._has_been_full = False
        self._scratch = Scratch()
        self._lock = threading.RLock()

    @cached_property
    def _disk(self) -> FolderStore:
        return FolderStore(str(self._scratch.path))

    def put(self, name: str, blocks: Iterable[Block], is_read_once: bool = False) -> None:
        blocks = list(blocks)
        # A block counts only its share of names, which is too little once the others that share them are on disk.
        held = [block.trimmed() for block in blocks] if self._has_been_full else blocks
        held = [block.narrowed() for block in held] if is_read_once else held
        size = footprint(held)
        with self._lock:
            self._drop_file(name)
            if size <= self._room and size * is_read_once <= self._room_to_read_once:
                self._held[name] = held, size, is_read_once
                self._room -= size
                self._room_to_read_once -= size * is_read_once
                return
            self._has_been_full |= size > self._room
            disk = self._disk
        disk.put(name, blocks)
        self._spilled.add(name)

    def get(self, name: str) -> Iterator[Block]:
        return map(Block.widened, self._held[name][0]) if name in self._held else self._disk.get(name)

    def names(self, folder: str) -> list[str]:
        with self._lock:
            return sorted(name for name in [*self._held, *self._spilled.copy()] if name.startswith(f"{folder}/"))

    def drop(self, name: str) -> None:
        with self._lock:
            for file in [name] if name in self._held or name in self._spilled else self.names(name):
                self._drop_file(file)

    def retain(self, names: Iterable[str]) -> None:
        """Remove all other side files."""
        for name in {*self._held, *self._spilled}.difference(names):
            self._drop_file(name)

    def _drop_file(self, name: str) -> None:
        _, size, is_read_once = self._held.pop(name, ([], 0, False))
        self._room += size
        self._room_to_read_once += size * is_read_once
        if name in self._spilled:
            self._spilled.remove(name)
            self._disk.drop(name)

    def close(self) -> None:
        self._held.clear()
        self._spilled.clear()
        self._scratch.close()
