"""What tasks boil their share of the pairs down to, for results that need less than all of them."""

import heapq
from collections.abc import Callable, Iterable
from functools import reduce
from operator import or_
from typing import Any

from mrlab.dataset.operations import Pair
from mrlab.errors import MrlabError


def counted(pairs: Iterable[Pair]) -> list[Pair]:
    return [(None, sum(1 for _ in pairs))]


def type_pairs(pairs: Iterable[Pair]) -> set[Pair]:
    return {(type(key), type(value)) for key, value in pairs}


def common_type(types: Iterable[Any]) -> Any:
    """One type, or a union such as `int | str`; `object` if there is none to name."""
    distinct = sorted(set(types), key=str)
    return object if object in distinct or not distinct else reduce(or_, distinct)


def column_types(pairs_of_types: Iterable[Pair]) -> tuple[Any, Any]:
    pairs = list(pairs_of_types)
    return common_type(key for key, _ in pairs), common_type(value for _, value in pairs)


def best(count: int, scored: Iterable[tuple[Pair, Any]]) -> list[tuple[Pair, Any]]:
    """The highest scores, ties by ascending key. NaN comes last."""
    try:
        return heapq.nlargest(count, scored, key=_rank)
    except (TypeError, ValueError) as error:
        raise MrlabError(f"top cannot compare the values ({error}); filter them, or pass `by`") from None


def _rank(item: tuple[Pair, Any]) -> tuple[Any, ...]:
    (key, _), score = item
    return (True, score, _Earlier(key)) if score == score else (False, _Earlier(key))


def scored_by(score: Callable[[Any, Any], Any] | None) -> Callable[[Any, Any], Pair]:
    def with_score(key: Any, value: Any) -> Pair:
        return (key, value), score(key, value) if score else value

    with_score.__name__ = getattr(score, "__name__", "value")
    return with_score


class _Earlier:
    """Ranks a smaller key higher."""

    __slots__ = ("key",)

    def __init__(self, key: Any) -> None:
        self.key = key

    def __eq__(self, other: Any) -> bool:
        return not (self < other or other < self)

    def __lt__(self, other: "_Earlier") -> bool:
        try:
            return bool(other.key < self.key)
        except TypeError:
            return type(other.key).__name__ < type(self.key).__name__
