"""The clock of a study. It runs inside the notebook, around the job alone."""

import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numba.core import event

from mrlab.errors import MrlabError
from mrlab.result import Result
from mrlab.study import answers
from mrlab.study.measurements import REQUEST, Measurement

Answer = TypeVar("Answer")


def measure(job: Callable[[], Answer]) -> Answer:
    """Call `job`, and give what it returns.

    In a study, the call is repeated and timed, and its answers are compared between cluster sizes. A first call
    that had to compile or load a kernel is made again, so the answer's own timings hold none of that either.
    """
    request = json.loads(os.environ.get(REQUEST, "{}"))
    with event.install_recorder("numba:compiler_lock") as compiled:
        answer, seconds = _timed(job)
    on_hadoop = isinstance(answer, Result) and answer.options.runner == "hadoop"
    if request.get("rehearse") or (compiled.buffer and not on_hadoop):
        del answer
        answer, seconds = _timed(job)
    if not request:
        return answer
    file, measurement = Path(request["file"]), Measurement()
    if file.exists():
        raise MrlabError("a study times one call in each notebook; use `measure` once, around all that counts")
    for repeat in range(request["repeats"]):
        if repeat:
            del answer
            answer, seconds = _timed(job)
        _record(measurement, answer, seconds, file.with_suffix(".npy"))
    measurement.save(file)
    return answer


def step_costs(result: Result) -> list[dict[str, Any]]:
    """Each step's seconds, with its rounds added up, and how many of them were work.

    Work is the time inside tasks, spread over as many as could run at once. The rest is start-up and waiting.
    """
    steps = result.steps
    at_once = steps[["map_tasks", "reduce_tasks"]].max(axis=1).clip(1, result.summary["workers"]).mask(steps["uber"], 1)
    steps = steps.assign(work=(steps["task_seconds"] / at_once).clip(upper=steps["seconds"]), rounds=1)
    added = ["rounds", "seconds", "work", "records", "bytes", "map_tasks", "reduce_tasks", "uber"]
    return json.loads(steps.groupby("step", sort=False, as_index=False)[added].sum().to_json(orient="records"))


def _timed(job: Callable[[], Answer]) -> tuple[Answer, float]:
    started = time.perf_counter()
    answer = job()
    return answer, time.perf_counter() - started


def _record(measurement: Measurement, answer: object, seconds: float, ranks_file: Path) -> None:
    measurement.seconds.append(seconds)
    measurement.answers.append(answers.digest(answer))
    measurement.steps.append(step_costs(answer) if isinstance(answer, Result) else [])
    if isinstance(answer, Result) and answer.job == "pagerank":
        measurement.tolerance = answers.allowed_distance(answer.options)
        ranks = answers.ranks(answer)
        if not ranks_file.exists():
            np.save(ranks_file, ranks)
        elif len(set(measurement.answers)) == 1:
            measurement.drift = max(measurement.drift, answers.largest_distance([np.load(ranks_file), ranks]))
