"""Users' text files as tasks take them: divided into splits, and read line by line."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import length_hint
from pathlib import Path

from mrlab.formats.lines import CHUNK, Lines, NotTextError, Piece, read_head, true_line
from mrlab.formats.splits import OPENING_COST, content_size
from mrlab.formats.storage import InputFile, base_name, is_hdfs
from mrlab.formats.streams import COMPRESSED_SUFFIX, is_compressed, read_chunks
from mrlab.scratch import Scratch

LEFT_OUT = ("mrlab", "files left out as not text")
Count = Callable[[str, str], None]


def input_size(files: Sequence[InputFile]) -> int:
    """As `plan_splits` counts it, so that a share of this size gives no small split at the end."""
    return sum(content_size(file) + OPENING_COST for file in files)


def require_text(files: Sequence[InputFile], encoding: str | None) -> None:
    """Binary files are left out from among text files, but are an error by themselves."""
    for file in files:
        try:
            read_head(file, encoding)
            return
        except NotTextError:
            if file is files[-1]:
                raise


def whole_pieces(files: Sequence[InputFile], staged: Sequence[InputFile], encoding: str | None) -> list[Piece]:
    """Each piece's layout is the URL by which the user knows the file, wherever it was staged."""
    return [
        Piece.whole(copy, encoding)._replace(
            layout=file.location if is_hdfs(file.location) else f"file://{file.location}"
        )
        for file, copy in zip(files, staged, strict=True)
    ]


def text_chunks(lines: Lines, count: Count) -> Iterator[bytes]:
    """A binary file is counted and left out."""
    try:
        yield from lines
    except NotTextError:
        if lines.before or lines.piece.start:
            raise
        count(*LEFT_OUT)


class TextLines:
    """A piece's lines, without their ends. It knows which line it gave last."""

    def __init__(self, piece: Piece, count: Count) -> None:
        self._lines, self._count = Lines(piece), count
        self._batch: list[bytes] = []
        self._rest = iter(self._batch)

    def __iter__(self) -> Iterator[bytes]:
        for chunk in text_chunks(self._lines, self._count):
            self._batch = chunk.splitlines()
            self._rest = iter(self._batch)
            yield from self._rest

    def place(self) -> str:
        line = self._lines.before + len(self._batch) - length_hint(self._rest) - 1
        return f"{self._lines.piece.file.name}, line {true_line(self._lines.piece, line)}"


@contextmanager
def local_copy(file: InputFile) -> Iterator[str]:
    """A path with the file's content, unpacked."""
    if not (is_hdfs(file.location) or is_compressed(file)):
        yield file.location
        return
    with Scratch() as scratch:
        path = Path(scratch.path, COMPRESSED_SUFFIX.sub("", base_name(file.name)))
        with path.open("wb") as copy:
            copy.writelines(read_chunks(file, CHUNK))
        yield str(path)
