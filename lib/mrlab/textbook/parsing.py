"""What the textbook jobs make of a line."""

from decimal import Decimal
from unicodedata import normalize

import regex

from mrlab.values import whole

INVISIBLE = regex.compile("[\xad\u034f\u180b-\u180d\u180f\u200c\u200d\u2060\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef]")
WORD = regex.compile(r"(?V1)[[\p{L}\p{N}]&&\p{Han}]|[\p{L}\p{N}--\p{Han}][\p{L}\p{N}\p{M}--\p{Han}]*")


def words(text: str) -> list[str]:
    """
    >>> words("Don't ﬁx 東京")
    ['don', 't', 'fix', '東', '京']
    """
    return [normalize("NFKC", normalize("NFKC", word).lower()) for word in WORD.findall(INVISIBLE.sub("", text))]


def document(line: str) -> tuple[str, str]:
    """`id text` or, where an id may hold spaces, `id<TAB>text`."""
    name, _, text = line.strip().partition("\t" if "\t" in line.lstrip() else " ")
    return name, text


def links(line: str) -> list[str]:
    """A node and its targets, from `a b` or `a<TAB>b,c`. A comment gives nothing.

    A line that starts with a tab is split at tabs alone, so that its ids may hold anything else.
    """
    if line.startswith("\t"):
        return [node for node in line.split("\t") if node]
    return [] if line.startswith("#") else line.replace(",", " ").split()


def count(text: str) -> int:
    """An option's value."""
    return whole(1)(text)


def is_integer(name: str) -> bool:
    return bool(regex.fullmatch("[+-]?[0-9]+", name))


def by_value(name: str) -> tuple[Decimal, str]:
    """Orders ids that are all integers. A Decimal, because `int` refuses thousands of digits."""
    return Decimal(name), name
