import gc
import random
import subprocess
import sys
import tempfile
import threading
from collections import Counter, defaultdict, namedtuple
from dataclasses import dataclass
from functools import reduce
from operator import add
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil
import pytest

from mrlab import Dataset, MrlabError
from mrlab.errors import TaskError


def grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def random_pairs(rng):
    return [(rng.randrange(12), rng.randrange(-5, 30)) for _ in range(rng.choice([0, 3, 60, 400]))]


def random_step(rng, dataset, pairs):
    """The same operation on a Dataset and, in plain Python, on a list. Keys and values stay integers."""
    n, order = rng.randrange(2, 6), rng.choice(["ascending", "descending"])
    other_pairs = random_pairs(rng)[:20]
    other = Dataset.from_pairs(other_pairs)

    def weigh(key, values):
        return key % n, sum(place * value for place, value in enumerate(values))

    def ordered(values):
        return sorted(values, reverse=order == "descending")

    def fork():
        shared = dataset.reduce_by_key(max)
        tops = {key: max(values) for key, values in grouped(pairs).items()}
        joined = shared.map_values(abs).join(shared).map_values(sum)
        return joined, [(key, abs(top) + top) for key, top in tops.items()]

    return rng.choice(
        [
            lambda: (dataset.map(lambda k, v: (v % n, k)), [(v % n, k) for k, v in pairs]),
            lambda: (
                dataset.flat_map(lambda k, v: [(k, v)] * (v % 3)),
                [(k, v) for k, v in pairs for _ in range(v % 3)],
            ),
            lambda: (dataset.filter(lambda k, v: (k + v) % n), [(k, v) for k, v in pairs if (k + v) % n]),
            lambda: (dataset.map_values(lambda v: v * n), [(k, v * n) for k, v in pairs]),
            lambda: (dataset.reduce(weigh, order), [weigh(k, ordered(vs)) for k, vs in grouped(pairs).items()]),
            lambda: (
                dataset.flat_reduce(lambda _, vs: enumerate(vs), order),
                [pair for vs in grouped(pairs).values() for pair in enumerate(ordered(vs))],
            ),
            lambda: (dataset.reduce_by_key(add), [(k, reduce(add, vs)) for k, vs in grouped(pairs).items()]),
            lambda: (
                dataset.join(other).map_values(lambda both: both[0] - both[1]),
                [(k, v - w) for k, v in pairs for j, w in other_pairs if k == j],
            ),
            lambda: (dataset.distinct(), list(set(pairs))),
            lambda: (dataset.union(other), pairs + other_pairs),
            lambda: (dataset.union(dataset), pairs + pairs),
            lambda: (dataset.cache(), pairs),
            fork,
        ]
    )()


@pytest.mark.parametrize("seed", range(16))
def test_random_chains_agree_with_plain_python(seed):
    rng = random.Random(seed)
    pairs = random_pairs(rng) + random_pairs(rng)
    dataset = Dataset.from_pairs(pairs, workers=rng.choice([1, 1, 2]), partitions=rng.choice([None, 3, 100]))
    for _ in range(rng.randrange(2, 8)):
        dataset, pairs = random_step(rng, dataset, pairs)
    assert sorted(dataset) == sorted(pairs), dataset.explain()


def test_order_depends_on_no_option_and_values_keep_theirs(tmp_path):
    rng = random.Random(1)
    lines = [f"{rng.randrange(300)} {number}" for number in range(40_000)]
    (tmp_path / "lines.txt").write_text("\n".join(lines))
    answers = [
        Dataset.read_text(tmp_path, **options)
        .map(lambda _, line: line.split())
        .reduce(lambda key, values: (key, list(values)))
        .collect()
        for options in ({"workers": 1}, {"workers": 2, "split_size": "70kB", "partitions": 5, "memory": "1MB"})
    ]
    assert answers[0] == answers[1]
    assert dict(answers[0]) == grouped(line.split() for line in lines)


