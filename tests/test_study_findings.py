"""What the index concludes from measurements whose meaning is known."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from mrlab import MrlabError
from mrlab.study import findings
from mrlab.study.measurements import Measurement
from mrlab.study.outcome import Outcome, Place, Row, Run

STORED = Path(__file__).parent / "stored" / "study-1"


def row(name, *timings, places=(("local", 1), ("local", 2)), ranks=(None, None), **more):
    runs = [
        Run(Place(*place), Measurement(seconds=seconds, answers=["same"] * len(seconds), **more), None, file)
        for place, seconds, file in zip(places, timings, ranks, strict=False)
    ]
    return Row(name, "job", name, "", {run.place: run for run in runs})


def study(*rows, runner="local", sizes=(1, 2)):
    return Outcome("Title", "", "study.yml", runner, list(sizes), 3, {}, list(rows))


def test_the_headline_counts_only_clear_differences():
    gain, loss = row("a", [4, 4.2, 3.9], [2, 2.1, 1.9]), row("b", [1, 1, 1], [3, 3, 3])
    overlap = row("c", [1, 2, 3], [1, 1.2, 1.3])
    assert findings.headline(study(gain, loss, overlap)) == (
        "A bigger cluster helped in some cases. Against 1 worker, 2 workers were clearly faster in 1 of 3 cases, "
        "clearly slower in 1 and not clearly different in 1. "
        "The largest gain was job on a: from 4.00 s to 2.00 s, or 2.00× faster. "
        "The largest loss was job on b: from 1.00 s to 3.00 s, or 3.00× slower."
    )
    assert findings.headline(study(gain)).startswith("A bigger cluster helped. ")
    assert findings.headline(study(loss, overlap)).startswith("A bigger cluster did not help. ")
    assert findings.headline(study(overlap)).startswith("A bigger cluster made no clear difference. ")
    assert "cannot say whether" in findings.headline(study(row("a", [1.0]), sizes=[1]))


def test_hadoop_is_set_against_one_local_worker():
    places, ranks = [("local", 1), ("hadoop", 1), ("hadoop", 3)], [None] * 3
    small = row("small", [1], [9], [8], places=places, ranks=ranks)
    large = row("large", [90], [99], [30], places=places, ranks=ranks)
    assert "never overtook" in findings.against_one_worker(study(small, runner="hadoop", sizes=[1, 3]))
    both = findings.against_one_worker(study(small, large, runner="hadoop", sizes=[1, 3]))
    assert both == "The cluster overtook one local worker in 1 of 2 cases: job on large (3.00× faster)."


@pytest.mark.parametrize(("shift", "agreed"), [(4e-9, True), (6e-9, False)])
def test_ranks_agree_within_their_tolerance(tmp_path, shift, agreed):
    files = [tmp_path / "one.npy", tmp_path / "two.npy"]
    np.save(files[0], [0.25, 0.75])
    np.save(files[1], [0.25 + shift, 0.75 - shift])
    assert row("graph", [1], [1], ranks=files, tolerance=1e-8).agreement.agreed is agreed


def test_a_name_stays_text_in_the_csv():
    lines = list(csv.DictReader(study(row("=1+1", [1.5], [2.5])).csv().splitlines()))
    assert [(line["dataset"], line["seconds"]) for line in lines] == [("'=1+1", "1.5"), ("'=1+1", "2.5")]


def test_measurements_of_format_1_still_open():
    outcome = Outcome.load(STORED)
    (only,) = outcome.rows
    assert {str(place): measured.median for place, measured in only.finished.items()} == {"1 worker": 3, "2 workers": 2}
    assert only.agreement.agreed


def test_measurements_of_a_later_format_are_refused(tmp_path):
    (tmp_path / "study.json").write_text(json.dumps({"mrlab": "study", "version": 2}))
    with pytest.raises(MrlabError, match="a newer mrlab wrote this"):
        Outcome.load(tmp_path)


def test_a_busy_machine_is_reported():
    quiet, busy = row("a", [1], [1], busy=0.1), row("b", [1], [1], busy=0.9)
    assert findings.disturbance(study(quiet)) == ""
    assert "busy during 2 of 4 runs" in findings.disturbance(study(quiet, busy))
