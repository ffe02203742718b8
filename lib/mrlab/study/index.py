"""The tables and pictures of a study's index. `notebooks/scaling.ipynb` puts them in order."""

from statistics import median_low
from typing import Any

import pandas as pd
from IPython.display import display
from markupsafe import Markup

from mrlab.plots import timing
from mrlab.study import parts
from mrlab.study.measurements import Measurement
from mrlab.study.outcome import Outcome, Place, Row, Run
from mrlab.study.wording import count, duration, listed
from mrlab.summary import size_text

ROWS_PER_CHART = 12


def seconds_table(study: Outcome) -> None:
    """Dataset by cluster size. Each time links to its run."""
    base = study.sizes[0]
    ratios = {parts.with_note("speed-up", f"{place} against {base.size}"): place for place in study.sizes[1:]}
    lines = [
        {
            **_row_name(study, row),
            **{study.name(place): _time_cell(row.runs.get(place)) for place in study.places},
            **{title: _ratio_cell(row, base, place) for title, place in ratios.items()},
            "same answer": {True: "yes", False: Markup("<b>NO</b>"), None: "–"}[row.agreement.agreed],
        }
        for row in study.rows
    ]
    caption = "Seconds, as the median and range of the repeats." if study.repeats > 1 else "Seconds, of one run each."
    caption += " Each time links to the page of its run."
    if ratios:
        caption += f" Speed-up compares with {base}: “2× faster” means half the time."
    parts.table(lines, caption, right=list(lines[0])[1:])


def failures_table(study: Outcome) -> None:
    lines = [
        {**_row_name(study, row), "on": study.name(run.place), "status": _time_cell(run), "why": run.measurement.error}
        for row, run in study.unfinished
    ]
    parts.table(lines, "Runs that did not finish. They are tried again on the next `mrlab report`.")


def published_table(study: Outcome) -> None:
    """Our seconds beside those that the study file quotes."""
    if not study.published:
        return
    parts.heading("Beside the published figures")
    parts.say(study.published["source"])
    lines = []
    for row in study.rows:
        theirs = {name: column.get(row.dataset) for name, column in study.published["seconds"].items()}
        if any(theirs.values()):
            quoted = {
                parts.with_note(name, "published"): f"{seconds:.2f} s" if seconds else ""
                for name, seconds in theirs.items()
            }
            ours = {
                parts.with_note(study.name(at), "here"): _time_cell(row.runs.get(at), spread=False)
                for at in study.places
            }
            lines.append({**_row_name(study, row), **quoted, **ours})
    parts.table(lines, right=list(lines[0])[1:] if lines else ())
    for paragraph in study.published["explanation"].splitlines():
        parts.say(paragraph)


def overview(study: Outcome) -> None:
    if study.finished:
        display(timing.overview(study.times))


def against_cluster_size(study: Outcome) -> None:
    names = study.times["series"].unique() if study.finished else []
    for start in range(0, len(names), ROWS_PER_CHART):
        chosen = study.times["series"].isin(names[start : start + ROWS_PER_CHART])
        display(timing.against_cluster_size(study.times[chosen], study.runner))


def against_input_size(study: Outcome) -> None:
    sized = study.times[study.times["input_bytes"].notna()] if study.finished else study.times
    if sized.empty:
        return parts.say("No finished run had a dataset.")
    several = sized[sized.groupby("job")["series"].transform("nunique") > 1]
    if several.empty:
        parts.say("Each job has one dataset here, so there are only points. Give a job more datasets to see a line.")
    display(timing.against_input_size(sized if several.empty else several))


def where_time_went(study: Outcome) -> None:
    """Start-up against work in each step, for each job on its largest dataset."""
    largest: dict[str, Row] = {}
    for row, _, measurement in sorted(study.finished, key=lambda each: each[2].input_bytes or 0):
        if any(measurement.steps):
            largest[row.job] = row
    for row in (row for row in study.rows if largest.get(row.job) is row):
        costs = {place: _costs(row.finished[place]) for place in study.sizes if place in row.finished}
        if not costs:
            continue
        steps = pd.concat(frame.assign(size=str(place)) for place, frame in costs.items())
        display(timing.where_time_went(str(row), steps))
        shares = [f"{frame['work'].sum() / row.finished[at].median:.0%} on {at}" for at, frame in costs.items()]
        parts.say(f"For {row}, work made up {listed(shares)}.")
    if not largest:
        parts.say("No run reported its steps.")


