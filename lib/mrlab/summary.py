"""A run's summary, in words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mrlab.runners.context import StepCost

LISTED = 6  # names that are spelled out
NOT_COUNTS = {"rows", "seconds", "files", "input_bytes", "workers", "partitions", "cells_escaped", "version"}


def size_text(count: float) -> str:
    units = iter(("kB", "MB", "GB", "TB"))
    unit = "B"
    while count >= 999.5 and (larger := next(units, None)):
        count, unit = count / 1000, larger
    return f"{count:.3g} {unit}"


def _shown(name: object) -> str:
    return str(name) if str(name).isprintable() else repr(name)


def _some(names: Sequence[str]) -> str:
    return ", ".join(map(_shown, names[:LISTED])) + f" and {len(names) - LISTED:,} more" * (len(names) > LISTED)


def _counted(count: int, things: str) -> str:
    return f"{count:,} {things.removesuffix('s') if count == 1 else things}"


def summary_lines(summary: Mapping[str, Any], costs: Sequence[StepCost]) -> Iterator[str]:
    where = f"{_counted(summary['workers'], 'workers')} of this machine" if summary["runner"] == "local" else "Hadoop"
    yield f"{summary['job']}: {_counted(summary['rows'], 'rows')} in {summary['seconds']:.2f} s on {where}"
    read = f"{_counted(summary['files'], 'files')}, {size_text(summary['input_bytes'])}"
    yield f"read {read}, as {'; '.join(summary['read_as'][:LISTED])}"
    counts = {name: value for name, value in summary.items() if type(value) is int and name not in NOT_COUNTS}
    yield ", ".join(f"{name.replace('_', ' ')}: {value:,}" for name, value in counts.items())
    if summary["not_utf8"]:
        yield f"not UTF-8: {_some([f'{name} ({encoding})' for name, encoding in summary['not_utf8'].items()])}"
    if summary["left_out"]:
        yield f"left out as hidden, not text or not data: {_some(summary['left_out'])}"
    if over := summary.get("over_budget"):
        peak, budget = size_text(over["peak"]), size_text(over["budget"])
        yield f"memory: the run took {peak}, over its budget of {budget}; it needs a larger --memory to stay within it"
    if "formula" in summary:
        yield f"formula: {summary['formula']}"
    if "top" in summary:
        yield "highest: " + ", ".join(f"{_shown(node['node'])} ({node['rank']:.6g})" for node in summary["top"])
        yield "L1 change at each iteration: " + " ".join(f"{change:.2g}" for change in summary["changes"])
    if "output" in summary:
        escaped = summary.get("cells_escaped")
        note = f"; {_counted(escaped, 'cells')} escaped, which a spreadsheet would run (see --raw)" if escaped else ""
        yield f"wrote {summary['output']}{note}"
    yield from _step_lines(costs)


def _step_lines(costs: Sequence[StepCost]) -> Iterator[str]:
    """Steps of the same name, such as PageRank's rounds, share a line."""
    for name in dict.fromkeys(cost.step for cost in costs):
        alike = [cost for cost in costs if cost.step == name]
        seconds, records, size = (sum(getattr(cost, key) for cost in alike) for key in ("seconds", "records", "bytes"))
        times = f" (x{len(alike)})" * (len(alike) > 1)
        ids = f", {alike[0].application_id}{' in uber mode' * alike[0].uber}" if alike[0].application_id else ""
        yield f"  step {name}{times}: {seconds:.2f} s, {records:,} records and {size_text(size)} shuffled{ids}"