def test_results():
    pairs = [(f"k{number:03}", number % 50) for number in range(200)]
    dataset = Dataset.from_pairs(pairs, workers=1)
    assert dataset.count() == 200
    assert dataset.take(30) == pairs[:30]
    assert dataset.top(5) == [("k049", 49), ("k099", 49), ("k149", 49), ("k199", 49), ("k048", 48)]
    assert dataset.top(1, by=lambda _, value: -value) == [("k000", 0)]
    assert list(dataset.steps.step) == ["top, best"]


def test_take_stops_early():
    endless = Dataset.from_pairs([(0, 0)]).flat_map(lambda *_: ((n, n) for n in range(10**15)))
    assert endless.take(2) == [(0, 0), (1, 1)]


def test_one_key_with_many_values_keeps_to_the_memory():
    def total_and_memory(_, values):
        memory = psutil.Process().memory_info().rss
        return sum(values), memory

    many = Dataset.from_pairs([(0, 0)], memory="200MB").flat_map(lambda *_: ((0, n) for n in range(4_000_000)))
    [(total, memory)] = many.reduce(total_and_memory).collect()
    assert total == sum(range(4_000_000))
    assert memory < 130e6  # as a list, the values alone take 160 MB


def test_outer_joins_and_a_long_right_side():
    left, right = Dataset.from_pairs([("a", 1), ("a", 2), ("b", 3)], workers=1), [("a", n) for n in range(2500)]
    expected = [("a", (a, b)) for a in (1, 2) for _, b in right] + [("b", (3, None))]
    other = Dataset.from_pairs([*right, ("c", 0)])
    assert Counter(left.join(other, how="left")) == Counter(expected)
    assert Counter(left.join(other, how="outer")) == Counter([*expected, ("c", (None, 0))])


def test_read_text_gives_stored_offsets_however_it_is_split(tmp_path):
    lines = ["é ünï".encode("cp1252"), b"", b"two\x0cwords", *(b"line %d" % n for n in range(50))]
    stored = b"".join(line + [b"\r\n", b"\n", b"\r"][number % 3] for number, line in enumerate(lines)) + b"last"
    (tmp_path / "a.txt").write_bytes(stored)
    expected, offset = [], 0
    for line in stored.splitlines(keepends=True):
        expected.append((offset, line.rstrip(b"\r\n").decode("cp1252")))
        offset += len(line)
    for split_size in None, 7:
        assert Dataset.read_text(tmp_path / "a.txt", split_size=split_size, encoding="cp1252").collect() == expected


