"""Both sides of the shuffle in this process, where it is cheap to try many keys and a tiny memory."""

import enum
import pickle
import random
import tracemalloc
from collections import Counter, OrderedDict, defaultdict, namedtuple
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import product
from operator import add, iadd
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from mrlab import Dataset, MrlabError
from mrlab.dataset.counting import counted
from mrlab.dataset.keys import Numbering, key_text, unnamed
from mrlab.dataset.operations import FlatMap, Fold, Map, Reduce
from mrlab.dataset.results import best
from mrlab.dataset.shuffle import Gather, Scatter
from mrlab.errors import TaskError

Point = namedtuple("Point", "x y")
Size = enum.IntEnum("Size", "ONE")
Word = enum.StrEnum("Word", "a")
Colour = enum.Enum("Colour", "RED BLUE")


@dataclass(frozen=True)
class Item:
    name: object
    note: str = field(default="", compare=False)


class Caseless(str):
    def __eq__(self, other):
        return isinstance(other, Caseless) and self.lower() == other.lower()

    def __hash__(self):
        return hash(self.lower())


KEYS = [
    *(1, 1.0, True, Decimal("1.00"), Fraction(1), 1 + 0j, np.int8(1), np.float32(1), np.True_, Size.ONE),
    *(
        0,
        -0.0,
        False,
        None,
        "None",
        0.5,
        Fraction(1, 2),
        Decimal("0.5"),
        0.1,
        Decimal("0.1"),
        2**70,
        2.0**70,
        2**70 + 1,
    ),
    *(float("inf"), Decimal("Infinity"), 1j, "1", "", "\0", "\0n1", "a", Word.a, np.str_("a"), b"a", bytearray(b"a")),
    *((), [], (1, 2), (1.0, 2), Point(1, 2), [1, 2], ((1,), 2), ("a", "b"), ("as1:b",), (None, "\ud800")),
    *({1, "a"}, frozenset(["a", 1.0]), {"a": 1, "b": 2}, OrderedDict(b=2.0, a=1), {}, set()),
    *(date(2020, 1, 1), datetime(2020, 1, 1), pd.Timestamp("2020-01-01"), datetime(2020, 1, 1, tzinfo=UTC)),
    *(datetime(2020, 1, 1, 1, tzinfo=timezone(timedelta(hours=1))), timedelta(1), pd.Timedelta(hours=24)),
    *(datetime(2020, 11, 1, 1, fold=fold, tzinfo=ZoneInfo("America/New_York")) for fold in (0, 1)),
    *(datetime(2020, 11, 1, 5, tzinfo=UTC), datetime.max.replace(tzinfo=ZoneInfo("America/New_York"))),
    *(pd.Timestamp("2020-01-01", tz="UTC"), pd.Timestamp("2020-01-01", tz="UTC") + pd.Timedelta(1)),
    *(Item(1, "x"), Item(1.0, "y"), Item(None), Colour.RED, Colour.BLUE, int, PurePosixPath("a"), PurePosixPath("a/")),
    *(Caseless("Oak"), Caseless("OAK"), (1, Caseless("oak")), (1.0, Caseless("Oak"))),
]


def are_equal(a, b):
    a, b = (key.item() if isinstance(key, np.generic) else key for key in (a, b))  # NumPy would broadcast
    return a == b


def test_keys_have_the_same_text_exactly_where_python_holds_them_equal():
    numbering = Numbering()
    for a, b in product(KEYS, repeat=2):
        assert (key_text(a, numbering) == key_text(b, numbering)) == are_equal(a, b), (a, b)
        assert not are_equal(a, b) or key_text(a, unnamed) == key_text(b, unnamed), (a, b)


@pytest.mark.parametrize(("key", "message"), [(object(), "equal only to itself"), (np.zeros(2), "not hashable")])
def test_keys_that_could_never_meet_are_refused(key, message):
    with pytest.raises(MrlabError, match=message):
        key_text((1, key), Numbering())


def shuffled(shuffle, pairs, memory):
    buckets = defaultdict(list)
    for bucket, block in Scatter(shuffle, 4, memory, is_long=False).blocks([], pairs):
        buckets[bucket].append(block)
    return [
        pair for _, blocks in sorted(buckets.items()) for pair in shuffle.apply(Gather(shuffle, memory).groups(blocks))
    ]


@pytest.mark.parametrize("order", [None, "ascending", "descending", "fold"])
def test_spilling_changes_nothing(order):
    rng = random.Random(5)
    keys = ["hot"] * 20 + [1, 1.0, (2, None), [3], "x", Colour.RED, *range(10, 30)]
    pairs = [(rng.choice(keys), (rng.randrange(-20, 200),)) for _ in range(3000)]
    shuffle = Fold("", add) if order == "fold" else Reduce("", lambda key, values: (key, sum(values, ())), order)
    spilled = shuffled(shuffle, pairs, memory=3000)
    assert spilled == shuffled(shuffle, pairs, memory=10**9)
    assert len(spilled) == 26
    for key, found in spilled:
        values = [value for other, (value,) in pairs if other == key]
        assert list(found) == (values if order in (None, "fold") else sorted(values, reverse=order == "descending"))


def test_numpys_times_meet_pandas_times():
    days = [np.datetime64("2020-01-01", unit) for unit in ("D", "s", "ns")]
    joined = Dataset.from_pairs([(pd.Timestamp("2020-01-01"), 0)]).join(Dataset.from_pairs((day, 1) for day in days))
    assert joined.count() == 3


