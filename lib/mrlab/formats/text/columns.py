"""Chooses a table's id and text columns, as asked or where their names and contents make the choice plain."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mrlab.errors import at
from mrlab.formats import cells
from mrlab.formats.storage import InputFile
from mrlab.formats.text.headers import ANY_ID, ID_NAMES, LABEL_NAMES, LETTER, TEXT_NAMES
from mrlab.options import TextOptions

SEVERAL_TERMS = re.compile(r"\S[\s,;|]+\S|[\u2e80-\u9fff]{5}")  # Chinese and Japanese have no spaces


class Content(NamedTuple):
    """What a column holds."""

    has_words: bool
    is_single: bool  # a word or a number in each cell
    is_prose: bool = False
    is_unseen: bool = False  # nested, or empty so far

    @classmethod
    def of(cls, column: Sequence[str]) -> "Content":
        has_words = any(map(LETTER.search, column))
        is_single = not any(re.search(SEVERAL_TERMS, cell[:200]) for cell in column)
        is_prose = has_words and sum(len(cell[:200].split()) > 2 for cell in column) * 2 > len(column)
        return cls(has_words, is_single, is_prose, not any(column))

    def is_label(self, name: str) -> bool:
        return name == "label" or (self.is_single and (name in LABEL_NAMES or not self.has_words))


def id_and_texts(
    file: InputFile, columns: Sequence[str], contents: list[Content], options: TextOptions
) -> tuple[int | None, list[int]]:
    names = [cells.plain(name) for name in columns]
    texts = [cells.column_number(file, columns, name) for name in options.text_column or ()]
    if options.id_column:
        ids = [cells.column_number(file, columns, options.id_column)]
    else:
        ids = [names.index(name) for name in ID_NAMES if name in names][:1]
        if not texts and ids and _is_the_only_text(ids[0], names, contents):
            ids = []
        ids += [i for i, name in enumerate(columns) if ANY_ID.search(name)]
        ids = [i for i in ids + [0] * _are_id_and_text(names, contents, texts) if i not in texts]
        if not ids and len(names) > 1 and not names[0] and 0 not in texts:  # pandas' index, or no header
            ids = [0]
    if not texts:
        others = [i for i in range(len(names)) if i not in ids]
        texts = [i for i in others if names[i] == "text"] or [i for i in others if contents[i].has_words]
        texts = [i for i in texts if not contents[i].is_label(names[i])] or texts
        if len(texts) == 1 and contents[texts[0]].is_single and names[texts[0]] not in TEXT_NAMES:
            texts += [i for i in others if contents[i].is_unseen and names[i] and i not in texts]
        texts = texts or [i for i in others if names[i] in TEXT_NAMES] or others
        if len(texts) != 1:
            known = ", ".join(cells.shown(columns))
            raise at(file.name, None, f"which of the columns {known} holds the text? Give --text-column, once for each")
    return next(iter(ids), None), texts


def _is_the_only_text(column: int, names: list[str], contents: list[Content]) -> bool:
    """`document` may name an id, or the text itself."""
    others = [i for i in range(len(names)) if i != column]
    is_prose = names[column] in ("document", "doc") and contents[column].is_prose
    return is_prose and all(contents[i].is_single and names[i] not in TEXT_NAMES for i in others)


def _are_id_and_text(names: list[str], contents: list[Content], texts: list[int]) -> bool:
    """Two columns may also be a text and its label, in either order."""
    if len(names) != 2 or names[0] in (*TEXT_NAMES, *LABEL_NAMES):
        return False
    first, second = contents
    if texts or names[1] in TEXT_NAMES or first.is_single or not first.has_words:
        return True
    return not (second.is_label(names[1]) or (first.is_prose and second.is_single))
