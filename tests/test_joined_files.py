"""Files that were joined, cut apart or piped, and lines that are unlike all before them."""

import gzip
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import mrlab
from commands import capped, refusal
from mrlab import MrlabError
from references import rows
from saved_forms import edges

LINKS = [("ann", "bo"), ("bo", "cy"), ("cy", "ann"), ("cy", "bo")]
TEXTS = {"11": "the café is open", "12": "the tea is cold", "13": "tea and more tea", "14": "a cold café"}


@pytest.mark.parametrize("name", ["part-0000{}.csv", "links{}.csv"])
@pytest.mark.parametrize("options", [{}, {"source_column": "source", "target_column": "target"}])
@pytest.mark.parametrize(("columns", "index"), [(["source", "target"], True), (["target", "source"], False)])
def test_links_whose_first_file_has_the_only_header(tmp_path, name, options, columns, index):
    frame = pd.DataFrame(LINKS * 3, columns=["source", "target"])[columns]
    for number, part in enumerate([frame[:2], frame[2:]]):
        part.to_csv(tmp_path / name.format(number), header=not number, index=index)
    if name.startswith("links") and not options:  # they need not be of one table
        with pytest.raises(MrlabError, match=r"links1\.csv: it has no header"):
            edges(tmp_path)
        return
    assert edges(tmp_path, **options) == LINKS * 3
    assert rows(mrlab.friends(tmp_path, split_size=20, **options)) == rows(mrlab.friends(LINKS))


def test_texts_whose_first_file_has_the_only_header(tmp_path):
    frame = pd.DataFrame(TEXTS.items(), columns=["id", "text"])
    frame[:2].to_csv(tmp_path / "a.csv")
    frame[2:].to_csv(tmp_path / "b.csv", header=False)
    with pytest.raises(MrlabError, match=r"b\.csv: it has no header"):
        mrlab.tfidf(tmp_path)
    assert rows(mrlab.tfidf(tmp_path, split_size=20, text_column="text")) == rows(mrlab.tfidf(TEXTS))
    for number, name in enumerate("ab"):
        (tmp_path / f"{name}.csv").rename(tmp_path / f"part-0000{number}.csv")
    assert rows(mrlab.tfidf(tmp_path, split_size=20)) == rows(mrlab.tfidf(TEXTS))


def test_a_later_part_keeps_its_lists(tmp_path):
    (tmp_path / "part-00000").write_text("user,friends\n1,2\n2,3\n")
    (tmp_path / "part-00001").write_text('3,"1,2"\n')
    assert edges(tmp_path) == [("1", "2"), ("2", "3"), ("3", "1"), ("3", "2")]


@pytest.mark.parametrize(("job", "a", "b"), [(mrlab.pagerank, "source", "target"), (mrlab.wordcount, "id", "text")])
def test_joined_files_whose_columns_differ_in_order(tmp_path, job, a, b):
    (tmp_path / "a.csv").write_text(f"{a},{b}\n" + "1234567,7654321\n" * 100_000 + f"{b},{a}\n3,4\n")
    with pytest.raises(MrlabError, match="line 100002: the header comes again"):
        job(tmp_path / "a.csv")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("split_size", [20, "1MB"])
def test_joined_files_that_each_have_a_byte_order_mark(tmp_path, encoding, split_size):
    def joined(name, top, lines):
        halves = (top + "".join(f"{line}\r\n" for line in half) for half in (lines[:2], lines[2:]))
        (tmp_path / name).write_bytes(b"".join(half.encode(encoding) for half in halves))
        return tmp_path / name

    for top in ("", "source,target\r\n"):
        ranked = mrlab.pagerank(joined("a.csv", top, ["1,2", "2,3", "3,1", "3,2"]), split_size=split_size)
        assert (sorted(ranked.table["node"]), ranked.edges) == ([1, 2, 3], 4)
    for path in (
        joined("a.txt", "", [f"{name} {text}" for name, text in TEXTS.items()]),
        joined("b.csv", '"id","text"\r\n', [f'"{name}","{text}"' for name, text in TEXTS.items()]),
        joined("c.jsonl", "", [json.dumps({"id": name, "text": text}) for name, text in TEXTS.items()]),
    ):
        assert rows(mrlab.tfidf(path, split_size=split_size)) == rows(mrlab.tfidf(TEXTS))


def after_many_numbers(path, separator, last):
    path.write_text("".join(f"{n + 7}{separator}{n // 2}\n" for n in range(170_000)) + last)
    return path


@pytest.mark.parametrize(
    ("separator", "last", "found"),
    [
        (",", '"Paris, TX",New York\n5 6\n7;8\n', [("Paris, TX", "New York"), ("5", "6"), ("7", "8")]),
        (",", "5,New York\n", [("5", "New York")]),
        ("\t", "5\t6 # note\n#7\t8\n#end\n\n(2 rows)\n", [("5", "6")]),
        ("\t", "Paris, TX\ta;b\n5,6\n", [("Paris, TX", "a;b"), ("5", "6")]),
        (" ", '"Paris, TX" Rome\n5 a,b\n', [("Paris, TX", "Rome"), ("5", "a"), ("5", "b")]),
    ],
)
def test_late_names_are_not_split(tmp_path, separator, last, found):
    assert edges(after_many_numbers(tmp_path / "a.txt", separator, last))[170_000:] == found