def test_pandas_keeps_the_hours_apart_when_the_clocks_go_back():
    hours = pd.date_range("2020-10-25", periods=5, freq="h", tz="Europe/Paris")
    assert [key_text(hour, unnamed) for hour in hours] == [key_text(hour, unnamed) for hour in hours.tz_convert("UTC")]


@pytest.mark.parametrize("memory", [3000, 10**9])
def test_values_that_are_passed_on_unread_arrive(memory):
    pairs = [(n % 3, n) for n in range(3000)]
    expected = {key: list(range(key, 3000, 3)) for key in range(3)}
    for function in (lambda key, values: (key, values), lambda key, values: (key, map(int, values))):
        assert {key: list(values) for key, values in shuffled(Reduce("", function), pairs, memory)} == expected
    pickled = shuffled(Reduce("", lambda key, values: (key, [pickle.dumps(values), values])), pairs, memory)
    assert all(list(pickle.loads(copy)) == list(values) == expected[key] for key, (copy, values) in pickled)


def test_values_that_are_left_unread_are_not_loaded():
    shuffle = Reduce("", lambda key, values: (key, next(values)))
    pairs = ((0, n) for n in range(1000, 301_000))
    groups = Gather(shuffle, 10**7).groups(block for _, block in Scatter(shuffle, 1, 10**6, False).blocks([], pairs))
    tracemalloc.start()
    found, peak = list(shuffle.apply(groups)), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [(0, 1000)]
    assert peak < 300_000 * 32 / 2


@pytest.mark.parametrize("result", ["US", b"US", {"a": 1, "b": 2}, {1, 2}], ids=repr)
def test_two_of_something_are_no_pair(result):
    one = [(0, [0])]
    for operation in (Map("", lambda *_: result), FlatMap("", lambda *_: [result]), Reduce("", lambda *_: result)):
        with pytest.raises(TaskError, match="is not a pair"):
            list(operation.apply(one))
    assert list(Map("", lambda *_: iter("US")).apply(one)) == [("U", "S")]


@pytest.mark.parametrize("value", [[0], [[0]], Counter("a"), np.ones(1)], ids=repr)
def test_a_fold_in_place_changes_no_other_key(value):
    expected = {"a": repr(value + value), "b": repr(value)}
    found = shuffled(Fold("", iadd), [("a", value), ("b", value), ("a", value)], 10**6)
    assert {key: repr(total) for key, total in found} == expected


def test_nans_come_last_in_a_top_by_key():
    scores = [(("b", 0), Decimal("nan")), (("a", 0), float("nan")), (("d", 0), -1)]
    assert [key for (key, _), _ in best(3, scores)] == ["d", "a", "b"]


def test_nan_is_one_key_and_has_no_place_in_an_order():
    [(_, total)] = shuffled(Fold("", add), [(float("nan"), 1), (float("nan"), 2)], 10**6)
    assert total == 3
    with pytest.raises(MrlabError, match="NaN"):
        shuffled(Reduce("", max, "ascending"), [(1, 2.0), (1, float("nan")), (1, 1.0)], 10**6)


def typed_sums(pairs):
    totals = {}
    for key, value in pairs:
        totals[key] = totals[key] + value if key in totals else value
    return {(key, type(key)): (total, type(total)) for key, total in totals.items()}


@pytest.mark.parametrize("memory", [10**4, 10**8])
@pytest.mark.parametrize(
    "odd",
    [("w1", 1), ("a\nb", 1), ("\ud800", 1), ("x", True), ("x", 1.0), ("w1", 2**70), (Word.a, 1), (7, 1)],
    ids=ascii,
)
def test_counting_in_a_kernel_changes_no_sum(odd, memory):
    rng = random.Random(0)
    words = ["", "\0", "é", "a long key of many bytes", *(f"w{n}" for n in range(3000))]
    pairs = [(word, 1) for word in rng.choices(words, k=50_000)]
    pairs.insert(40_000, odd)
    found = list(counted(iter(pairs), memory))
    assert typed_sums(found) == typed_sums(pairs)
    assert len(found) < len(pairs) * 0.6


def test_long_keys_are_not_gathered_for_the_kernel():
    pairs = iter([("y" * 10**4, 1)] * 100)
    assert next(counted(pairs, 10**8)) == ("y" * 10**4, 1)
    assert len(list(pairs)) == 99


@pytest.mark.parametrize(
    ("function", "is_sum"),
    [
        (add, True),
        (lambda x, y: x + y, True),
        (lambda x, y: x + y + y, False),
        (lambda x, y: x * y, False),
        (max, False),
    ],
)
def test_only_sums_of_long_tasks_go_to_the_kernel(monkeypatch, function, is_sum):
    def words(*_):
        return ((f"w{n * n % 70_001}", 1) for n in range(400_000))

    def has_numba(key, total):
        import sys

        return key, (total, "numba" in sys.modules)

    monkeypatch.setattr("mrlab.dataset.execution.LONG_TASK", 0)
    pairs = Dataset.from_pairs([(0, 0)], workers=1, memory="2GB").flat_map(words).reduce_by_key(function).map(has_numba)
    counts = Counter(word for word, _ in words())
    assert dict(pairs) == {word: (reduce(function, [1] * count), is_sum) for word, count in counts.items()}
