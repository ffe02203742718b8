"""Tells edge lists from adjacency lists, by what a graph file's lines prove."""

import re
from collections.abc import Sequence
from itertools import pairwise

from mrlab.formats import cells
from mrlab.formats.graph import columns
from mrlab.formats.graph.sample import DATE, INTEGER, MANY_LINES, NUMBER, Sample, all_match
from mrlab.formats.graph.separators import ATTRIBUTES

DECIMAL = re.compile(r"[+-]?([0-9]*[.,][0-9]+|[0-9]+(\.[0-9]*)?[eE][+-][0-9]+)")


def are_ranks(lines: list[str]) -> bool:
    """`node rank targets`, and not edges between nodes that are named by fractions."""
    ranked = re.compile(r"[^\t]+\t(0\.[0-9]+|1\.0|[0-9.]+e-[0-9]+)(\t[^\t]*)?")
    return all_match(ranked, lines) and not all_match(DECIMAL, (line.partition("\t")[0] for line in lines))


class Rows:
    """The fields of the sample's lines below the first `skip`, without the mark that ends a list."""

    def __init__(
        self, sample: Sample, skip: int, rows: list[list[str]], marks: str, names: Sequence[str], list_end: str | None
    ) -> None:
        self.sample, self.skip, self.rows, self.marks = sample, skip, rows, marks
        self.names, self.list_end = names, list_end
        self.lines = sample.below(skip)
        self.widest = max(map(len, rows))

    def form(self) -> str | None:
        """None where both are fair."""
        options = self.sample.options
        if options.source_column or options.target_column:
            return "edges"
        if self.names and (form := self._form_by_header()):
            return form
        if self.widest <= 2:
            return "pairs"
        if self.are_padded_lists():
            return "adjacency"
        if self._have_other_columns():
            return "edges"
        if self._have_gaps() and not columns.is_weighted(options):
            return None
        is_even = all(len(row) == self.widest for row in self.rows)
        if columns.is_weighted(options) and (is_even or self.widest == 3):
            return "edges"
        is_list = self.marks[0] == ":" or self.marks[1:].strip("\t") or self.list_end
        return "adjacency" if is_list or not is_even or self._hold_only_nodes() or self._differ_further_on() else None

    def are_padded_lists(self) -> bool:
        """pandas fills out short lists with gaps, and then writes 2 as 2.0 in each column that has one."""
        if len({len(row) for row in self.rows}) <= 2 or len({line.count(self.marks[0]) for line in self.lines}) > 1:
            return False
        fields = [field for row in self.rows for field in row if field]
        return all_match(INTEGER, (field.removesuffix(".0") for field in fields)) and not all_match(INTEGER, fields)

    def _form_by_header(self) -> str | None:
        """None where the rows are wider than the header, and it does not say why."""
        names, is_spaced = self.names, self.marks == " \t"
        if columns.are_series(names) or (len(self.marks) > 1 and not is_spaced):
            return "adjacency"
        if self.widest > len(names):
            return "adjacency" if columns.end_in_plural(names) and not self._have_weights_or_dates() else None
        if (
            is_spaced
            and len(names) == 2
            and columns.link_columns(self.sample.file, names, self.sample.options) == (0, 1)
        ):
            return "pairs"
        return "edges"

    def _have_gaps(self) -> bool:
        """Whether all lines have as many cells, with an empty one before a filled one. A list has no such gap."""
        mark = self.marks[0]
        if mark == " " or self.widest < 4 or len({line.count(mark) for line in self.lines}) > 1:
            return False
        rows = [self.sample.split(line, mark) for line in self.lines]
        return any("" in row[2:] for row in rows) and not any("" in row[:2] for row in rows)

    def _have_other_columns(self) -> bool:
        """Whether the fields after the second are plainly no nodes: weights, dates or attributes."""
        rows = self.rows
        nodes, extras = [cell for row in rows for cell in row[:2]], [row[2] for row in rows if len(row) > 2]
        if all(ATTRIBUTES.search(line) for line in self.lines):
            return True
        if self._have_weights_or_dates():
            return True
        if len(extras) < len(rows):
            return False
        if all_match(INTEGER, nodes):
            # Three integers before words may be a time or an id, and two nodes.
            fourths = [row[3] if len(row) > 3 else "" for row in rows]
            has_fourth = any(all_match(kind, fourths) for kind in (DECIMAL, DATE)) and not self._may_have_index()
            return has_fourth or not any(map(INTEGER.fullmatch, extras))
        return all_match(NUMBER, extras) and not any(map(NUMBER.fullmatch, nodes))

    def _have_weights_or_dates(self) -> bool:
        nodes, extras = [cell for row in self.rows for cell in row[:2]], [row[2] for row in self.rows if len(row) > 2]
        return not self.are_padded_lists() and any(
            any(map(kind.fullmatch, extras)) and not any(map(kind.fullmatch, nodes)) for kind in (DECIMAL, DATE)
        )

    def _may_have_index(self) -> bool:
        """Whether the first column counts the rows as pandas does, and not as the sources of a chain or ring do."""
        rows = self.rows[:MANY_LINES]
        is_chain = all(row[1] == following[0] for row, following in pairwise(rows))
        is_toy = len(rows) < MANY_LINES and not {row[0] for row in rows}.isdisjoint(row[1] for row in rows)
        return cells.are_positions([row[0] for row in rows]) and not (is_chain or is_toy)

    def _hold_only_nodes(self) -> bool:
        """Whether the later fields are names that have a line of their own."""
        sources, seconds = ({cell for row in self.rows for cell in row[i : i + 1]} for i in (0, 1))
        is_verb = len(seconds) == 1 and not seconds <= sources  # as in `ann follows bo`
        return not (is_verb or all_match(NUMBER, sources)) and all(sources.issuperset(row[2:]) for row in self.rows)

    def _differ_further_on(self) -> bool:
        others = (self.sample.split(line, self.marks) for line in self.sample.all_below(self.skip))
        return any(len(row) - row.count("") != self.widest for row in others)
