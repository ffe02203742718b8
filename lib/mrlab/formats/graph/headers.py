"""Finds the title and the header of a graph file."""

import re
from itertools import dropwhile, takewhile
from typing import NamedTuple

from mrlab.errors import at, excerpt
from mrlab.formats import cells
from mrlab.formats.graph import columns
from mrlab.formats.graph.first_line import MOST_WORDS, FirstLine
from mrlab.formats.graph.sample import INTEGER, NUMBER, Sample, all_match, tokens
from mrlab.formats.graph.separators import main_separator

RULE = re.compile(r"[\s|+:,;]*[-=][-=\s|+:,;]*")  # as Markdown, database shells and people draw it
SPACED_INDEX = re.compile(r"(\s*\n)? 0 1( [0-9]+)*\s*\n0 ")  # the space is pandas' empty cell above its index


class Top(NamedTuple):
    """What stands above the links."""

    skip: int  # lines
    header: str | None = None
    is_familiar: bool = False  # then a later line that equals it is no link, but the header again


def find_top(sample: Sample) -> Top:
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
        names = names_in(sample, line, main_separator(sample, [line]))
        is_asked = asked and all(cells.plain(name) in map(cells.plain, names) for name in asked)
        if (is_asked or (columns.are_familiar(names) and not _is_link(sample, number, names))) and not any(
            _is_in_graph(sample, above, names) for above, _ in top if above < number
        ):
            return Top(number, line, is_familiar=True)
    number, line = top[0]
    if not options.header:
        return _above_index(sample, number, line) or _above_numbers(sample, top) or _first_line(sample, number)
    body = sample.below(number)
    names = sample.split(line, separator := main_separator(sample, body))
    is_wider = all(len(sample.split(other, separator)) < len(names) for other in body)
    heading = Top(number, None if is_wider else line)
    is_phrase = " " in line and (len(names) == 1 or (separator == " " and len(names) > 2))
    return (is_phrase and _below_title(sample, number)) or heading


def names_in(sample: Sample, header: str, separator: str) -> list[str]:
    names = sample.split(header, separator)
    return columns.with_phrases(names) if separator == " " and '"' not in header else names


def _is_in_graph(sample: Sample, number: int, header: list[str]) -> bool:
    """Whether a line above what looks like a header is no title."""
    names = tokens(sample.lines[number])[:MOST_WORDS]
    if len(names) == len(header) and _is_link(sample, number, names):
        return True
    return sum(sample.recurs(name, number) for name in set(names) if name not in header) > max(len(names) / 2, 1)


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
    words = [token for _, line in above for token in tokens(line) if not NUMBER.fullmatch(token)]
    is_link = len(words) == 1 and any(sample.recurs(token, n) for n, line in above for token in tokens(line))
    if is_link or any(sample.recurs(name, number) for number, row in alike[:-1] for name in row):
        return None
    number, line = above[-1]
    is_header = alike and alike[-1][0] == number and not any(map(NUMBER.fullmatch, alike[-1][1]))
    return Top(number, line if is_header else None)


def _first_line(sample: Sample, number: int, remedy: str = "give --header yes or --header no") -> Top:
    """A first line that is no familiar header, by what the lines below it show."""
    if len(sample.below(number)) < 2:
        return Top(0)
    first = FirstLine(sample, number)
    if first.has_positions_above_words():
        return Top(number)
    if first.is_title():
        return _below_title(sample, number) or Top(number)
    if first.is_header():
        return Top(number, first.line)
    if first.is_in_doubt():
        raise at(sample.file.name, number, f"{excerpt(first.line)} may be a heading or a part of the graph; {remedy}")
    return Top(0)


def _below_title(sample: Sample, title: int) -> Top | None:
    """The header or the second title that may follow one."""
    number = next((number for number in sample.lines if number > title), title)
    top = _first_line(sample, number, "put # before each line above the links, then give --header no")
    return top if top.skip else None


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
    labels = (label for line in sample.run_below(number) for label in sample.split(line, separator)[:1])
    return bool(is_by_r or SPACED_INDEX.match(sample.head.text)) and cells.count_up(list(labels))
