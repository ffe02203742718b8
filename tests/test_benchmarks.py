"""The benchmarks' own checks must be able to fail."""

import sys

import polars as pl
import pytest

from benchmarks import answers
from benchmarks.cases import Case, Contender, Suite, python
from benchmarks.command import build_parser, run
from benchmarks.measure import Failure, measure
from benchmarks.workloads import OwnFiles

BEST = answers.SameBest(("a", "b"), "score")
GROUPS = answers.SameGroups(("document", "group"))


@pytest.mark.parametrize(
    ("check", "ours", "theirs", "agree"),
    [
        (answers.COUNTS, [("up", 2), ("down", 1)], [("down", 1), ("up", 2)], True),
        (answers.COUNTS, [("up", 2), ("down", 1)], [("up", 1), ("down", 2)], False),
        (answers.COUNTS, [("up", 2), ("down", 1)], [("up", 2)], False),
        (answers.COUNTS, [("up", 2), ("up", 2)], [("up", 2)], False),
        (answers.RANKS, [(1, 0.5)], [("1", 0.5 + 1e-9)], True),
        (answers.RANKS, [(1, 0.5), (2, 0.5)], [(1, 0.5 + 1e-8), (2, 0.5 - 1e-8)], False),
        (answers.PAIRS, [("x", "y", float("nan"))], [("x", "y", 0.5)], False),
        (BEST, [(1, 2, 0.9), (1, 3, 0.5)], [(1, 2, 0.9), (1, 4, 0.5)], True),
        (BEST, [(1, 2, 0.9), (1, 3, 0.5)], [(1, 4, 0.9), (1, 3, 0.5)], False),
        (GROUPS, [("x", 1), ("y", 1)], [("x", 7), ("y", 7), ("z", 8)], True),
        (GROUPS, [("x", 1), ("y", 1), ("z", 1)], [("x", 7), ("y", 7), ("z", 8)], False),
    ],
)
def test_answers_agree_only_when_they_should(tmp_path, check, ours, theirs, agree):
    paths = tmp_path / "ours.parquet", tmp_path / "theirs.parquet"
    for path, rows in zip(paths, (ours, theirs), strict=True):
        pl.DataFrame(rows, [*check.keys, *filter(None, [check.value])], orient="row").write_parquet(path)
    if agree:
        assert check(*paths) is None
    else:
        with pytest.raises(Failure):
            check(*paths)


def test_peak_memory_adds_up_the_whole_process_tree():
    hold = "import subprocess, sys, time; held = b'x' * 60_000_000; "
    child = hold + "time.sleep(0.8)"
    assert measure(python("-c", hold + f"subprocess.run([sys.executable, '-c', {child!r}])")).peak_bytes > 120e6
    assert measure(python("-c", "pass")).peak_bytes < 60e6


def test_a_run_that_fails_or_hangs_is_a_failure():
    with pytest.raises(Failure, match="ZeroDivisionError"):
        measure([sys.executable, "-c", "1 / 0"])
    with pytest.raises(Failure, match="stopped after"):
        measure([sys.executable, "-c", "import time; time.sleep(60)"], timeout=0.1)


@pytest.mark.parametrize(("count", "status", "verdict"), [(2, 0, "| agree |"), (3, 1, "FAILED, theirs")])
def test_a_mismatch_fails_the_command(tmp_path, capsys, count, status, verdict):
    def writer(name, line):
        return Contender(name, lambda _, out: python("-c", f"open({str(out)!r}, 'w').write({line!r})"))

    contenders = [writer("ours", "up\t2\n"), writer("theirs", f"up\t{count}\n")]
    suite = Suite("toy", "", [Case("count", OwnFiles(tmp_path), contenders, answers.COUNTS, ".txt")], repeats=1)
    assert run([suite], build_parser("").parse_args(["--data", str(tmp_path)])) == status
    assert verdict in capsys.readouterr().out
