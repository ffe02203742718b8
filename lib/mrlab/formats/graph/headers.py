"""Finds the title and the header of a graph file, and the columns that hold its links."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from mrlab.errors import at, excerpt
from mrlab.formats import cells
from mrlab.formats.graph.sample import INTEGER, NUMBER, Sample, all_match, tokens
from mrlab.formats.graph.separators import main_separator
from mrlab.formats.storage import InputFile
from mrlab.formats.streams import suffix
from mrlab.formats.workbooks import WORKBOOKS
from mrlab.options import GraphOptions

THING = "(?:node|vertex|user|person|page|url|name|member|actor|character|paper|id)"
SOURCE = re.compile(f"(?:source|src|from|start|origin|parent|follower|sender|citing){THING}*")
TARGET = re.compile(f"(?:target|tgt|dst|dest|destination|to|end|child|followe[ed]|receiver|recipient|cited){THING}*")
OWNER = re.compile(f"{THING}+")
LINKED = re.compile(f"(?:friend|neighbou?r|link|outlink|contact|connection|recommended|knows|follows|linksto){THING}*")
LISTS = re.compile("(?:friend|neighbou?r|link|outlink|contact|connection|target)(?:s|ids|s?list)|adjacency(?:list)?")
NUMBERED = re.compile(f"({THING}+|friend)(?:[12ab]|one|two)(?:id)?")
WEIGHT = re.compile("weight|weights|w|value|count|strength")
UNNAMED = re.compile("|unnamed0|index")  # pandas' index


class Top(NamedTuple):
    """What stands above the links."""

    skip: int  # lines
    header: str | None = None
    is_familiar: bool = False  # then a later line that equals it is no link, but the header again


def _is_familiar(names: list[str]) -> bool:
    def count(*patterns: re.Pattern[str]) -> int:
        return sum(any(pattern.fullmatch(cells.plain(name)) for pattern in patterns) for name in names)

    return count(NUMBERED) > 1 or bool(count(SOURCE, OWNER) and count(TARGET, LINKED, LISTS, NUMBERED))


def find_top(sample: Sample) -> Top:
    options = sample.options
    top = list(sample.lines.items())[: cells.TITLE_LINES]
    if options.header is False or not top:
        return Top(0)
    asked = [name for name in (options.source_column, options.target_column) if name and not name.isdecimal()]
    for number, line in top:
        names = sample.split(line, separator := main_separator(sample, [line]))
        is_asked = asked and all(cells.plain(name) in map(cells.plain, names) for name in asked)
        if is_asked or (_is_familiar(names) and not _is_link(sample, number, names)):
            above = ((n, sample.split(text, separator)) for n, text in top if n < number)
            if not any(len(row) == len(names) and _is_link(sample, n, row) for n, row in above):
                return Top(number, line, is_familiar=True)
    if options.header:
        (number, line), body = top[0], sample.below(top[0][0])
        separator = main_separator(sample, body)
        is_title = all(len(sample.split(other, separator)) < len(sample.split(line, separator)) for other in body)
        return Top(number, None if is_title else line)
    return _above_numbers(sample, top) or _odd_first_line(sample, *top[0])


def _is_link(sample: Sample, number: int, names: list[str]) -> bool:
    """Toy graphs have nodes called `start`, or `node1` and `node2`."""
    stems = {name[:-1] for name in names if NUMBERED.fullmatch(cells.plain(name))}
    others = (token for other, line in sample.lines.items() if line != sample.lines[number] for token in tokens(line))
    is_in_series = stems and any(token[:-1] in stems or token.rstrip("0123456789") in stems for token in others)
    earlier = (tokens(line) for other, line in sample.lines.items() if other < number)
    is_met = any(len(row) == len(names) and not set(row).isdisjoint(names) for row in earlier)
    return bool(is_in_series) or is_met or any(sample.recurs(name, number) for name in names[:2])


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


def _odd_first_line(sample: Sample, number: int, line: str) -> Top:
    """A first line that shares no name with the others may be a title or a header that nothing proves."""
    body = sample.below(number)
    separator = main_separator(sample, body)
    first, rows = sample.split(line, separator), [sample.split(other, separator) for other in body]
    if len(rows) < 2 or len({len(row) for row in rows}) > 1:
        return Top(0)
    if first == list(map(str, range(len(rows[0])))) and not any(NUMBER.fullmatch(row[0]) for row in rows if row):
        return Top(number)  # pandas numbers the columns that have no names
    if all_match(INTEGER, first):
        is_odd = sample.head.is_whole and _counts_the_graph(sample, number, first, separator)
    elif any(sample.recurs(name, number) for name in first):
        is_odd = False
    elif len(first) != len(rows[0]):
        if len(first) == 1 and " " in line and not any(" " in name for row in rows for name in row):
            return Top(number)
        is_odd = " " in line and len(rows) > 2
    elif any(
        not NUMBER.fullmatch(name) and all_match(NUMBER, below) for name, *below in zip(first, *rows, strict=True)
    ):
        return Top(number, line)
    else:
        met = Counter(name for row in rows for name in row[:2])
        is_table = separator in ",;" or suffix(sample.file) in (*cells.SPREADSHEETS, *WORKBOOKS)
        is_odd = is_table and sum(any(met[name] > 1 for name in row[:2]) for row in rows) > len(rows) * 0.9
    if is_odd:
        problem = f"{excerpt(line)} may be a heading or a part of the graph; give --header yes or --header no"
        raise at(sample.file.name, number, problem)
    return Top(0)


def _counts_the_graph(sample: Sample, number: int, first: list[str], separator: str) -> bool:
    """Exercises often start with the numbers of nodes and of edges."""
    lines = sample.all_below(number)
    if len(first) != 2 or first[1] != str(len(lines)) or len(lines) < 3:
        return False
    return first[0] == str(len({name for line in lines for name in sample.split(line, separator)[:2]}))


def link_columns(file: InputFile, names: Sequence[str], options: GraphOptions) -> tuple[int, int]:
    """The source and the target column, as asked or where the names make the choice plain."""

    def matching(*patterns: re.Pattern[str]) -> list[int]:
        return [i for i, name in enumerate(names) if any(p.fullmatch(cells.plain(name)) for p in patterns)]

    def asked(name: str | None) -> list[int]:
        return [cells.column_number(file, names, name)] if name else []

    others = [i for i in range(len(names)) if len(names) == 2 or i not in matching(WEIGHT, UNNAMED)]
    pair = matching(NUMBERED) or (others[:2] if [names[i] for i in others[:2]] == ["a", "b"] else others)
    pair = pair if len(pair) == 2 else []
    targets = asked(options.target_column) or matching(TARGET) or matching(LINKED, LISTS)
    sources = asked(options.source_column) or matching(SOURCE) or (targets and matching(OWNER))
    sources = sources or [i for i in pair if i not in targets][:1]
    targets = [i for i in targets if i not in sources] or [i for i in pair if i not in sources]
    if len(sources) != 1 or len(targets) != 1:
        known = ", ".join(repr(name) if name else str(number) for number, name in enumerate(names, 1))
        raise at(file.name, None, f"which of {known} are a link's ends? Give --source-column and --target-column")
    return sources[0], targets[0]


def weight_column(file: InputFile, names: Sequence[str], ends: tuple[int, int], asked: str | None) -> int:
    if asked:
        return cells.column_number(file, names, asked)
    others = [
        i
        for i, name in enumerate(names)
        if i not in ends and (i > min(ends) or not UNNAMED.fullmatch(cells.plain(name)))
    ]
    named = [i for i in others if cells.plain(names[i]) == "weight"]
    if len(named or others) > 1 and any(names):
        raise at(file.name, None, "no column is named weight; give --weight-column")
    if not others:
        raise at(file.name, None, "there is no column of weights; add one, or leave out --weighted")
    return (named or others)[0]