def test_text_is_read_when_a_result_is_asked_for(tmp_path):
    (tmp_path / "a.txt").write_text("old")
    (tmp_path / "b.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    (tmp_path / "c.txt").write_text("ünï\nx", encoding="utf-16")
    lines = Dataset.read_text(tmp_path)
    (tmp_path / "a.txt").write_text("much newer")
    with pytest.warns(UserWarning, match="files left out as not text: 1"):
        assert [line for _, line in lines] == ["much newer", "ünï", "x"]
    with pytest.raises(MrlabError, match=r"b\.png: not text"):
        Dataset.read_text(tmp_path / "b.png").count()


def test_classes_from_a_notebook_as_keys_and_values():
    Point = namedtuple("Point", "x y")

    @dataclass(frozen=True)
    class Tag:
        name: str | None

    pairs = [(Tag(None), Point(1, 2)), ([1], Point(0, 1)), (Tag(None), Point(3, 4)), ([1.0], Point(0, 1))]
    summed = Dataset.from_pairs(pairs * 10).reduce_by_key(lambda a, b: Point(a.x + b.x, a.y + b.y)).collect()
    assert len(summed) == 2 and (Tag(None), (40, 60)) in summed and ([1], (0, 20)) in summed
    assert {type(value) for _, value in summed} == {Point}


def test_records_do_not_carry_their_class_and_leave_it_as_it_was(tmp_path):
    table = list(range(100_000))

    class Entry(NamedTuple):
        number: int

        def look_up(self):
            return table[self.number]

    method = Entry.look_up
    entries = Dataset.from_pairs([(n, [Entry(n)]) for n in range(200)], workers=1).reduce_by_key(add).cache()
    assert sorted(entry.look_up() for _, [entry] in entries) == table[:200]
    assert Entry.look_up is method and entries.steps.bytes[0] < 50_000
    entries.save(tmp_path)
    assert dict(Dataset.load(tmp_path))[7] == [(7,)]


def test_pandas_in_and_out():
    frame = pd.DataFrame({"city": ["Oslo", "Lima"], "year": [2020, 2021], "rain": [0.5, 1.5]})
    kinds = [{}, {"key": "city"}, {"key": ["city", "year"]}, {"key": "city", "value": "year"}]
    datasets = [Dataset.from_pandas(frame[:1], **columns) for columns in kinds]
    datasets += [Dataset.from_pandas(frame[["city", "rain"]][:1]), Dataset.from_pandas(frame.year[:1], workers=1)]
    table = reduce(Dataset.union, datasets).to_pandas()
    assert list(table.columns) == ["key", "value"]
    assert table.values.tolist() == [
        [0, {"city": "Oslo", "year": 2020, "rain": 0.5}],
        ["Oslo", {"year": 2020, "rain": 0.5}],
        [("Oslo", 2020), 0.5],
        ["Oslo", 2020],
        ["Oslo", 0.5],
        [0, 2020],
    ]
    with pytest.raises(MrlabError, match="did you mean 'city'"):
        Dataset.from_pandas(frame, key="City")


def test_operations_between_shuffles_fuse():
    words = Dataset.from_pairs([]).flat_map(divmod).filter(max)
    assert words.reduce_by_key(add).map(divmod).reduce(divmod, "descending").map_values(abs).explain() == (
        "Step 1\n"
        "  map      from_pairs → flat_map(divmod) → filter(max)\n"
        "  combine  reduce_by_key(add)\n"
        "  shuffle  by key\n"
        "  reduce   reduce_by_key(add) → map(divmod)\n"
        "Step 2\n"
        "  map      step 1\n"
        "  shuffle  by key, values descending\n"
        "  reduce   reduce(divmod) → map_values(abs)"
    )


def test_mappers_combine():
    totals = Dataset.from_pairs([(n % 2, 1) for n in range(10)]).reduce_by_key(add)
    assert sorted(totals) == [(0, 5), (1, 5)]
    assert list(totals.steps.records) == [2]


def test_lazy_then_cached_then_removed(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    log = tmp_path / "calls"

    def logged(value):
        with log.open("a") as file:
            file.write("x")
        return value

    cached = Dataset.from_pairs([(1, 2), (3, 4)]).map_values(logged).cache()
    assert not log.exists()
    assert (cached.count(), cached.collect(), cached.map_values(str).take(1)) == (2, [(1, 2), (3, 4)], [(1, "2")])
    assert log.read_text() == "xx"
    del cached
    gc.collect()
    assert not list(scratch.iterdir())


def test_a_shared_value_reaches_each_task_once(tmp_path):
    def arrive():
        with (tmp_path / "arrivals").open("a") as file:
            file.write("x")
        return {"a": 7}

    class Table(dict):
        def __reduce__(self):
            return arrive, ()

    sizes = Table()
    dataset = Dataset.from_pairs([("a", n) for n in range(5000)], workers=2).map(lambda key, _: (key, sizes[key]))
    assert set(dataset) == {("a", 7)}
    assert len((tmp_path / "arrivals").read_text()) == dataset.steps.map_tasks.sum() == 2


def test_types():
    dataset = Dataset.from_pairs([("a", 1), ("b", None)], workers=1)
    assert (dataset.key_type, dataset.value_type) == (str, int | None)
    assert repr(swapped := dataset.map(lambda key, value: (bool(value), [key]))) == "Dataset[?, ?]"
    assert (swapped.key_type, swapped.value_type, repr(swapped)) == (bool, list, "Dataset[bool, list]")


def test_mypy_follows_a_chain(tmp_path):
    (tmp_path / "chain.py").write_text(
        "from operator import add\n"
        "from mrlab.dataset import Dataset\n"
        "words = Dataset.read_text('x').flat_map(lambda _, line: ((word, 1) for word in line.split()))\n"
        "reveal_type(words.reduce_by_key(add).join(Dataset.from_pairs({'a': 0.5})))\n"
        "reveal_type(words.reduce(lambda word, ones: (len(word), list(ones))).collect())\n"
        "words.map_values(lambda count: count.upper())\n"
        "words.join(Dataset.read_text('x'))\n"
    )
    (tmp_path / "mypy.ini").write_text(  # the rest of the package, and its libraries, would take half a minute
        "[mypy]\nfollow_imports = skip\nignore_missing_imports = true\n"
        "[mypy-mrlab.dataset,mrlab.dataset.api]\nfollow_imports = silent\n"
    )
    report = subprocess.run([sys.executable, "-m", "mypy", "chain.py"], cwd=tmp_path, capture_output=True, text=True)
    lines = report.stdout.replace("builtins.", "").replace("mrlab.dataset.api.", "").splitlines()
    assert lines[0].endswith('"Dataset[str, tuple[int, float]]"')
    assert lines[1].endswith('"list[tuple[int, list[int]]]"')
    assert {line.split(":")[1] for line in lines if ": error:" in line} == {"6", "7"}


def test_a_failure_shows_the_function_and_the_record():
    def invert(key, value):
        yield key, 1 / value

    with pytest.raises(TaskError) as raised:
        Dataset.from_pairs([("a", 1), ("b", 0)]).flat_map(invert).reduce_by_key(add).collect()
    first, *rest = str(raised.value).splitlines()
    assert first == "flat_map(invert) failed on the record ('b', 0)"
    assert [line.split('"')[1] for line in rest if "File" in line] == [__file__]
    assert "    yield key, 1 / value" in rest and rest[-1].startswith("ZeroDivisionError")


@pytest.mark.parametrize(
    ("chain", "message"),
    [
        (lambda d: d.flat_map(lambda key, _: [key]), r"(?s)record \('abc', 1\).*must .* yield \(key, value\) pairs"),
        (
            lambda d: d.reduce(lambda key, values: sys.exit(3)),
            r"(?s)reduce\(<lambda>\) failed on the key 'abc'.*SystemExit",
        ),
        (lambda d: d.reduce_by_key(add), r"reduce_by_key\(add\) failed on the record \('abc', 'x'\)"),
        (lambda d: d.reduce(max, sort_values=True), "cannot sort the values of 'abc'"),
        (lambda d: d.map_values(lambda _: threading.Lock()), "a key or value cannot pass between tasks"),
        (lambda d: d.map_values(lambda _: __import__("os")._exit(9)), "a worker process ended with status 9"),
    ],
)
def test_failures(chain, message):
    with pytest.raises((TaskError, MrlabError), match=message):
        chain(Dataset.from_pairs([("abc", 1), ("abc", "x")])).collect()


def test_a_function_that_cannot_be_shipped_is_refused_before_any_work(tmp_path):
    lock = threading.Lock()

    def locked(value):
        return lock

    started = Dataset.from_pairs([(1, 2)]).map_values(lambda _: Path(tmp_path, "started").touch()).distinct()
    with pytest.raises(MrlabError, match=r"map_values\(locked\) cannot be shipped .*lock"):
        started.distinct().map_values(locked).count()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Dataset.from_pairs(["ab"]), "takes .* pairs, not 'ab'"),
        (lambda: Dataset.from_pairs([], worker=2), "did you mean 'workers'"),
        (lambda: Dataset.read_text("no such file"), "no such file"),
        (lambda: Dataset.from_pairs([]).map(3), "map takes a function"),
        (lambda: Dataset.from_pairs([]).reduce(max, "desc"), "unknown order"),
        (lambda: (inner := Dataset.from_pairs([])).map_values(lambda _: inner).count(), "tasks cannot use a Dataset"),
        (lambda: Dataset.from_pairs([]).take(-1), "take takes a whole number"),
        (lambda: Dataset.from_pairs([], runner="local").union(Dataset.from_pairs([], runner="hadoop")), "runners"),
    ],
)
def test_mistakes_are_refused_at_once(call, message):
    with pytest.raises(MrlabError, match=message):
        call()
