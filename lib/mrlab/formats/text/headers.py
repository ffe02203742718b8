"""Tells the header of a table of texts from its first document."""

import re
from collections import Counter
from itertools import dropwhile

from mrlab.errors import at, excerpt
from mrlab.formats import cells
from mrlab.formats.storage import InputFile
from mrlab.options import TextOptions

PLAIN_ID_NAMES = ("id", "docid", "documentid", "document", "doc")
# In order of preference.
ID_NAMES = (*PLAIN_ID_NAMES, "key", "filename", "file", "name", "index", "unnamed0", "indexlevel0")
TEXT_NAMES = ("text", "body", "content", "contents", "abstract", "review", "message", "comment", "description", "tweet")
LIKELY_ID_NAMES = (*ID_NAMES, "title")
LIKELY_TEXT_NAMES = (*TEXT_NAMES, "story", "lyrics", "summary", "sentence", "article")
LABEL_NAMES = ("label", "class", "category", "sentiment", "topic", "rating", "author", "date", "year")
MANY_ROWS = 10
FIGURES = re.compile(r"[-+]?[0-9.]+(e[-+]?[0-9]+)?|[0-9]+[-/.][0-9]+[-/.][0-9]+([T ][0-9].*)?")
ANY_ID = re.compile(r"([ _](?i:id)|[a-z]I[dD])$")
LETTER = re.compile(r"[^\W\d]")


def starts_table(lines: list[str], needs_ids: bool) -> bool:
    """Whether a plain file has a header, and so is a table."""
    names = re.split("[\t,;]", lines[0])
    # `document` is a word of prose, too, and `ID` is one in a whole sentence.
    may_be_prose = lines[0].endswith(".") or not any(cells.plain(name).endswith("id") for name in names)
    if _names_id_and_text(names):
        return not (may_be_prose and re.search("[,;] ", lines[0]))
    if re.search("[,\t]", lines[0]) and " " not in lines[0].strip() and _are_likely_or_ids(names):
        return True
    rows = [[cell.strip('" ') for cell in line.split("\t")] for line in lines]
    has_index = not rows[0][0] and cells.are_positions([row[0] for row in rows[1:MANY_ROWS]])
    return needs_ids and len(rows[0]) > 1 and (has_index or _are_all_likely(rows[0]) or _has_made_up_header(rows))


def may_be_header(lines: list[str], is_tabbed: bool) -> bool:
    """Whether two names may stand above lines of `id text`."""
    rows = [line.strip().split("\t" if is_tabbed else None) for line in lines]
    names, body = rows[0], rows[1:]
    if is_tabbed and len(names) > 1:
        return _names_text(names, body) or (_are_like_names(names, 2) and _stands_out(names, body, most_words=1))
    if len(names) != 2 or not _are_like_names(names):
        return False
    return _names_id_and_text(names) or (len(body) > 2 and _are_longer(names, body) and _have_numbered_ids(body))


def _names_text(names: list[str], body: list[list[str]]) -> bool:
    """Whether a short row has a cell such as `text`, and no id. `0` may be pandas' name for a column."""
    has_id = names[0] != "0" and any(_counts_on(names[0], row[0]) for row in body[:1] if row)
    is_short = all(len(name.split()) <= 2 for name in names)
    return is_short and not has_id and any(cells.plain(name) in LIKELY_TEXT_NAMES for name in names[1:])


def _stands_out(names: list[str], body: list[list[str]], most_words: int = 3) -> bool:
    """Whether a row of a few words is familiar as a header, or unlike all rows below."""
    first, *others = (re.split(" |_(?=id$)", row[0].lower())[-1] for row in (names, *body[:1]) if row)
    if first in LIKELY_ID_NAMES and first not in others:
        return True
    is_unlike = (len(body) > 1 and _have_numbered_ids(body)) or (len(body) >= MANY_ROWS and _are_longer(names, body))
    return is_unlike and _are_like_names(names, most_words)


def _are_longer(names: list[str], body: list[list[str]]) -> bool:
    return all(len(" ".join(row).split()) > len(" ".join(names).split()) for row in body if any(row))


def _are_all_likely(names: list[str]) -> bool:
    return len(names) > 1 and {*map(cells.plain, names)} <= {*LIKELY_ID_NAMES, *LIKELY_TEXT_NAMES, *LABEL_NAMES}


def _are_likely_or_ids(names: list[str]) -> bool:
    """Such as `review_id,review`, with a text among them."""
    has_text = any(cells.plain(name) in (*LIKELY_TEXT_NAMES, "document") for name in names)
    return has_text and _are_all_likely(["id" if ANY_ID.search(name.strip('"')) else name for name in names])


def _are_like_names(row: list[str], most_words: int = 3) -> bool:
    return not any(len(cell.split()) > most_words or re.search(r"\d", cell) for cell in row)


