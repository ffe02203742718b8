"""Each stated limit, at its real value: past it the command refuses in one line, in little memory."""

import bz2
import gzip
import lzma
import sys
import zipfile

import openpyxl
import pytest

import mrlab
import references
from commands import capped, refusal
from mrlab import MrlabError
from mrlab.formats.streams import zstd

MIB = 2**20


@pytest.mark.parametrize(
    ("command", "limit", "remedy"),
    [
        ("wordcount --memory 350MB", 8, "break it up, or raise --memory"),
        ("tfidf --memory 100GB --split-size 1GB", 512, "break it up"),
        ("pagerank", 256, "break it up"),
    ],
)
def test_a_line_past_the_limit_is_refused(here, command, limit, remedy):
    with (here / "long.txt").open("wb") as file:
        file.write(b"".join(b"%d\t%d\n" % (n, n + 1) for n in range(200_000)))
        file.truncate(file.tell() + limit * MIB + 1)  # a hole, which takes no room on disk
    line = refusal(*command.split(), "long.txt")
    assert line.endswith(f"long.txt, line 200001: the line is over {limit} MiB long; {remedy}")


def test_a_word_may_be_as_long_as_a_line(here):
    word = b"x" * (8 * MIB)
    (here / "word.txt").write_bytes(b"a\n" + word + b"\na\n")
    assert capped("wordcount", "word.txt", "--memory", "350MB", "-o", "out.txt").status == 0
    assert (here / "out.txt").read_bytes() == b"a\t2\n" + word + b"\t1\n"
    (here / "word.txt").write_bytes(b"a\n" + word + b"x\na\n")
    assert "line 2: the line is over 8 MiB long" in refusal("wordcount", "word.txt", "--memory", "350MB")


def test_a_document_past_the_limit_is_refused(here):
    (here / "books").mkdir()
    (here / "books/huge.txt").write_bytes(b"some words\n" * 1_000_000)
    assert "huge.txt: one document of over 8 MiB" in refusal("tfidf", "books", "--memory", "350MB", memory=350e6)


@pytest.mark.parametrize("codec", [gzip, bz2, lzma, zstd], ids=["gzip", "bzip2", "xz", "zstd"])
def test_a_packed_bomb_is_refused(here, codec):
    (here / "bomb").write_bytes(codec.compress((b"a" * 1023 + b"\n") * 1024) * 10_000)  # 10 GB
    assert "bomb: it unpacks to over 200 times its size" in refusal("wordcount", "bomb", memory=400e6)