@pytest.mark.parametrize(
    ("last", "message", "options", "found"),
    [
        ("1 2 0.5\n", "'0.5': a node, or a link's weight", {"format": "edges"}, ("1", "2")),
        ("1 2 2020-01-31\n", "'2020-01-31': a node, or", {"format": "adjacency"}, ("1", "2020-01-31")),
    ],
)
def test_late_lines_with_two_readings(tmp_path, last, message, options, found):
    path = after_many_numbers(tmp_path / "a.txt", " ", last)
    for split_size in ("700kB", "9MB"):
        with pytest.raises(MrlabError, match=f"line 170001: {message}"):
            mrlab.pagerank(path, split_size=split_size)
    assert edges(path, **options)[-1] == found


def test_a_late_hashtag_among_names(tmp_path):
    (tmp_path / "a.txt").write_text("".join(f"n{n // 3} n{n // 2}\n" for n in range(100_000)) + "#tag n5\n")
    with pytest.raises(MrlabError, match="line 100001: '#tag' may be a node"):
        mrlab.pagerank(tmp_path / "a.txt", split_size="500kB")
    assert edges(tmp_path / "a.txt", comments=False)[-1] == ("#tag", "n5")


def test_json_lines_in_a_folder_of_json_files(tmp_path):
    lines = [json.dumps({"id": name, "text": text}) + "\n" for name, text in TEXTS.items()]
    (tmp_path / "0.json").write_text("".join(lines[:3]))
    (tmp_path / "1.json.gz").write_bytes(gzip.compress(lines[3].encode()))
    for job in (mrlab.wordcount, mrlab.tfidf):
        assert rows(job(tmp_path)) == rows(job(TEXTS))
    (tmp_path / "labels.json").write_text('{"a": 1, "b": 2}')
    assert "labels.json" in set(mrlab.tfidf(tmp_path).table["document"])


def test_a_json_key_that_comes_late(tmp_path):
    records = [{"id": n, "text": "tea"} for n in range(300)] + [{"id": 300, "title": "milk"}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert rows(mrlab.wordcount(tmp_path / "a.jsonl", text_column=["title", "text"])) == [("tea", 300), ("milk", 1)]
    with pytest.raises(MrlabError, match="unknown column 'milk'"):
        mrlab.wordcount(tmp_path / "a.jsonl", text_column="milk")


def piped(name, *arguments):
    with Path(name).open("rb") as stream:
        ended = capped(*arguments, "-o", "out.parquet", stdin=stream)
    assert ended.status == 0, ended.lines
    return list(pd.read_parquet("out.parquet").itertuples(index=False, name=None))


@pytest.mark.usefixtures("here")
@pytest.mark.parametrize("kind", ["xlsx", "parquet", "csv"])
def test_a_table_on_standard_input(kind):
    frame = pd.DataFrame(TEXTS.items(), columns=["review_id", "review"])
    getattr(frame, f"to_{kind}".replace("xlsx", "excel"))(f"a.{kind}", index=False)
    assert piped(f"a.{kind}", "wordcount", "-") == rows(mrlab.wordcount(TEXTS))


@pytest.mark.usefixtures("here")
def test_another_office_document_is_no_archive_of_texts():
    with zipfile.ZipFile("a.docx", "w") as archive:
        for name in ("[Content_Types].xml", "word/document.xml"):
            archive.writestr(name, "<w>tea</w>")
    with Path("a.docx").open("rb") as stream:
        assert "not text" in refusal("wordcount", "-", stdin=stream)


@pytest.mark.usefixtures("here")
def test_own_tables_come_back_through_standard_input():
    mrlab.jaccard({"@a": "tea", "=b": "tea"}, "pairs.csv")
    ranked = piped("pairs.csv", "pagerank", "-", "--source-column", "a", "--target-column", "b")
    assert {node for node, *_ in ranked} == {"@a", "=b"}
    options = ["pagerank", "pairs.csv", "--source-column", "a", "--target-column", "b", "--iterations", "1"]
    mrlab.pagerank("pairs.csv", "ranks.csv", source_column="a", target_column="b")
    assert piped("ranks.csv", *options, "--start", "-") == piped("ranks.csv", *options, "--start", "ranks.csv")


def test_the_file_behind_standard_input_is_not_overwritten(here):
    with Path("docs.txt").open("rb") as stream:
        assert "would overwrite" in refusal("wordcount", "-", "-o", "docs.txt", stdin=stream)
    assert (here / "docs.txt").read_text() == "a tea milk\nb tea lemon\n"
