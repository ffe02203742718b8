"""A first line of whole numbers may be no link: it may count the graph, or be pandas' names for its columns."""

from collections import Counter

from mrlab.formats import cells
from mrlab.formats.graph.first_line import MANY_LINKS, FirstLine
from mrlab.formats.graph.sample import INTEGER, MANY_LINES, NUMBER, all_match, tokens


def are_above_words(first: FirstLine) -> bool:
    return _are_positions(first) and not any(NUMBER.fullmatch(row[0]) for row in first.rows if row)


def are_in_doubt(first: FirstLine) -> bool:
    """Many a graph truly starts with `0,1`, so it takes a sign that this one does not."""
    if not all_match(INTEGER, first.names):
        return False
    signs = (_is_only_repeat, _has_odd_weight, _is_shuffled, _starts_far_above, _counts_from_one)
    may_be_by_pandas = _are_positions(first) and (first.is_table or first.is_long)
    return _count_the_graph(first) or (may_be_by_pandas and any(sign(first) for sign in signs))


def _count_the_graph(first: FirstLine) -> bool:
    """Exercises often start with the numbers of nodes and of edges, or with one of them."""
    sample, names = first.sample, first.names
    is_lone = len(names) == 1 and len(first.rows[0]) == 2 and not first.recurs
    if not (first.is_even and sample.head.is_whole and (len(names) == 2 or is_lone)):
        return False
    lines = sample.all_below(first.number)
    if len(lines) < 3 or not (is_lone or names[1] == str(len(lines))):
        return False
    nodes = {name for line in lines for name in sample.split(line, first.separator)[:2]}
    return names[0] == str(len(nodes)) or names == [str(len(lines))]


def _are_positions(first: FirstLine) -> bool:
    """Whether it is `0,1`, above rows that pandas could have written."""
    if not (cells.are_positions(first.names) and 1 < len(first.names) == max(map(len, first.rows))):
        return False
    return first.is_even or all(line.count(first.separator) >= len(first.names) - 1 for line in first.body)


def _is_only_repeat(first: FirstLine) -> bool:
    keys = [tuple(row[: 2 if first.is_even else 1]) for row in first.rows]
    return len(set(keys)) == len(keys) and not {("0", "1"), ("0",)}.isdisjoint(keys)


def _has_odd_weight(first: FirstLine) -> bool:
    return first.is_even and any(not any(map(INTEGER.fullmatch, column)) for column in zip(*first.rows, strict=True))


def _is_shuffled(first: FirstLine) -> bool:
    """Links in no order would hardly start with the two lowest of many numbers."""
    links = [row[:2] for row in first.rows if len(row) > 1]
    if len(nodes := {node for link in links for node in link}) < 2 * MANY_LINES or not all_match(INTEGER, nodes):
        return False
    sources, targets = ([float(link[end]) for link in links] for end in (0, 1))
    return min(sources[0], targets[0]) > 2 and sources != sorted(sources) and targets != sorted(targets)


def _starts_far_above(first: FirstLine) -> bool:
    """A graph that has the nodes 0 and 1 would have other low numbers too."""
    return all(node.isdecimal() and len(node) > 1 for node in _degrees(first))


def _counts_from_one(first: FirstLine) -> bool:
    """Whether 0 would be a leaf in a graph that has hardly any, and not the start of a path."""
    is_path = [row[:2] for row in first.rows[:2]] == [["1", "2"], ["2", "3"]]
    if is_path or len(first.rows) < (MANY_LINES if first.is_table else MANY_LINKS):
        return False
    degrees = _degrees(first)
    has_few_leaves = list(degrees.values()).count(1) <= len(degrees) / 10
    return has_few_leaves and "1" in degrees and not first.sample.recurs("0", first.number)


def _degrees(first: FirstLine) -> Counter[str]:
    return Counter(node for line in first.sample.run_below(first.number) for node in tokens(line)[:2])
