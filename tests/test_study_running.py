"""Studies of small notebooks, through real kernels."""

import csv
import os
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import run_kernel

from mrlab import MrlabError
from mrlab.cli import main
from mrlab.study import report
from mrlab.study.execute import execute
from mrlab.study.outcome import Outcome
from study_tools import visible_text, write_notebook, write_study

LOGGING = """
    import os, pathlib, time
    with open("started.log", "a") as log:
        print(n, os.environ["POLARS_MAX_THREADS"], file=log)
    while n == 2 and pathlib.Path("hold").exists():
        time.sleep(0.05)
"""


def test_a_killed_study_resumes_and_a_finished_one_runs_nothing(tmp_path):
    write_notebook(tmp_path / "mine.ipynb", "n = 0\ncluster_size = 1", LOGGING)
    study = write_study(tmp_path, "cluster_sizes: 3\nruns: [{notebook: mine, parameters: {n: [1, 2]}}]")
    log, hold = tmp_path / "started.log", tmp_path / "hold"
    log.touch()
    hold.touch()
    with subprocess.Popen([sys.executable, "-m", "mrlab", "report", study]) as first:
        try:
            while log.read_text().count("\n") < 2 and first.poll() is None:
                time.sleep(0.05)
            with pytest.raises(MrlabError, match="another `mrlab report` is rendering here"):
                report(study)
        finally:
            first.kill()
            hold.unlink()
    rendered = report(study)
    assert (rendered.index, rendered.problems) == (tmp_path / "study" / "index.html", [])
    assert log.read_text().splitlines() == ["1 3", "2 3", "2 3"]
    written = {path: path.stat().st_mtime_ns for path in rendered.index.parent.rglob("*.*")}
    report(study)
    assert {path: path.stat().st_mtime_ns for path in rendered.index.parent.rglob("*.*")} == written


FAULTY = """
    import os, sys, time
    print(os.getcwd(), sys.prefix)
    if fault == "raise":
        raise ValueError(f"{os.path.abspath('in.txt')}, line 3: cannot read 'a {'pri'}vate line'")
    if fault == "exit":
        sys.exit(0)
    if fault == "die":
        os._exit(9)
"""


def test_failed_cells_show_in_the_index_and_the_others_still_run(tmp_path, capsys):
    write_notebook(tmp_path / "mine.ipynb", "fault = ''\nconf = None", FAULTY)
    parameters = "{fault: [raise, exit, die, none], conf: {fs.s3a.secret.key: sesame, jar: /opt/mine/x.jar}}"
    study = write_study(tmp_path, f"runs: [{{notebook: mine, parameters: {parameters}}}]")
    assert main(["report", str(study)]) == 1
    assert "a private line" in capsys.readouterr().err
    folder = tmp_path / "study"
    with (folder / "measurements.csv").open(encoding="utf-8") as file:
        assert [row["status"] for row in csv.DictReader(file)] == ["failed"] * 3 + ["finished"]
    index = visible_text((folder / "index.html").read_text(encoding="utf-8"))
    assert "3 of 4 runs failed or timed out" in index
    assert "in.txt, line 3: cannot read '…'" in index
    for path in folder.rglob("*.*"):
        for secret in (
            str(tmp_path),
            sys.prefix + os.sep,
            f"{Path.home()}{os.sep}",
            "a private line",
            "sesame",
            "/opt/",
        ):
            assert secret not in path.read_text(encoding="utf-8"), path


def test_a_cell_that_fails_without_a_traceback_fails_its_run(tmp_path):
    write_notebook(tmp_path / "mine.ipynb", "n = 0", "%no_such_magic")
    [problem] = report(write_study(tmp_path, "runs: [{notebook: mine}]")).problems
    assert "failed: a cell failed without a traceback" in problem


def test_a_cell_of_ones_own_may_begin_as_papermills_does(tmp_path):
    check = "from mrlab.study import check_parameters\ncheck_parameters(globals())"
    path = write_notebook(tmp_path / "mine.ipynb", "# Parameters\nn = 0", check)
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell("folder = 'data'"))
    nbformat.write(notebook, path)
    assert execute(path, {"n": 1}, tmp_path, {}, 60).status == "finished"
    assert "unknown parameter 'm'" in execute(path, {"m": 1}, tmp_path, {}, 60).error
    assert report(write_study(tmp_path, "runs: [{notebook: mine}]")).problems == []  # it passes no parameter
    with run_kernel() as kernel:
        replies = [kernel.execute_interactive(cell.source, allow_stdin=True, timeout=60) for cell in notebook.cells]
    assert [reply["content"]["status"] for reply in replies] == ["ok"] * 3


def test_papermill_may_inject_its_paths(tmp_path):
    write_notebook(tmp_path / "mine.ipynb", "n = 0", "import mrlab.study\nmrlab.study.check_parameters(globals())")
    options = ["--kernel", "python3", "--language", "python", "--inject-paths"]
    command = [sys.executable, "-m", "papermill", "mine.ipynb", "run.ipynb", *options]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
    assert "PAPERMILL_INPUT_PATH" in (tmp_path / "run.ipynb").read_text(encoding="utf-8")


def test_a_cell_is_stopped_at_the_time_limit(tmp_path):
    write_notebook(tmp_path / "mine.ipynb", "n = 0", "import time; time.sleep(600)")
    rendered = report(write_study(tmp_path, "timeout: 1\nruns: [{notebook: mine}]"))
    assert rendered.problems == ["mine · 1 worker timed out: stopped at the study's limit of 1 s"]
    assert "No run finished" in rendered.index.read_text(encoding="utf-8")


def test_measure_times_its_call_alone_and_answers_are_compared(tmp_path):
    cell = """
        import time
        from mrlab.study import measure
        calls = []
        time.sleep(0.5)
        measure(lambda: calls.append(1) or {"answer": cluster_size})
        assert len(calls) == 2
    """
    write_notebook(tmp_path / "mine.ipynb", "cluster_size = 1", cell)
    rendered = report(write_study(tmp_path, "cluster_sizes: [1, 2]\nrepeats: 2\nruns: [{notebook: mine}]"))
    assert rendered.problems == ["mine: the answers differ between runs"]
    assert "The answers did not agree for mine" in rendered.index.read_text(encoding="utf-8")
    seconds = [each for _, _, measured in Outcome.load(tmp_path / "study").finished for each in measured.seconds]
    assert len(seconds) == 4
    assert min(seconds) < 0.5  # not a speed: a clock that took in the sleep could never read less
