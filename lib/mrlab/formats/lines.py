"""The one way from stored bytes to text: UTF-8 with LF line ends, whatever the file had."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO, NamedTuple

from chardet import EncodingEra
from chardet.pipeline.orchestrator import _run_pipeline_core

from mrlab.errors import MrlabError, at
from mrlab.formats.storage import InputFile
from mrlab.formats.streams import open_stored, read_chunks

WINDOW = 2**20  # a file's head
EVIDENCE = 2**15  # the bytes that name an encoding, from the start or else from the first that is not ASCII
CHUNK = 2**21
LONGEST_LINE = 2**28
# Unrestricted, the detector misreads short Western files.
OTHER_SCRIPTS = ["cp1251", "cp1253", "cp932", "gb18030", "cp949"]
ENCODINGS = frozenset(["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", *OTHER_SCRIPTS])
FOREIGN_WORD = re.compile(rb"[\x80-\xff]{3}")  # without one, the detector may take a lone Western accent for Russian
LINE_END = re.compile(rb"\r\n|\r|\n")


class NotTextError(MrlabError):
    """A binary file. In a folder it is left out."""


class Piece(NamedTuple):
    """The lines of a file that start in a range of its bytes."""

    file: InputFile
    start: int
    end: int
    encoding: str | None = None  # None: not known yet. "ascii": as far as the head shows
    layout: Any = None  # what the planner learned from the head, as JSON, for the reader of this kind of data

    @classmethod
    def whole(cls, file: InputFile, encoding: str | None = None) -> "Piece":
        return cls(file, 0, file.size, encoding)

    @classmethod
    def load(cls, record: Sequence[Any]) -> "Piece":
        """From its JSON."""
        return cls(InputFile(*record[0]), *record[1:])


def detect(file: InputFile, window: bytes) -> str:
    """This is `chardet.detect` without its guess at the language, which would take nine tenths of the time."""
    found = _run_pipeline_core(window, EncodingEra.ALL, EVIDENCE, include_encodings=ENCODINGS)[0]
    if found.encoding is None:
        is_archive = found.mime_type == "application/x-tar"
        remedy = "unpack it first" if is_archive else "save it as text, or give its --encoding"
        raise NotTextError(f"{file.name}: not text ({found.mime_type}); {remedy}")
    if found.encoding in OTHER_SCRIPTS and not FOREIGN_WORD.search(window):
        problem = f"it is not UTF-8, and too little of it tells {found.encoding} from cp1252"
        raise at(file.name, None, f"{problem}; give its --encoding, or save it as UTF-8")
    return found.encoding


def can_split(encoding: str) -> bool:
    """Whether a byte that looks like a line end always is one, and a line can be decoded by itself."""
    return not encoding.startswith(("iso2022", "hz", "utf-7")) and "a\r\n".encode(encoding).endswith(b"a\r\n")


def _line_start(stream: BinaryIO, position: int, limit: int) -> int:
    """Where the first line starts at or after a position; `limit` if that is none before it."""
    while 0 < position < limit:
        stream.seek(position - 1)
        ahead = stream.read(4097)
        if (match := LINE_END.search(ahead)) and match.start() < 4096:  # the last byte may be half of CRLF
            return min(position - 1 + match.end(), limit)
        position += 4096
    return min(position, limit)


def _bounds(piece: Piece) -> tuple[int, int]:
    if (piece.start, piece.end) == (0, piece.file.size):
        return piece.start, piece.end
    with open_stored(piece.file) as stream:
        start = _line_start(stream, piece.start, piece.end)
        return start, start if start == piece.end else _line_start(stream, piece.end, piece.file.size)


def _unix_ends(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _without_marks(lines: bytes) -> bytes:
    """Joined files bring their byte order marks along."""
    mark = codecs.BOM_UTF8
    return lines.removeprefix(mark).replace(b"\n" + mark, b"\n") if mark[:1] in lines else lines


class Lines:
    """Iterates over a piece in chunks of whole lines, each line ending in LF.

    `encoding` is what the bytes so far turned out to be.
    """

    def __init__(self, piece: Piece, chunk_size: int = CHUNK, longest: int = LONGEST_LINE) -> None:
        self.piece, self.chunk_size, self.longest = piece, chunk_size, longest
        self.encoding = piece.encoding
        self.chunk_lines = 0  # a reader that has counted the current chunk's lines may say so here
        self._counted, self._uncounted = 0, b""

    def __iter__(self) -> Iterator[bytes]:
        pending: list[bytes] = []
        for text in self._unix_text():
            cut = text.rfind(b"\n") + 1
            if pending and sum(map(len, pending)) + (text.find(b"\n") if cut else len(text)) > self.longest:
                remedy = "break it up" + ", or raise --memory" * (self.longest < LONGEST_LINE)
                raise self.error(0, f"the line is over {self.longest // 2**20} MiB long; {remedy}")
            if cut:
                chunk = b"".join([*pending, memoryview(text)[:cut]]) if pending else text[:cut]
                self.chunk_lines = 0
                yield _without_marks(chunk)
                self._counted, self._uncounted = self.before + self.chunk_lines, b"" if self.chunk_lines else chunk
                pending = []
            if cut < len(text):
                pending.append(text[cut:])
        if last := _without_marks(b"".join(pending)):
            yield last + b"\n"

    @property
    def before(self) -> int:
        """The piece's lines before the current chunk. They are counted late, so those of a small file never are."""
        self._counted, self._uncounted = self._counted + count_lines(self._uncounted), b""
        return self._counted

    def error(self, line: int, problem: str) -> MrlabError:
        """An error at a line of the current chunk, counted from 0."""
        return at(self.piece.file.name, true_line(self.piece, self.before + line), problem)

    def _unix_text(self) -> Iterator[bytes]:
        after_cr = False
        for text in filter(None, self._decoded()):
            yield _unix_ends(text.removeprefix(b"\n") if after_cr else text)
            after_cr = text.endswith(b"\r")

    def _decoded(self) -> Iterator[bytes]:
        file = self.piece.file
        chunks: Iterable[bytes] = read_chunks(file, max(self.chunk_size, EVIDENCE), *_bounds(self.piece))
        decoder = None
        for chunk in chain(chunks, [b""]):
            self.encoding = self.encoding or detect(file, chunk[:EVIDENCE])
            if self.encoding == "ascii":
                if chunk.isascii():
                    yield chunk
                    continue
                self.encoding = _late_encoding(file)
            decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
            is_utf8 = self.encoding in ("utf-8", "utf-8-sig")
            try:
                text = decoder.decode(chunk, final=not chunk)
                yield chunk if is_utf8 else text.encode()
            except UnicodeError as error:
                good = chunk[: getattr(error, "start", 0)].decode(self.encoding, "ignore").encode(errors="ignore")
                problem = f"not valid {self.encoding}; give the file's --encoding, or save it as UTF-8"
                raise self.error(_unix_ends(good).count(b"\n"), problem) from None


