"""What tasks learn while they read, which the driver adds up for the summary."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from mrlab.formats.labels import IdKind
from mrlab.formats.lines import NotTextError, Piece

UTF8 = (None, "ascii", "utf-8", "utf-8-sig")


@dataclass
class Reading:
    is_single: bool = False
    counts: Counter[str] = field(default_factory=Counter)
    read_as: dict[str, None] = field(default_factory=dict)  # a set that keeps its order
    encodings: dict[str, str] = field(default_factory=dict)  # of the files that are not UTF-8
    left_out: list[str] = field(default_factory=list)
    kind: IdKind = IdKind.INTEGER

    @contextmanager
    def leaving_out_binary(self, piece: Piece) -> Iterator[None]:
        try:
            yield
        except NotTextError:
            if self.is_single or piece.encoding:
                raise
            self.left_out.append(piece.file.name)

    def note_encoding(self, piece: Piece, encoding: str | None) -> None:
        if encoding not in UTF8:
            self.encodings[piece.file.name] = str(encoding)

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def total(cls, parts: Iterable[dict[str, Any]]) -> "Reading":
        whole = cls()
        for part in parts:
            whole.counts.update(part["counts"])
            whole.read_as |= part["read_as"]
            whole.encodings |= part["encodings"]
            whole.left_out += part["left_out"]
            whole.kind = IdKind(max(whole.kind, part["kind"]))
        return whole
