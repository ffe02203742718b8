"""Finds the title and the header of a graph file."""

import re
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from mrlab.errors import MrlabError, at, excerpt
from mrlab.formats import cells
from mrlab.formats.graph import columns, first_numbers
from mrlab.formats.graph.first_line import MOST_WORDS, FirstLine
from mrlab.formats.graph.sample import INTEGER, NUMBER, Sample, all_match, tokens
from mrlab.formats.graph.separators import has_spaced_names, main_separator

RULE = re.compile(r"[\s|+:,;]*[-=][-=\s|+:,;]*")  # as Markdown, database shells and people draw it
SPACED_INDEX = re.compile(r"(\s*\n)? +\S.*\n\s*0 ")  # the space is pandas' empty cell above its index


class Top(NamedTuple):
    """What stands above the links."""

    skip: int  # lines
    header: str | None = None
    is_familiar: bool = False  # then a later line that equals it is no link, but the header again


def find_top(sample: Sample) -> Top:
    sample.has_spaced_names = has_spaced_names(sample)
    top = _heading(sample)
    below = next((number for number in sample.lines if number > top.skip), None)
    return top._replace(skip=below) if top.skip and below and RULE.fullmatch(sample.lines[below]) else top


def _heading(sample: Sample) -> Top:
    options = sample.options
    top = list(sample.lines.items())[: cells.TITLE_LINES]
    if options.header is False or not top:
        return Top(0)
    asked = [name for name in (options.source_column, options.target_column) if name and not name.isdecimal()]
    for number, line in top:
        names = names_in(sample, line, separator := main_separator(sample, [line]))
        is_asked = asked and all(cells.plain(name) in map(cells.plain, names) for name in asked)
        is_header = is_asked or (columns.are_familiar(names) and not _is_link(sample, number, names))
        if is_header and not _has_links_above(sample, number, separator):
            return Top(number, line, is_familiar=True)
    number, line = top[0]
    if options.header:
        return _as_told(sample, number, line)
    return _above_index(sample, number, line) or _above_numbers(sample, top) or _first_line(sample, number)


def _as_told(sample: Sample, number: int, line: str) -> Top:
    """`--header yes` speaks of the first line, or of the one in doubt below a plain title."""
    if not sample.below(number):
        return Top(number)
    first = FirstLine(sample, number)
    is_wider = all(len(row) < len(first.names) for row in first.rows)
    if not first.may_be_title():
        return Top(number, None if is_wider else line)
    return _below_title(sample, number, is_plain=first.is_title()) or Top(number)


def names_in(sample: Sample, header: str, separator: str) -> list[str]:
    names = sample.split(header, separator)
    return columns.with_phrases(names) if separator == " " and '"' not in header else names


def _has_links_above(sample: Sample, header: int, separator: str) -> bool:
    """Whether a line above what looks like a header is no title."""
    width, body = len(sample.split(sample.lines[header], separator)), sample.below(header)
    has_numbers_only = body and all(all_match(NUMBER, tokens(line)[:2]) for line in body)
    for number, line in takewhile(lambda item: item[0] < header, sample.lines.items()):
        names = sample.split(line, separator)[:MOST_WORDS]
        if len(names) < 2 or (has_numbers_only and not all_match(NUMBER, names[:2])) or columns.are_title(names):
            continue
        has_nodes = sum(sample.recurs(name, number) for name in names) * 2 > len(names)
        if has_nodes or (len(names) == width and _is_link(sample, number, names)):
            return True
    return False


def _is_link(sample: Sample, number: int, names: list[str]) -> bool:
    """Toy graphs have nodes called `start`, `node1` and `node2`, or `a_start` and `a_end`."""
    if columns.ends_of_one_kind(names) and any(
        columns.ends_of_one_kind(tokens(line)) for line in sample.below(number)[:1]
    ):
        return True
    numbered = [name for name in names if columns.NUMBERED.fullmatch(cells.plain(name))]
    separator = main_separator(sample, [sample.lines[number]])
    earlier = (sample.split(line, separator) for other, line in sample.lines.items() if other < number)
    is_met = any(not (set(row).isdisjoint(names) or (separator == " " and columns.are_title(row))) for row in earlier)
    is_table = all(len(sample.split(line, separator)) == len(names) for line in sample.below(number))
    may_be_nodes = names[: 2 if is_table else MOST_WORDS]
    return sample.has_series(numbered, number) or is_met or any(sample.recurs(name, number) for name in may_be_nodes)


