"""Divides input files among map tasks: a large file into byte ranges, small files into batches."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from mrlab.formats.lines import NotTextError, Piece, can_split, read_head
from mrlab.formats.storage import InputFile
from mrlab.formats.streams import COMPRESSED_SUFFIX, is_compressed

OPENING_COST = 4096  # opening a file takes about as long as reading this many bytes
USUAL_EXPANSION = 4


class Split(NamedTuple):
    """One map task's input. It is also its record in JSON."""

    number: int
    pieces: list[Piece]

    @classmethod
    def load(cls, record: Sequence[Any]) -> "Split":
        if isinstance(record, Split):
            return record
        number, pieces = record
        return cls(number, list(map(Piece.load, pieces)))


def content_size(file: InputFile) -> int:
    """Roughly how many bytes a file holds, without opening it. That will do to share work evenly."""
    return file.size * (USUAL_EXPANSION if COMPRESSED_SUFFIX.search(file.name) else 1)


def has_line_ranges(piece: Piece) -> Piece | None:
    """The piece with its encoding, if its lines can be found from any byte on."""
    encoding = piece.encoding or read_head(piece.file).encoding
    return piece._replace(encoding=encoding) if can_split(encoding) and not is_compressed(piece.file) else None


def _unless_binary(divisible: Callable[[Piece], Piece | None], piece: Piece) -> Piece | None:
    try:
        return divisible(piece)
    except NotTextError:  # its task will report it
        return None


def plan_splits(
    files: Iterable[Piece], split_size: int, divisible: Callable[[Piece], Piece | None] = has_line_ranges
) -> list[Split]:
    """Splits in the order of the input, from a whole piece per file.

    `divisible` is asked about each file larger than a split: it gives the piece to cut up, or None.
    """
    batches: list[list[Piece]] = []
    room = 0
    for whole in files:
        size = whole.file.size
        if size > split_size and (piece := _unless_binary(divisible, whole)):
            count = -(-size // split_size)
            batches += [[piece._replace(start=size * i // count, end=size * (i + 1) // count)] for i in range(count)]
            room = 0
            continue
        if room <= 0:
            batches.append([])
            room = split_size
        batches[-1].append(whole)
        room -= content_size(whole.file) + OPENING_COST
    return [Split(number, pieces) for number, pieces in enumerate(batches)]