@pytest.mark.parametrize("name", ["bomb.zip", "bomb.xlsx"])
def test_an_archived_bomb_is_refused(here, name):
    with (
        zipfile.ZipFile(here / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as member,
    ):
        member.writelines([b" " * MIB] * 257)
    assert f"{name}: it unpacks to over 200 times its size" in refusal("wordcount", name, memory=400e6)
    assert not list((here / "scratch").iterdir())


def test_a_sheet_of_too_many_cells_is_refused(here):
    book = openpyxl.Workbook()
    for row in (["id", "text"], ["a", "tea"]):
        book.active.append(row)
    book.active["XFD1048576"].number_format = "0.00"
    book.save("formatted.xlsx")
    assert capped("wordcount", "formatted.xlsx", "-o", "out.txt").status == 0
    assert (here / "out.txt").read_text() == "tea\t1\n"
    book.active["XFD1048576"] = "stray"
    book.save("stray.xlsx")
    assert "stray.xlsx: a sheet spans over 200,000,000 cells" in refusal("wordcount", "stray.xlsx", memory=400e6)
    book.create_sheet("good").append(["text"])
    book["good"].append(["milk"])
    book.save("two.xlsx")
    assert "spans over" in refusal("wordcount", "two.xlsx", "--sheet", book.active.title, memory=400e6)
    assert mrlab.wordcount("two.xlsx", sheet="good").table["word"].tolist() == ["milk"]


@pytest.mark.parametrize("job", ["pagerank", "friends"])
def test_too_many_nodes_are_refused(here, job):
    (here / "huge.mtx").write_text("%%MatrixMarket matrix coordinate pattern general\n500000001 500000001 1\n1 2\n")
    assert "huge.mtx, line 2: over 500,000,000 nodes" in refusal(job, "huge.mtx", memory=400e6)


def test_too_many_links_for_one_task_are_refused(here):
    code = """if True:
        import numpy as np
        from mrlab.formats.blocks import Block
        from mrlab.formats.graph.adjacency import Adjacency
        from mrlab.formats.labels import Labels
        ends = Labels(np.broadcast_to(np.int32(1), 2**30))
        Adjacency.of([Block("", {"kind": 0}, node=ends, targets=ends)] * 2)"""
    last = capped("-c", code, command=[sys.executable], memory=400e6).lines[-1]
    assert last.endswith("MrlabError: over 2,147,483,647 links fell to one task; raise --partitions")


def test_all_pairs_of_500_000_documents_are_refused(here):
    (here / "many.txt").write_text("".join(f"d{n} the w{n % 1000} v{n % 777}\n" for n in range(500_000)))
    line = refusal("jaccard", "many.txt", "-o", "out.txt")
    assert all(option in line for option in ("--min-similarity", "--top-k", "--groups", "--max-pairs"))


def test_max_pairs_counts_only_the_pairs_that_would_be_listed():
    corpus = {n: f"w{n // 2}" for n in range(400)}
    assert len(mrlab.jaccard(corpus, max_pairs=1000)) == 200
    with pytest.raises(MrlabError, match="raise --max-pairs from 1,000"):
        mrlab.jaccard(dict.fromkeys(corpus, "same"), max_pairs=1000)


def test_all_candidates_around_a_hub_are_refused(here):
    (here / "star.txt").write_text("".join(f"0\t{n}\n" for n in range(1, 100_000)))
    line = refusal("friends", "star.txt", "--top-k", "1000000", "-o", "out.txt")
    assert all(part in line for part in ("100,000 users", "--top-k", "--users", "--max-pairs from 500,000,000"))
    assert len(mrlab.friends("star.txt", top_k=10**6, users=[1, 2])) == 2 * 99_998


def test_a_huge_top_k_costs_nothing_where_candidates_are_few(here):
    count = 300_000
    (here / "ring.txt").write_text("".join(f"{n}\t{(n + 1) % count}\n" for n in range(count)))
    assert capped("friends", "ring.txt", "--top-k", "1000000", "-o", "out.txt").status == 0
    expected = ("{}\t{},{}".format(n, *sorted([(n - 2) % count, (n + 2) % count])) for n in range(count))
    assert (here / "out.txt").read_text().splitlines() == list(expected)


@pytest.mark.parametrize("top_k", [200, 10**9])
def test_friends_max_pairs_counts_only_the_pairs_that_would_be_listed(top_k):
    star, path = [(0, n) for n in range(1, 300)], [(n, n + 1) for n in range(299, 1000)]
    edges = star + path
    expected = references.friends(edges, top_k)
    found = mrlab.friends(edges, top_k=top_k, max_pairs=2 * len(expected), partitions=2).table
    assert list(found.itertuples(index=False, name=None)) == expected
    with pytest.raises(MrlabError, match="raise --max-pairs"):
        mrlab.friends(edges, top_k=top_k, max_pairs=len(expected) // 2)


@pytest.mark.parametrize("partitions", [1, 8, 16])
def test_an_answer_within_max_pairs_is_given_at_any_number_of_partitions(partitions):
    star, pairs = [(0, n) for n in range(1, 11)], [(n, n + 1) for n in range(100, 140, 2)]
    assert len(mrlab.friends(star + pairs, max_pairs=150, partitions=partitions)) == 90


def test_workers_yield_to_the_budget():
    budgets = {"1MB": 1, "400MB": 1, "500MB": 2, "2GB": 8}
    assert {m: mrlab.wordcount({1: "tea"}, workers=8, memory=m).summary["workers"] for m in budgets} == budgets
