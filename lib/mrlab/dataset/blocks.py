"""Pairs cross between tasks in blocks, as one record each would cost more than most users' functions do."""

import pickle
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from mrlab.dataset.operations import Pair
from mrlab.runners.records.runs import PAGE_BYTES
from mrlab.runners.records.shipping import dumps

MOST_PAIRS = 2**14


def to_blocks(pairs: Iterable[Pair]) -> Iterator[bytes]:
    """How many pairs are taken at once follows from the size of those before."""
    pairs, count = iter(pairs), 16
    while batch := list(islice(pairs, count)):
        size = 0
        for block in from_columns([key for key, _ in batch], [value for _, value in batch]):
            size += len(block)
            yield block
        count = max(min(count * PAGE_BYTES // size, count * 16, MOST_PAIRS), 1)


def from_columns(keys: list[Any], values: list[Any]) -> Iterator[bytes]:
    """Two lists pickle several times faster than their pairs. A block passes PAGE_BYTES only where one pair does."""
    data = dumps((keys, values))
    if len(data) <= PAGE_BYTES or len(keys) == 1:
        yield b64encode(data)
        return
    length = max(len(keys) * PAGE_BYTES // 2 // len(data), 1)
    del data
    for start in range(0, len(keys), length):
        yield from from_columns(keys[start : start + length], values[start : start + length])


def from_block(block: bytes) -> Iterator[Pair]:
    return zip(*pickle.loads(b64decode(block)), strict=True)


def place(within: bytes, number: int) -> bytes:
    """Every block has a place, which sorts as text into the order of the data, whichever task made it, and when."""
    return b"%b%08x" % (within, number)


def line(origin: bytes, at: bytes, content: bytes) -> bytes:
    """A record of a step's input: which source or step it is from, its place there, and a block or a split."""
    return b"%b\t%b %b\n" % (origin, at, content)


def parse(value: bytes) -> tuple[bytes, bytes]:
    """The place and the content, from what follows the tab."""
    at, _, content = value.partition(b" ")
    return at, content
