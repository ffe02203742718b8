"""Output files hold exactly the answer, run nothing in a spreadsheet, and keep away from the input."""

import csv
import json

import pandas as pd
import pytest

import mrlab
from mrlab import MrlabError, inputs
from references import random_corpus, random_edges

HOSTILE = ["=1+1", "+SUM(A1)", "-x", "@cmd", "'=quoted", "-5", "+3.5", 'say "hi", ok', "'tis", "007", "<b>"]


@pytest.mark.parametrize("job", ["wordcount", "tfidf", "jaccard", "friends", "pagerank"])
def test_every_format_holds_the_table(tmp_path, job):
    result = getattr(mrlab, job)(random_edges(0) if job in ("friends", "pagerank") else random_corpus(0), partitions=3)
    readers = {"parquet": pd.read_parquet, "csv": pd.read_csv, "tsv": lambda path: pd.read_csv(path, sep="\t")}
    for extension, read in readers.items():
        result.write(tmp_path / "new" / f"out.{extension}")
        pd.testing.assert_frame_equal(read(tmp_path / "new" / f"out.{extension}"), result.table)
    assert len(result) == len(result.table) > 10
    pd.testing.assert_frame_equal(result.head(3), result.table.head(3))


def test_an_empty_answer_still_has_its_columns(tmp_path):
    result = mrlab.jaccard({"a": "x", "b": "y"}, tmp_path / "out.parquet")
    assert list(pd.read_parquet(tmp_path / "out.parquet")) == list(result.table) == ["a", "b", "shared", "similarity"]
    result.write(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == b"a,b,shared,similarity\n"


@pytest.mark.parametrize(("extension", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_formulas_stay_text_and_read_back(tmp_path, extension, delimiter):
    path, corpus = tmp_path / f"out.{extension}", dict.fromkeys(HOSTILE, "same")

    def cells():
        with path.open(encoding="utf-8", newline="") as file:
            return [cell for row in list(csv.reader(file, delimiter=delimiter))[1:] for cell in row[:2]]

    result = mrlab.jaccard(corpus, path)
    assert set(cells()) == {f"'{name}" for name in HOSTILE[:5]} | set(HOSTILE[5:])
    assert result.summary["cells_escaped"] == 5 * (len(HOSTILE) - 1)
    assert {name for frame in inputs.edges(path) for row in frame.rows() for name in row} == set(HOSTILE)
    mrlab.jaccard(corpus, path, raw=True)
    assert set(cells()) == set(HOSTILE)


@pytest.mark.parametrize(
    ("job", "source"),
    [
        ("tfidf", {"a\tb": "x", "c": "y"}),
        ("tfidf", {"a\nb": "x", "c": "y"}),
        ("jaccard", {"a, b": "x", "c": "x"}),
        ("friends", [("a,b", "c"), ("c", "d")]),
        ("pagerank", [("c", "a,b")]),
    ],
)
def test_an_id_that_txt_cannot_hold_is_refused(tmp_path, job, source):
    (tmp_path / "out.txt").write_text("earlier")
    with pytest.raises(MrlabError, match="cannot hold"):
        getattr(mrlab, job)(source, tmp_path / "out.txt")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.txt", "earlier")]


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("in/a.txt", "in/../in/a.txt", "overwrite the input"),
        ("in/a.txt", "link.txt", "overwrite the input"),
        ("in", "link.txt", "overwrite the input"),
        ("in", "in/new/out.txt", "read it next time"),
        ("in/*.txt", "in/out.txt", "read it next time"),
        ("**/a*.txt", "answer.txt", "read it next time"),
        ("in", "out.xml", "unknown output format"),
        ("in", "link.txt/out.txt", "cannot write"),
    ],
)
def test_output_keeps_away_from_the_input(tmp_path, monkeypatch, source, output, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text("tea")
    (tmp_path / "link.txt").hardlink_to(tmp_path / "in/a.txt")
    with pytest.raises(MrlabError, match=message):
        mrlab.wordcount(source, output)
    with pytest.raises(MrlabError, match=message):
        mrlab.wordcount(source).write(output)
    assert (tmp_path / "in/a.txt").read_text() == "tea"
    mrlab.wordcount("in/*.txt", "in/out.csv")


def test_the_summary_file(tmp_path):
    result = mrlab.pagerank(random_edges(0), summary=tmp_path / "summary.json", iterations=4)
    saved = json.loads((tmp_path / "summary.json").read_text(encoding="utf-8"))
    assert (saved["nodes"], saved["edges"], saved["dangling"]) == (result.nodes, 160, result.dangling)
    assert [row["node"] for row in saved["top"]] == list(result.table["node"][:10])
    assert saved["changes"] == result.changes == sorted(result.changes, reverse=True)
    assert len(saved["changes"]) == 4
    assert [step["records"] for step in saved["steps"]] == list(result.steps["records"])


def test_text_stays_text_on_every_screen():
    result = mrlab.tfidf({"<script>alert(1)</script>": "a", "\x1b[2Jclear": "b"})
    assert "<script>" not in result._repr_html_()
    assert "&lt;script&gt;" in result._repr_html_()
    assert "\x1b" not in result.preview()
