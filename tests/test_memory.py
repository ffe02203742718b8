"""`--memory` holds, whatever the input's shape; where it cannot, the summary says so."""

import bz2
import gzip
import json
import lzma

import numpy as np
import polars as pl
import pytest

import mrlab
from commands import capped, refusal
from mrlab import catalog
from mrlab.formats.sources import find_files
from mrlab.formats.streams import zstd
from mrlab.formats.survey import plain_size


def assert_holds(*arguments):
    arguments = *arguments, "--memory", "500MB"
    ended = capped(*arguments)
    ended = capped(*arguments) if ended.compiled else ended  # the compiler's memory is outside the budget
    assert ended.status == 0
    assert ended.peak <= 500e6
    assert not [line for line in ended.lines if line.startswith("memory")]


@pytest.mark.parametrize(
    ("job", "dataset", "options"),
    [
        ("wordcount", "books", ["--ngrams", "2"]),
        ("tfidf", "documents", []),
        ("tfidf", "documents", ["--workers", "8"]),
        ("jaccard", "documents", ["--min-similarity", "0.5"]),
        ("friends", "social", []),
        ("pagerank", "web", []),
    ],
)
def test_the_budget_holds(here, monkeypatch, job, dataset, options):
    monkeypatch.setenv("XDG_CACHE_HOME", str(here / "cache"))
    assert_holds(job, str(catalog.get(f"{dataset}-large")), "-o", "out.parquet", *options)


def documents(count, length, vocabulary):
    words = pl.Series(np.random.default_rng(0).integers(0, vocabulary, (count, length)))
    text = "w" + words.arr.to_list().cast(pl.List(pl.String)).list.join(" w")
    return pl.DataFrame({"id": np.arange(count), "text": text})


def repeated_texts():
    return documents(100, 200, 10**5)[np.arange(25_000) % 100].with_columns(id=np.arange(25_000))


def named_links():
    ends = np.random.default_rng(0).integers(0, 10**6, (2, 400_000))
    return pl.DataFrame({"source": ends[0], "target": ends[1]}).select(("user_" + pl.all().cast(pl.String)).name.keep())


def hub(links=3_000_000):
    return pl.DataFrame({"a": 0, "b": np.arange(links)})


SHAPES = {
    "a huge vocabulary": (lambda: documents(25_000, 100, 10**8), "wordcount in.txt -o out.csv"),
    "well-packed Parquet": (repeated_texts, "tfidf in.parquet -o out.parquet"),
    "many neighbours": (lambda: documents(50_000, 1, 400), "jaccard in.txt --top-k 100 -o out.parquet"),
    "string ids": (named_links, "friends in.txt -o out.txt"),
    "a hub": (hub, "pagerank in.txt -o out.txt"),
    "a hub of friends": (hub, "friends in.txt -o out.txt --top-k 1"),
    "n-grams of long documents": (lambda: documents(3, 1_000_000, 10**5), "tfidf in.txt --ngrams 2 -o out.parquet"),
    "shingles of long documents": (lambda: documents(2, 1_000_000, 10**5), "jaccard in.txt --ngrams 3 -o out.txt"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_budget_holds_for_other_shapes(here, shape):
    make, command = SHAPES[shape]
    if "in.parquet" in command:
        make().write_parquet("in.parquet")
    else:
        make().write_csv("in.txt", include_header=False, separator="\t")
    assert_holds(*command.split())


def test_the_list_of_a_hub_is_written_in_order(here):
    hub(1_200_000).sample(fraction=1, shuffle=True, seed=0).write_csv("in.txt", include_header=False)
    mrlab.pagerank("in.txt", "out.txt", iterations=1)
    (line,) = (line for line in (here / "out.txt").read_text().splitlines() if line.startswith("0\t"))
    assert line.split("\t")[2] == ",".join(map(str, range(1_200_000)))


@pytest.mark.parametrize(
    ("make", "command", "cause"),
    [
        (lambda: hub(4_000_000), "pagerank in.txt", "the 4,000,000 links of one node take 260 MB"),
        (lambda: hub(4_000_000), "friends in.txt", "links of one node take 260 MB"),
        (lambda: hub(2_400_000).select("b", "a"), "jaccard in.txt --groups", "the names of 2,400,000 documents take"),
        (lambda: documents(2, 700_000, 10**5), "tfidf in.txt --ngrams 1-4", "line 1: the line is over 2 MiB long"),
    ],
    ids=["links", "friends", "names", "n-grams"],
)
def test_what_one_task_cannot_hold_is_refused(here, make, command, cause):
    make().write_csv("in.txt", include_header=False, separator="\t")
    line = refusal(*command.split(), "--memory", "500MB")
    assert cause in line
    assert line.endswith("raise --memory")


def test_workers_are_not_lowered_for_what_no_task_holds(here):
    (here / "books").mkdir()
    for name in "ab":
        (here / "books" / name).write_text("tea")
    with (here / "books/film.png").open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        file.truncate(10**8)
    assert mrlab.tfidf("books", workers=2, memory="600MB").summary["workers"] == 2
    documents(5000, 2, 10**6).with_columns(notes=pl.lit("x" * 4000)).write_csv("wide.csv")
    assert mrlab.jaccard("wide.csv", workers=2, memory="600MB").summary["workers"] == 2


def test_one_long_row_is_read_where_the_budget_has_room(here):
    text = "".join(f"d{n} tea milk\n" for n in range(1000)) + "long " + "tea milk " * 700_000
    (here / "in.txt").write_text(text)
    assert mrlab.tfidf("in.txt", ngrams="1-3", workers=2, memory="1GB").summary["documents"] == 1001


@pytest.mark.parametrize("codec", [gzip, bz2, lzma, zstd], ids=["gzip", "bzip2", "xz", "zstd"])
def test_a_packed_file_counts_for_what_it_holds(tmp_path, codec):
    text = documents(10, 500, 10**4).write_csv().encode() * 10
    packed = codec.compress(text)
    copies = 2**21 // len(packed)
    (tmp_path / "packed").write_bytes(packed * copies)
    assert plain_size(find_files([tmp_path]).files) == pytest.approx(len(text) * copies, rel=0.25)


def test_a_budget_that_cannot_be_kept_is_named_in_the_summary(here):
    ended = capped("wordcount", "docs.txt", "--memory", "50MB", "-o", "out.txt", "--summary", "summary.json")
    assert ended.status == 0
    assert len([line for line in ended.lines if "over its budget of 50 MB" in line]) == 1
    over = json.loads((here / "summary.json").read_text())["over_budget"]
    assert over == {"budget": 50e6, "peak": pytest.approx(ended.peak, rel=0.2)}
