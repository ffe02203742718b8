"""Turns an option's value, typed or as text, into its declared type. A ValueError says what is wanted."""

import codecs
import math
import operator
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

Parse = Callable[[Any], Any]
LONGEST_NGRAM = 32
UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12, "ki": 2**10, "mi": 2**20, "gi": 2**30, "ti": 2**40}


def whole(least: int, most: int = 2**62) -> Parse:
    def parse(value: Any) -> int:
        with suppress(ValueError, TypeError):
            number = int(value, 10) if isinstance(value, str) else operator.index(value)
            if least <= number <= most and not isinstance(value, bool):
                return number
        raise ValueError(f"a whole number from {least:,}" + (f" to {most:,}" if most < 2**62 else " up"))

    return parse


def _real(value: Any) -> float:
    with suppress(ValueError, TypeError):
        return math.nan if isinstance(value, bool) else float(value)
    return math.nan


def fraction(value: Any) -> float:
    if not 0 <= _real(value) <= 1:
        raise ValueError("a number from 0 to 1")
    return float(value)


def positive(value: Any) -> float:
    if not 0 < _real(value) < math.inf:
        raise ValueError("a number above 0")
    return float(value)


def count_or_fraction(value: Any) -> int | float:
    """As in scikit-learn, 1 is one document and 1.0 is all of them."""
    for parse in (whole(0), fraction):
        with suppress(ValueError):
            return parse(value)
    raise ValueError("a count of documents, or a fraction from 0.0 to 1.0")


def size(value: Any) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *([kmgt]i?|)b?", str(value).strip().lower())
    if not match or (count := int(float(match[1]) * UNITS[match[2]])) < 1:
        raise ValueError("a size such as 500MB or 2GB")
    return count


def flag(value: Any) -> bool:
    word = str(value).lower()
    if word not in ("true", "yes", "false", "no"):
        raise ValueError("yes or no")
    return word in ("true", "yes")


class Choice:
    def __init__(self, *names: str) -> None:
        self.names = names

    def __call__(self, value: Any) -> str:
        if value not in self.names:
            raise ValueError(f"one of {', '.join(self.names)}")
        return str(value)


def text(value: Any) -> str:
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


class Several:
    """A list. The command takes the option more than once."""

    def __init__(self, each: Parse) -> None:
        self.each = each

    def __call__(self, value: Any) -> tuple[Any, ...]:
        return tuple(map(self.each, [value] if isinstance(value, str | int) else value))


def names_or_file(value: Any) -> str | tuple[str, ...]:
    """Text stays text, to be read later as a list with commas or as a file's name."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return text(value)
    return tuple(map(str, value))


def weights_or_file(value: Any) -> str | tuple[str, ...] | dict[str, float]:
    if not hasattr(value, "items"):
        return names_or_file(value)
    weights = {str(name): _real(weight) for name, weight in value.items()}
    if not all(0 <= weight < math.inf for weight in weights.values()):
        raise ValueError("weights that are finite and not negative")
    return weights


def settings(value: Any) -> dict[str, str]:
    if isinstance(value, Mapping):
        return {str(key): str(item).lower() if isinstance(item, bool) else str(item) for key, item in value.items()}
    pairs = [item.split("=", 1) for item in Several(str)(value)]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError("KEY=VALUE")
    return dict(pairs)


def span(value: Any) -> tuple[int, int]:
    ends = value if isinstance(value, list | tuple) else str(value).split("-")
    with suppress(ValueError):
        numbers = [whole(1, LONGEST_NGRAM)(end) for end in ends]
        if len(numbers) in (1, 2) and numbers[0] <= numbers[-1]:
            return numbers[0], numbers[-1]
    raise ValueError(f"N or MIN-MAX, from 1 to {LONGEST_NGRAM}")


def encoding(value: Any) -> str:
    try:
        "".encode(value)
    except (LookupError, TypeError):
        raise ValueError("the name of a text encoding, such as utf-8 or cp1252") from None
    return codecs.lookup(value).name