def _above_numbers(sample: Sample, top: list[tuple[int, str]]) -> Top | None:
    """Where all nodes are numbers, the lines of words above them are titles or a header."""
    above = list(takewhile(lambda item: not all_match(NUMBER, tokens(item[1])[:2]) or item[1][0] == "%", top))
    body = sample.below(above[-1][0]) if above else []
    if not body or not all(all_match(NUMBER, tokens(line)[:2]) for line in body):
        return None
    separator = main_separator(sample, body)
    width = max(len(sample.split(line, separator)) for line in body)
    rows = [(number, sample.split(line, separator)) for number, line in above if line[0] != "%"]
    alike = [(number, row) for number, row in rows if len(row) == width or (len(row) == 2 and separator != " ")]
    words = [token for _, line in above for token in tokens(line) if not NUMBER.fullmatch(token) and token != "%"]
    is_link = len(words) == 1 and any(sample.recurs(token, n) for n, line in above for token in tokens(line))
    if is_link or any(sample.recurs(name, number) for number, row in alike[:-1] for name in row):
        return None
    number, line = above[-1]
    is_header = alike and alike[-1][0] == number and not any(map(NUMBER.fullmatch, alike[-1][1]))
    return Top(number, line if is_header else None)


def _first_line(sample: Sample, number: int) -> Top:
    """A first line that is no familiar header, by what the lines below it show."""
    if len(sample.below(number)) < 2:
        return Top(0)
    first = FirstLine(sample, number)
    if first_numbers.are_above_words(first):
        return Top(number)
    if first.is_title():
        return _below_title(sample, number, is_plain=True) or Top(number)
    if first.is_header():
        return Top(number, first.line)
    if first.is_in_doubt() or first_numbers.are_in_doubt(first):
        raise _doubt(first, "give --header yes or --header no")
    return Top(0)


def _below_title(sample: Sample, title: int, is_plain: bool) -> Top | None:
    """The header that may follow one. `--header yes` speaks of it only where the title needed no such help."""
    number = next(number for number in sample.lines if number > title)
    if len(sample.below(number)) < 2:
        return None
    second = FirstLine(sample, number)
    if second.is_header() or first_numbers.are_above_words(second):
        return Top(number, second.line)
    if not (second.has_only_words() and second.is_in_doubt()):
        return None
    remedy = "put # before each line above the links, and give --header no"
    if not (is_plain and second.has_names_of_columns()):
        raise _doubt(second, remedy)
    if not sample.options.header:
        raise _doubt(second, f"give --header yes, or {remedy}")
    return Top(number, second.line)


def _doubt(first: FirstLine, remedy: str) -> MrlabError:
    problem = f"{excerpt(first.line)} may be a heading or a part of the graph"
    return at(first.sample.file.name, first.number, f"{problem}; {remedy}")


def _above_index(sample: Sample, number: int, line: str) -> Top | None:
    """A header that pandas or R wrote above numbered rows."""
    body = sample.below(number)
    separator = main_separator(sample, body)
    names = sample.split(line, separator)
    named = list(dropwhile(cells.is_index, names))
    if named != names:
        has_index = all_match(INTEGER, ("".join(sample.split(other, separator)[:1]) for other in body))
        return Top(number, line) if has_index and len(named) > 1 and cells.are_positions(named) else None
    return Top(number, line) if has_row_names(sample, number, separator) else None


def has_row_names(sample: Sample, number: int, separator: str) -> bool:
    """Whether R or pandas plainly wrote a header without a cell for the number that starts each row."""
    header, body = sample.lines[number], sample.below(number)
    names = sample.split(header, separator)
    if len(names) < 2 or len(body) < 2 or sample.options.format == "adjacency" or columns.end_in_lists(names):
        return False
    rows = [sample.split(line, separator) for line in body]
    if any(len(row) != len(names) + 1 or not row[0].isdecimal() for row in rows):
        return False
    if cells.are_made_up(names) and not cells.are_positions(names):
        return True
    is_by_r = all(line.startswith('"') for line in (header, *body)) and not any(map(NUMBER.fullmatch, names))
    is_by_r = is_by_r and any(row[1] != following[0] for row, following in pairwise(rows))  # unlike a path
    labels = (label for line in sample.run_below(number) for label in sample.split(line, separator)[:1])
    return bool(is_by_r or SPACED_INDEX.match(sample.head.text)) and cells.count_up(list(labels))
