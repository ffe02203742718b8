"""Weighs a graph file's first line against the lines below it: is it a link, or a heading that no name gives away?"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from mrlab.formats import cells
from mrlab.formats.graph import columns
from mrlab.formats.graph.sample import DATE, INTEGER, MANY_LINES, NUMBER, Sample, all_match, tokens
from mrlab.formats.graph.separators import main_separator
from mrlab.formats.streams import suffix
from mrlab.formats.workbooks import WORKBOOKS

WORDS = re.compile(r"[^\W\d]+(?:[ .-][^\W\d]+)*[12]?")
TWINS = re.compile(r"(.+)1\n\1[2]|(.+[_.])a\n\2b|(.+[_.])x\n\3y", re.IGNORECASE)
TRAITS = [re.compile(trait) for trait in ("^.$", "[0-9]", "^[A-Z]", "[a-z]", r"\W", " [a-z]")]
PUNCTUATION = re.compile(r"\w[.:,] ")
LETTERS = (["u", "v"], ["i", "j"], ["x", "y"])  # as textbooks call the ends of a link; toys use the later ones as nodes
MOST_WORDS = 20  # each is sought in the whole head
MANY_LINKS = 50  # among fewer, a single link such as `a b` that touches no other is no surprise


class FirstLine:
    def __init__(self, sample: Sample, number: int) -> None:
        self.sample, self.number, self.body = sample, number, sample.below(number)
        self.separator = main_separator(sample, self.body)
        self.line = sample.lines[number]
        self.names = sample.split(self.line, self.separator)
        self.words = tokens(self.line)[:MOST_WORDS]
        self.rows = [sample.split(line, self.separator) for line in self.body]
        self.is_even = len({len(row) for row in self.rows}) == 1
        self.is_table = self.separator in ",;" or suffix(sample.file) in (*cells.SPREADSHEETS, *WORKBOOKS)
        self.is_long = len(self.rows) >= MANY_LINES

    @cached_property
    def loose_words(self) -> list[str]:
        """Those that no other line has."""
        return [word for word in self.words if not self.sample.recurs(word, self.number)]

    @cached_property
    def recurs(self) -> bool:
        return any(self.sample.recurs(name, self.number) for name in self.names[:MOST_WORDS])

    def has_only_words(self) -> bool:
        return len(set(self.names)) > 1 and all_match(WORDS, self.names)

    def has_names_of_columns(self) -> bool:
        is_familiar = columns.is_one_familiar(self.names) and min(map(len, self.words)) > 1  # unlike `start a`
        are_letters = self.names[:2] in LETTERS[: None if self.is_long else 1]
        return is_familiar or are_letters or (_are_twins(self.names) and not self._has_other_twins())

    def is_title(self) -> bool:
        """Whether it is a phrase that says so, or that stands above even rows in which no name is one."""
        if not self._is_lone_phrase() or self._has_nodes_among_words():
            return False
        if not columns.PLAIN_TITLE_WORDS.isdisjoint(map(str.lower, self.words)):
            return not self.sample.has_spaced_names
        return self.is_even and not any(" " in name for row in self.rows for name in row)

    def may_be_title(self) -> bool:
        is_long = self.separator == " " and len(self.names) > 2 and not self._fits()
        return len(self.names) == 1 or self._reads_like_title() or is_long

    def is_header(self) -> bool:
        """Whether it has a word above a column of numbers or dates, or names that a program made up."""
        if not self._fits() or all_match(INTEGER, self.names) or self.recurs:
            return False
        if len(self.names) > 1 and cells.are_made_up(self.names) and not self._has_other_twins():
            return True
        return any(
            all_match(kind, below) and not (kind.fullmatch(name) or all_match(kind, tokens(name) or [name]))
            for name, *below in zip(self.names, *self.rows, strict=True)
            for kind in (NUMBER, DATE)
        )

    def is_in_doubt(self) -> bool:
        """For a line with words in it."""
        is_hub = len(self.names) > MOST_WORDS and not self._fits()
        if is_hub or all_match(INTEGER, self.names):
            return False
        has_others = any(len(row) == 1 and " " in row[0] for row in self.rows)
        if (self._is_lone_phrase() and not has_others) or self._reads_like_title():
            return True
        if self.recurs:  # a graph of words may well have the node `source`
            is_familiar = columns.are_familiar(self.names if self.is_even else self.names[:2])
            return self.is_long and is_familiar and not self._has_series()
        if self.separator != " " and self.loose_words != self.words:  # a list, whose own separator is not known yet
            return False
        is_odd_row = self.is_even and not self._fits() and (" " in self.line or self._may_have_weights())
        if len(self.rows) > 2 and (is_odd_row or (len(set(self.words)) > 1 and self._differs_in_kind())):
            return True
        if self._fits() and self.is_table and _lone_share([row[:2] for row in self.rows]) < 0.1:
            return True
        return self.has_only_words() and (self.has_names_of_columns() or self._is_only_lone_link())

    def _may_have_weights(self) -> bool:
        return self.is_table and len(self.rows[0]) > 2 and (len(self.names) == 1 or self.has_only_words())

    def _fits(self) -> bool:
        return self.is_even and len(self.names) == len(self.rows[0])

    def _is_lone_phrase(self) -> bool:
        """Whether it would be a node with spaces in its name, and without any link."""
        is_phrase = len(self.names) == 1 and " " in self.line
        return is_phrase and any(len(row) > 1 for row in self.rows) and not self.recurs

    def _has_nodes_among_words(self) -> bool:
        return len(self.loose_words) * 2 <= len(self.words)

    def _reads_like_title(self) -> bool:
        """By a telling word, or punctuation that the lines below lack."""
        is_punctuated = PUNCTUATION.search(self.line) and not any(map(PUNCTUATION.search, self.body))
        is_text = self.separator == " " or len(self.names) == 1
        has_word = is_text and any(word.lower() in columns.TITLE_WORDS for word in self.loose_words)
        is_prose = is_punctuated and (is_text or ", " in self.line) and len(self.words) > 2 and len(self.body) > 2
        return bool(has_word or is_prose) and not self._has_nodes_among_words()

    def _has_series(self) -> bool:
        return self.sample.has_series(self.names, self.number)

    def _is_only_lone_link(self) -> bool:
        if cells.is_part(self.sample.file):  # among many parts, one would start with a lone link
            return False
        lines = self.sample.run_below(self.number)
        rows = [[name for name in tokens(line) if not NUMBER.fullmatch(name)] for line in lines]
        many = MANY_LINES if min(map(len, self.words)) > 2 else MANY_LINKS
        return sum(len(row[1:]) for row in rows) >= many and _lone_share(rows) < 1 / MANY_LINKS

    def _has_other_twins(self) -> bool:
        return self._has_series() or sum(map(_are_twins, self.rows)) * 2 >= len(self.rows)

    def _differs_in_kind(self) -> bool:
        """Whether all nodes have a trait that its names lack, or the other way round. The next line may be a header."""
        nodes = [node for row in self.rows[1:] for node in row[:2] if node]
        enough = any if all_match(WORDS, self.names) else all
        kinds = ((trait, {bool(trait.search(node)) for node in nodes}) for trait in TRAITS)
        return any(enough(bool(trait.search(name)) not in usual for name in self.names[:2]) for trait, usual in kinds)


def _are_twins(names: Sequence[str]) -> bool:
    """Such as `protein1 protein2`, or `gene_a gene_b`."""
    return bool(TWINS.fullmatch("\n".join(names[:2])))


def _lone_share(rows: list[list[str]]) -> float:
    """The share of rows that have no name in common with another."""
    met = Counter(name for row in rows for name in row)
    return sum(all(met[name] == 1 for name in row) for row in rows) / len(rows)
