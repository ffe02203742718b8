"""Some lines from the head of a graph file, on which its layout is decided."""

import csv
import re
from collections.abc import Iterable
from contextlib import suppress

from mrlab.errors import MrlabError, at, excerpt
from mrlab.formats import cells
from mrlab.formats.lines import Head
from mrlab.formats.storage import InputFile
from mrlab.options import GraphOptions

INTEGER = re.compile(r"[+-]?[0-9]+")
NUMBER = re.compile(cells.NUMBER)
DATE = re.compile(r"([0-9]{4}([-/])[0-9]{1,2}\2[0-9]{1,2}|[0-9]{1,2}([-/.])[0-9]{1,2}\3[0-9]{4})([T ][0-9].*)?")
ANY_SEPARATOR = re.compile(r'[\s,;:|"\[\]]+')
REMARK = re.compile(r"\s#(\s.*)?$")
HASHTAG = re.compile(r'\n[ "]*(#[^\s#][^\s#,;"]*)')  # at a line's start
ONLY_NUMBERS = re.compile(r'[-+0-9.\s,;:"]+')
FOOTER = re.compile(r"\([0-9]+ rows?( affected)?\)|[0-9]+ rows? selected\.")  # as database shells print it
LINES, RUN = 150, 5000
MANY_LINES = 10  # fewer were likely typed, and show no pattern that could not be chance


def tokens(line: str) -> list[str]:
    """A line's pieces under every separator at once."""
    return [token for token in ANY_SEPARATOR.split(line) if token]


def all_match(pattern: re.Pattern[str], texts: Iterable[str]) -> bool:
    return all(map(pattern.fullmatch, texts))


def hashtag_doubt(name: str) -> str:
    problem = f"{excerpt(name)} may be a node, so lines that start with # may be links or comments"
    return f"{problem}; give --comments no or --comments yes"


def _refuse_hashtags(file: InputFile, text: str) -> None:
    """Hashtags make good node names, and then a line that starts with one is a link."""
    if tagged := re.search(r'^[ "]*(?:[^\s#"].*|#[^\s#,;"]+"?)[\s,;"](#[^\s#,;"]+)', text, re.MULTILINE):
        raise at(file.name, text.count("\n", 0, tagged.start()) + 1, hashtag_doubt(tagged[1]))


class Sample:
    """`lines` has the first lines, some from further on, and some with each separator, by their number from 1."""

    def __init__(self, file: InputFile, head: Head, options: GraphOptions, usual_separator: str | None) -> None:
        self.file, self.head, self.options, self.usual_separator = file, head, options, usual_separator
        self.has_hashtags = "#" in head.text and bool(HASHTAG.search(f"\n{head.text}"))
        if options.comments is None and self.has_hashtags and not self.has_only_numbers():
            _refuse_hashtags(file, head.text)
        self.comments = options.comments is not False
        self.quotes = options.quotes is not False
        self.has_spaced_names = False  # then a word of a name is no field
        self._all = head.text.split("\n")
        first = next((number for number, line in enumerate(self._all) if self._is_data(line)), 0)
        chosen = {*range(first, first + LINES), *range(first, len(self._all), len(self._all) // LINES + 1)}
        for mark in "\t ,;|.":
            position = head.text.find(mark, sum(map(len, self._all[: first + LINES])) + first + LINES)
            chosen.add(head.text.count("\n", 0, position) if position > 0 else first)
        self.lines = self._numbered(sorted(chosen))

    def has_only_numbers(self) -> bool:
        """In the first lines below one that may be a header, but for those that start with #."""
        lines = [line for line in self.head.text.split("\n", LINES)[:LINES] if line.strip()[:1] not in ("#", "")][1:]
        return bool(lines) and all_match(ONLY_NUMBERS, lines)

    def _is_data(self, line: str) -> bool:
        is_comment = self.comments and line.lstrip(" ").startswith("#")
        return bool(line.strip(' \t,;"')) and not is_comment and not ("row" in line and FOOTER.fullmatch(line))

    def _numbered(self, numbers: Iterable[int]) -> dict[int, str]:
        lines = {n + 1: self._all[n] for n in numbers if n < len(self._all) and self._is_data(self._all[n])}
        return {number: line.strip(" ") for number, line in lines.items()}

    def below(self, number: int) -> list[str]:
        return [line for found, line in self.lines.items() if found > number]

    def all_below(self, number: int) -> list[str]:
        """Not a sample, but all lines of the head."""
        return list(self._numbered(range(number, len(self._all))).values())

    def run_below(self, number: int) -> list[str]:
        """Lines in a row: enough to show a pattern, and few enough to be split quickly."""
        return list(self._numbered(range(number, min(number + RUN, len(self._all)))).values())

    def split(self, line: str, separators: str) -> list[str]:
        """A line's fields, as the reader would find them, without empty ones at the end."""
        if " " in separators and self.comments:
            line = REMARK.sub("", line)
        fields = line.split(separators[0])
        if self.quotes and '"' in line:
            with suppress(csv.Error):
                fields = next(cells.read_cells([line], separators[0], True))
        if len(separators) > 1:
            inner = re.compile(f"[{re.escape(separators[1:])}]")
            fields = [part for field in fields for part in [p for p in inner.split(field) if p.strip()] or [""]]
        fields = [field.strip() for field in fields if field.strip() or separators[0] != " "]
        while fields and not fields[-1]:
            fields.pop()
        return fields

    def recurs(self, name: str, number: int) -> bool:
        """Whether a name on one line is also a field of a later, different one."""
        if not name:
            return False
        space = " *" if self.has_spaced_names else ""
        marks = '\t,;:|"' + " " * (not space)
        pattern = re.compile(rf"(?<![^{marks}\[]){space}{re.escape(name)}{space}(?![^{marks}\]])")
        later = (line for line in self._all[number:] if name in line and line != self._all[number - 1])
        return any(pattern.search(line) and self._is_data(line) for line in later)

    def has_series(self, names: list[str], number: int) -> bool:
        """Whether other lines go on from the names on one, as `node3` does from `node1` and `node2`."""
        stems = {name[:-1] for name in names}
        lines = (line for line in self.lines.values() if line != self.lines[number])
        others = (token for line in lines for token in tokens(line) if token not in names)
        return bool(stems) and any(token[:-1] in stems or token.rstrip("0123456789") in stems for token in others)

    def ambiguous(self, line: str, problem: str) -> MrlabError:
        number = next((number for number, text in self.lines.items() if text == line), None)
        return at(self.file.name, number, problem)