def shuffle_table(study: Outcome) -> None:
    def shuffled(measurement: Measurement | None) -> str:
        if not (measurement and any(measurement.steps)):
            return "–"
        records, size = (sum(step[name] for step in measurement.steps[0]) for name in ("records", "bytes"))
        return parts.with_note(f"{records:,}", size_text(size))

    lines = [
        {
            **_row_name(study, row),
            "input": next((size_text(each.input_bytes) for each in row.finished.values() if each.input_bytes), "–"),
            **{study.name(place): shuffled(row.finished.get(place)) for place in study.places},
        }
        for row in study.rows
    ]
    caption = "Records that crossed the shuffle in all steps, and their bytes. A record is a row of a block."
    parts.table(lines, caption, right=list(lines[0])[1:])


def setup(study: Outcome) -> None:
    """The machine, and the cluster as it described itself before each run."""
    facts: dict[str, dict[str, None]] = {}
    for _, place, measurement in study.finished:
        found = {**measurement.machine, "Measured on": measurement.measured_at[:10]}
        for name, value in (found | {study.name(place): _place(place, measurement)}).items():
            facts.setdefault(name, {})[value] = None
    parts.facts({name: "; or ".join(values) for name, values in facts.items()})
    if uber := sum(step["uber"] for step in study.hadoop_steps):
        total = sum(step["rounds"] for step in study.hadoop_steps)
        parts.say(
            f"{uber} of the {count(total, 'timed Hadoop step')} ran in uber mode: YARN started one container, and "
            "all tasks of the step ran in it, one after another. That saves seconds on a small input, and leaves "
            "further nodes nothing to do."
        )
    if any(each.cluster.get("hosts") == 1 and each.cluster["nodes"] > 1 for _, _, each in study.finished):
        parts.say("The nodes share one machine. More of them bring more processes, but no more cores or disks.")


def method(study: Outcome) -> None:
    parts.say(
        f"Each cell of the grid ran in a fresh Python process, one at a time, and timed its job "
        f"{'once' if study.repeats == 1 else f'{study.repeats} times'}.",
        "The clock covers the job's call alone, from reading the input to holding the answer. Imports, compilation, "
        "checks and plots are outside it.",
        "On Hadoop, an untimed first run uploads the input and compiles on the nodes." * (study.runner == "hadoop"),
        "A difference is called clear when the medians are more than 5% apart and the ranges do not overlap."
        if study.repeats > 1
        else "A difference above 5% is called clear, but single runs show no spread: set repeats to 3 or more.",
    )
    if whole := sorted({row.notebook for row, _, each in study.finished if each.clock == "cells"}):
        parts.say(
            f"The exception is {listed(whole)}, which marks no job with `measure`. There the clock covers the cells "
            "tagged `timed`, or else the whole notebook, and each repeat starts afresh."
        )


def _row_name(study: Outcome, row: Row) -> dict[str, str]:
    if study.has_one_job:
        return {f"{row.job} on": row.dataset}
    return {"job": parts.with_note(Markup("<b>{}</b> {}").format(row.notebook, row.dataset), row.parameters)}


def _time_cell(run: Run | None, spread: bool = True) -> str:
    if run is None:
        return "–"
    measured = run.measurement
    text = duration(measured.median) if measured.status == "finished" else Markup("<b>{}</b>").format(measured.status)
    ends = [duration(end(measured.seconds))[:-2] for end in (min, max) if spread and len(measured.seconds) > 1]
    return parts.with_note(parts.link(run.page, text) if run.page else text, "–".join(ends))


def _ratio_cell(row: Row, base: Place, place: Place) -> str:
    change = row.speed_up(base, place)
    return parts.with_note(str(change), "" if change.is_clear else "within noise") if change else "–"


def _costs(measurement: Measurement) -> pd.DataFrame:
    """The steps of the repeat in the middle, and what was left for the driver."""
    middle = measurement.seconds.index(median_low(measurement.seconds))
    steps = pd.DataFrame(measurement.steps[middle], columns=["step", "rounds", "seconds", "work"])
    rest = max(measurement.seconds[middle] - steps["seconds"].sum(), 0)
    steps.loc[len(steps)] = ["outside the steps", 1, rest, 0.0]
    return steps.assign(startup=steps["seconds"] - steps["work"])


def _place(place: Place, measurement: Measurement) -> str:
    if place.runner == "local":
        return f"{count(place.size, 'task')} at a time in one process, with thread pools of the same size"
    said: dict[str, Any] = measurement.cluster
    return (
        f"Hadoop {said['version']} reported {count(said['datanodes'], 'live DataNode')} and "
        f"{count(said['nodes'], 'NodeManager')} on {count(said['hosts'], 'host')}, offering YARN "
        f"{count(said['cores'], 'virtual core')} and {size_text(said['memory_mb'] * 2**20)}"
    )