def _have_numbered_ids(rows: list[list[str]]) -> bool:
    return all(re.search(r"\d", row[0]) for row in rows if any(row))


def _counts_on(first: str, second: str) -> bool:
    """As ids do from `doc7` to `doc8`, and from `doc` to `doc2`."""
    stem = first.rstrip("0123456789")
    return len(first) < 100 and second == f"{stem}{int(first[len(stem) :] or 1) + 1}" and bool(first)


def _names_id_and_text(names: list[str]) -> bool:
    plain = set(map(cells.plain, names))
    return not (plain.isdisjoint(PLAIN_ID_NAMES) or plain.isdisjoint(TEXT_NAMES))


def _has_made_up_header(rows: list[list[str]]) -> bool:
    """Such as `0,1` or `V1,V2`, perhaps after the column of an index, unless the rows below look the same."""
    names = [cell.strip().capitalize() for cell in rows[0]]
    while names and not names[-1]:
        names.pop()
    if len(rows) < 2 or not cells.are_made_up(list(dropwhile(cells.is_index, names))):
        return False
    if cells.are_positions(names):
        return any(LETTER.search(cell) for row in rows[1:] for cell in row)
    return not any(cells.MADE_UP.match(row[0].capitalize()) for row in rows[1:] if row)


def _is_shortest(name: str, body: list[list[str]]) -> bool:
    """Or nearly, among many texts, and without a sentence's end."""
    longer = sum(len(" ".join(row).split()) > len(name.split()) for row in body)
    return len(body) >= MANY_ROWS and longer > 0.8 * len(body) and name[-1:].isalpha()


def _with_cells(names: list[str], body: list[list[str]]) -> list[tuple[str, list[str]]]:
    """Each name, with the filled cells below it."""
    return [(name, [row[i] for row in body if i < len(row) and row[i]]) for i, name in enumerate(names)]


def _has_other_kinds(names: list[str], body: list[list[str]]) -> bool:
    """Words above a column of numbers or times, or names that count up, as `Q1,Q2,Q3` do."""
    for name, below in _with_cells(names, body):
        if (
            LETTER.search(name)
            and len(below) > 2
            and all(map(FIGURES.fullmatch, below))
            and not FIGURES.fullmatch(name)
        ):
            return True
    is_id = any(row[0].rstrip("0123456789") == names[0][:-1] for row in body if row)
    return len(names) > 1 and names[0][-1:] == "1" and all(map(_counts_on, names, names[1:])) and not is_id


def usual_width(rows: list[list[str]]) -> tuple[int, float]:
    """The commonest number of cells, and the share of rows that have it."""
    widths = Counter(len(row) for row in rows if any(row))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return width, widths[width] / max(widths.total(), 1)


def header_row(rows: list[list[str]], options: TextOptions) -> int | None:
    """The first row that has a familiar column name, and is not a title."""
    asked = [name for name in (options.id_column, *(options.text_column or ())) if name and not name.isdecimal()]
    familiar = {*ID_NAMES, *TEXT_NAMES, *map(cells.plain, asked)}
    filled = [(number, row) for number, row in enumerate(rows[: cells.TITLE_LINES]) if any(row)]
    for position, (number, row) in enumerate(filled):
        is_under_titles = all(sum(map(bool, above)) == 1 for _, above in filled[:position])
        named = sum(cells.plain(cell) in familiar for cell in row)
        is_short = all(len(cell.split()) <= 3 or cell in asked for cell in row)
        is_document = not asked and any(_counts_on(row[0], below[0]) for _, below in filled[position + 1 :][:1])
        is_named = named > 1 or (is_under_titles and (_are_all_likely(row) or (named and is_short and not is_document)))
        if is_named and (len(row) > 1 or usual_width(rows)[0] == 1):
            return number
    return None


def is_unfamiliar_header(file: InputFile, rows: list[list[str]]) -> bool:
    """A first row of short names is a header if a column of numbers lies under one; else nothing proves it."""
    if rows and _has_made_up_header(rows):
        return True
    if len(rows) < 2 or not any(rows[0]):
        return False
    names, body = rows[0], rows[1:]
    if are_short := _are_like_names(names):
        for name, below in _with_cells(names, body):
            if name and below and all(re.match(cells.NUMBER, cell) for cell in below):
                return True
    are_words = not any(" " in name.strip() for name in names)
    is_unlike = _stands_out(names, body) if len(names) > 1 else _is_shortest(names[0], body)
    if _names_text(names, body) or (are_short and (are_words or is_unlike)) or _has_other_kinds(names, body):
        first = excerpt(", ".join(names))
        raise at(file.name, 1, f"{first} may name the columns or be a document; give --header yes or --header no")
    return False
