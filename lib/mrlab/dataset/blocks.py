"""Pairs cross between tasks in blocks, as one record each would cost more than most users' functions do."""

import pickle
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from mrlab.dataset.operations import Pair
from mrlab.runners.records.runs import PAGE_BYTES, pages

MOST_PAIRS = 2**14


def to_blocks(pairs: Iterable[Pair]) -> Iterator[bytes]:
    """How many pairs are taken at once follows from the size of those before."""
    pairs, count = iter(pairs), 16
    while batch := list(islice(pairs, count)):
        size = 0
        for _, data in pages([(None, batch)], MOST_PAIRS):
            size += len(data)
            yield b64encode(data)
        count = max(min(count * PAGE_BYTES * 3 // 4 // size, count * 16, MOST_PAIRS), 1)


def from_block(block: bytes) -> Iterator[Pair]:
    return chain.from_iterable(pairs for _, pairs in pickle.loads(b64decode(block)))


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
