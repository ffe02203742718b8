"""The command as a process: what it prints, and its exit status."""

import gzip
import os
import subprocess
import sys

import pytest

from commands import COMMAND, SECONDS, many_documents
from mrlab.cli import main


def test_help_imports_no_numeric_library():
    code = "import sys; from mrlab.cli import build_parser; build_parser().format_help(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "mrlab.options" in modules
    assert not {"numpy", "polars", "numba", "pandas", "pyarrow"} & set(modules)


def test_standard_input_to_a_pipe_in_utf8(here):
    done = subprocess.run(
        [*COMMAND, "wordcount", "-", "--workers", "1"],
        input=gzip.compress("Été été 红\r\n".encode()),
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert (done.returncode, done.stdout) == (0, "été\t2\n红\t1\n".encode())
    assert b"2 rows" in done.stderr
    assert not list((here / "scratch").iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tfidf missing.txt", "missing.txt: no such file"),
        ("tfidf scratch", "no files to read"),
        ("wordcount empty.txt", "empty.txt: it is empty"),
        ("pagerank docs.txt --weighted", "docs.txt, line 1: 'milk': a weight must be"),
        ("jaccard docs.txt --min-similarity 2", "--min-similarity cannot be '2'; it takes a number from 0 to 1"),
        ("jaccard docs.txt --groups --top-k 2", "contradict each other"),
        ("tfidf docs.txt --min-df 3 --max-df 2", "contradict each other"),
        ("tfidf docs.txt --min-df 3", "leave no term"),
        ("tfidf docs.txt --workers 0", "a whole number from 1"),
        ("tfidf docs.txt --memory lots", "such as 500MB"),
        ("tfidf docs.txt --encoding klingon", "name of a text encoding"),
        ("tfidf docs.txt --stop-words englsh", "englsh: no such file"),
        ("tfidf docs.txt --top", "expected one argument"),
        ("tfidf docs.txt --damping 0.5", "unrecognized arguments"),
        ("pagerank docs.txt --damping 1", "need not converge"),
        ("wordcount python-docs", "both a dataset and a path"),
    ],
)
def test_a_mistake_is_one_line_and_loses_nothing(here, capsys, arguments, message):
    for name in ("empty.txt", "python-docs"):
        (here / name).touch()
    (here / "out.txt").write_text("earlier")
    job, *rest = arguments.split()
    assert main([job, "--quiet", "-o", "out.txt", *rest]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert (here / "out.txt").read_text() == "earlier"


def test_a_closed_pipe_ends_quietly(here):
    many_documents(here / "docs.txt", 5000)
    with subprocess.Popen([*COMMAND, "tfidf", "docs.txt", "--quiet"], stdout=-1, stderr=-1) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait(SECONDS)) == (b"", 0)