def plain_spaces(chunk: bytes) -> bytes:
    """Word processors and web pages put no-break spaces between fields."""
    return chunk.replace("\xa0".encode(), b" ") if b"\xc2" in chunk else chunk


def count_lines(chunk: bytes) -> int:
    return chunk.count(b"\n")


def _late_encoding(file: InputFile) -> str:
    """The encoding of a file with an ASCII head. Every task asks the same bytes, so all of them agree."""
    windows = read_chunks(file, EVIDENCE)
    before = b""
    for window in windows:
        if not window.isascii():
            text = before + window + next(windows, b"")
            first = len(before) + len(window) - len(window.lstrip(bytes(range(128))))
            return detect(file, text[max(first - 200, 0) :][:EVIDENCE])
        before = window[-200:]
    return "ascii"


def true_line(piece: Piece, line: int) -> int:
    """The number in its file, from 1, of a piece's line, from 0. It reads all before the piece: use it for errors."""
    if not piece.start:
        return line + 1
    earlier = Lines(Piece(piece.file, 0, piece.start, "latin-1"))
    return sum(map(count_lines, earlier)) + line + 1


class Head(NamedTuple):
    text: str
    encoding: str
    is_whole: bool


def read_head(file: InputFile, encoding: str | None = None) -> Head:
    """The first lines, about a megabyte of them."""
    lines = Lines(Piece.whole(file, encoding), WINDOW)
    chunks, size = [], 0
    for chunk in lines:
        chunks.append(chunk)
        if (size := size + len(chunk)) > WINDOW // 4 and (file.size > WINDOW or size > WINDOW - 2**16):
            return Head(b"".join(chunks).decode(), lines.encoding or "utf-8", False)
    return Head(b"".join(chunks).decode(), lines.encoding or "utf-8", True)
