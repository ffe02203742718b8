"""Works out what separates the fields of a graph file."""

import csv
import re

from mrlab.errors import excerpt
from mrlab.formats import cells
from mrlab.formats.graph.sample import INTEGER, REMARK, Sample, all_match
from mrlab.formats.streams import suffix

NAMES = {mark: name for name, mark in cells.SEPARATORS.items()}
MOST_NAMES = 1000  # of a line, that are looked at
QUOTED = re.compile(r'"[^"]*"')
ATTRIBUTES = re.compile(r'[\s,;]\{(.*(: |":).*)?\}$')  # as networkx writes them


def main_separator(sample: Sample, lines: list[str]) -> str:
    """The separator after a line's first field."""
    if sample.options.separator:
        return cells.SEPARATORS[sample.options.separator[0]]
    if sample.usual_separator:
        return sample.usual_separator
    linking = [bare for line in lines if re.search(r"[\t ,;:|]", bare := _bare(line, sample.quotes))]
    if _has_colon_after_node(linking):
        return ":"
    for mark in "\t;|,":
        if _is_usual(mark, linking) and not _follows_comma(mark, linking) and not _is_in_spaced_names(mark, linking):
            return " " if mark == "," and _is_space_before_list(linking, lines) else mark
    for mark in " \t,;":
        if any(mark in line for line in linking):
            return mark
    return "," if any(line.endswith(",") for line in lines) else "\t"  # each line is a lone name


def has_spaced_names(sample: Sample) -> bool:
    """By the sources below the two lines that may be a title and a header."""
    lines = list(sample.lines.values())[2:]
    separator = main_separator(sample, lines)
    return any(" " in name for line in lines for name in sample.split(line, separator)[:1])


def _bare(line: str, quotes: bool) -> str:
    """Without the parts in which nothing separates: quoted names, attributes and a remark."""
    line = QUOTED.sub('"', line) if quotes else line
    return REMARK.sub("", ATTRIBUTES.sub("", line).rstrip("\t "))


def _has_colon_after_node(lines: list[str]) -> bool:
    """`1: 2 3`, but not `user:1 42`, where it is part of a name."""
    if not lines or not all(re.fullmatch(r"[^\t,;:]+:(?!/)[^:]*", line) for line in lines):
        return False
    nodes = [line.partition(":")[0] for line in lines]
    return all(re.search(r":(\s|$)", line) for line in lines) or len(set(nodes)) * 2 > len(nodes)


def _is_usual(mark: str, lines: list[str]) -> bool:
    """Half of the lines have it, or some do and the others have no separator at all."""
    lacking = [line for line in lines if mark not in line]
    spaced_names = re.compile(r"\w \w.*\t" if mark == "\t" else rf"\w \w[^{mark}]*[{mark}].*\w \w")
    rivals = "[\t,;]" if sum(bool(spaced_names.search(line[:200])) for line in lines) > 1 else "[\t ,;]"
    names = {name.strip() for line in lines if mark in line for name in line.split(mark, MOST_NAMES)}
    has_rival = any(re.search(rivals, line) and line not in names for line in lacking)
    return len(lacking) < len(lines) and (len(lacking) * 2 <= len(lines) or not has_rival)


def _follows_comma(mark: str, lines: list[str]) -> bool:
    """In `1,2;3` and `1,a|b` the comma comes first; in `Paris, TX;Rome` and in any line with a tab it is in a name."""
    return mark in ";|" and all(re.match(rf"[^{mark}]*,(?! )", line) for line in lines if mark in line)


def _is_in_spaced_names(mark: str, lines: list[str]) -> bool:
    """`Rome Oslo` beside `Paris,_Texas Rome` shows that spaces separate, unless it is a name elsewhere."""
    if mark == "\t" or any(len(line.split()) != 2 or f'{mark}"' in line for line in lines):
        return False
    names = {name for line in lines if mark in line for name in line.split(mark)}
    return any(mark not in line and line not in names for line in lines)


def _is_space_before_list(linking: list[str], lines: list[str]) -> bool:
    """`1 2,3` and `ann bo,cy`, but not `New York,Boston`."""
    matches = [match for line in linking if (match := re.fullmatch(r"([^\s,]+) +([^\s,]+(?:, ?[^\s,]+)*),?.*", line))]
    if len(matches) < len(linking):
        return False
    firsts = {match[1] for match in matches}
    seconds = [match[2].partition(",")[0] for match in matches]
    nodes = {*firsts, *lines, *(name.strip() for match in matches for name in match[2].split(",")[1:])}
    return all_match(INTEGER, [*firsts, *seconds]) or sum(name in nodes for name in seconds) * 2 >= len(seconds)


def refuse_space_before_list(sample: Sample, lines: list[str]) -> None:
    """For a file whose first fields, and no others, all have two words."""
    linking = [line for line in lines if "," in line or " " in line]
    is_said = sample.options.separator or suffix(sample.file) == ".csv"
    if not is_said and len(linking) > 1 and all_match(re.compile(r'[^\s,"]+ [^\s,]+(,[^\s,]+)*'), linking):
        problem = f"{excerpt(linking[0].partition(',')[0])} may be one name or two"
        raise sample.ambiguous(linking[0], f"{problem}; give --separator comma, or --separator space --separator comma")


def has_sound_quotes(lines: list[str], separator: str) -> bool:
    try:
        for line in lines:
            next(cells.read_cells([line], separator, True))
    except csv.Error:
        return False
    return True
