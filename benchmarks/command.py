"""The command line that every benchmark shares."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from benchmarks import report
from benchmarks.cases import Case, Suite
from benchmarks.measure import ROOT
from benchmarks.race import Settings, race

QUICK_SCALE = 0.01


def build_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=description)
    add = parser.add_argument
    add("select", nargs="*", metavar="SUITE[/CASE]", help="with wildcards, or `all` (default: the first suite)")
    add("--list", action="store_true", help="show the cases and their contenders, and run nothing")
    add("--repeats", type=int, metavar="N", help="timed runs of each command (default: the suite's own number)")
    add("--scale", type=float, metavar="X", help="multiply the size of every generated input (default: 1)")
    add("--seed", type=int, default=0, metavar="N", help="of the generated inputs (default: 0)")
    add("--data", type=Path, default=ROOT / "benchmarks" / "data", metavar="DIR", help="where inputs are kept")
    add("--quick", action="store_true", help=f"check the answers only: scale {QUICK_SCALE}, one run, no warm-up")
    add("--all-rivals", action="store_true", help="run the slower rivals too")
    add("--rival", action="append", default=[], metavar="NAME", help="run this slower rival too; repeatable")
    add("--timeout", type=float, default=900, metavar="SECONDS", help="for each run (default: 900)")
    return parser


def run(suites: Sequence[Suite], arguments: argparse.Namespace) -> int:
    """Race the selected cases and print the tables. The exit status is 1 if a run failed or answers differ."""
    chosen = _select(suites, arguments.select or [suites[0].name if not arguments.list else "all"])
    if arguments.list:
        for suite in chosen:
            for case in suite.cases:
                print(f"{suite.name}/{case.name}: {', '.join(contender.name for contender in case.contenders)}")
        return 0
    scale = arguments.scale or (QUICK_SCALE if arguments.quick else 1)
    settings = Settings(arguments.data.resolve(), 1, scale, arguments.seed, arguments.timeout, not arguments.quick)
    print(report.set_up(settings), flush=True)
    failed = False
    for suite in chosen:
        settings = replace(settings, repeats=max(arguments.repeats or (1 if arguments.quick else suite.repeats), 1))
        races = [(case, race(_with_rivals(case, arguments), settings)) for case in suite.cases]
        heading = f"## {suite.name}\n\n{suite.caption} Timed runs of each command: {settings.repeats}."
        print(f"\n{heading}\n\n{report.table(races, settings)}", flush=True)
        failed |= any(outcome.failure for _, outcomes in races for outcome in outcomes)
    return int(failed)


def _select(suites: Sequence[Suite], patterns: Sequence[str]) -> list[Suite]:
    def matches(suite: Suite, case: Case, pattern: str) -> bool:
        return pattern in ("all", suite.name) or fnmatchcase(f"{suite.name}/{case.name}", pattern)

    for pattern in patterns:
        if not any(matches(suite, case, pattern) for suite in suites for case in suite.cases):
            raise SystemExit(f"no case matches {pattern!r}; --list shows them")
    narrowed = [
        replace(suite, cases=[case for case in suite.cases if any(matches(suite, case, p) for p in patterns)])
        for suite in suites
    ]
    return [suite for suite in narrowed if suite.cases]


def _with_rivals(case: Case, arguments: argparse.Namespace) -> Case:
    wanted = [c for c in case.contenders if not c.on_request or arguments.all_rivals or c.name in arguments.rival]
    return replace(case, contenders=wanted)
