"""Documents read the same however they were saved."""

import csv
import gzip
import io
import json
import random
import zipfile
from collections import Counter

import chardet
import pandas as pd
import pytest

import mrlab
import references
from mrlab import MrlabError, inputs
from mrlab.formats.lines import ENCODINGS, detect
from mrlab.formats.storage import InputFile
from references import rounded, rows, words
from saved_forms import CONTAINERS
from typed_files import typed_corpus

KNOWN = ["the", "café", "Zoë", "déjà", "très", "nan", "null", "tea,", '"quoted"', "l’été", "5", "a;b", "garçon"]


def some_corpus(seed):
    rng = random.Random(seed)
    return {f"d{n}": " ".join(rng.choices(KNOWN, k=rng.choice([0, 4, 9]) if n else 5)) for n in range(15)}


def terms_of(source, **options):
    return {name: words(text) for frame in inputs.documents(source, **options) for name, text in frame.rows()}


def table(header, row, top=(), **dialect):
    def write(corpus):
        text = io.StringIO()
        body = [row(name, words) for name, words in corpus.items()]
        csv.writer(text, lineterminator="\n", **dialect).writerows([*top, *filter(None, [header]), *body])
        return text.getvalue()

    return write


def lines(line):
    return lambda corpus: "".join(line(name, text) + "\n" for name, text in corpus.items())


FORMS = {
    "spaces.txt": lines("{} {}".format),
    "tabs.txt": lines("{}\t{}".format),
    "no-break-spaces.txt": lines("{}\xa0{}".format),
    "indented.txt": lines("  {}   {}".format),
    "header.txt": lambda corpus: "id\ttext\n" + lines("{}\t{}".format)(corpus),
    "doc-id.txt": lambda corpus: "doc_id\tbody\n" + lines("{}\t{}".format)(corpus),
    "pandas-unnamed.txt": lambda corpus: "0\t1\n" + lines("{}\t{}".format)(corpus),
    "pandas-unnamed.csv": table([0, 1], lambda *row: row),
    "pandas-series.csv": table(["", 0], lambda *row: row),
    "r-unnamed.csv": table(["V1", "V2"], lambda *row: row, quoting=csv.QUOTE_ALL),
    "unquoted.tsv": lines("{}\t{}".format),
    "plain.csv": table(["id", "text"], lambda *row: row),
    "headless.csv": table(None, lambda *row: row),
    "semicolons.csv": table(["Text", "Doc ID"], lambda *row: row[::-1], delimiter=";"),
    "title.csv": table(["", "doc_id", "year", "body"], lambda a, b: ["", a, 1999, b], [["My export", "", "", ""], []]),
    "lines-in-cells.csv": table(["id", "text", "label"], lambda a, b: [a, b.replace(" ", "\n"), "x"]),
    "all-quoted.tsv": table(["name", "content"], lambda *row: row, delimiter="\t", quoting=csv.QUOTE_ALL),
    "records.jsonl": lines(lambda a, b: json.dumps({"id": a, "text": b or None, "n": 1}, ensure_ascii=False)),
    "records.json": lines(lambda a, b: json.dumps({"body": b, "id": a, "tags": []})),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_in_every_container(tmp_path, name):
    for seed, (container, save) in enumerate(CONTAINERS.items()):
        corpus = some_corpus(seed)
        terms = {document: words(text) for document, text in corpus.items()}
        path = save(FORMS[name](corpus), tmp_path / name)
        result = mrlab.tfidf(path, split_size=random.Random(seed).randint(5, 300))
        assert rounded(rows(result)) == rounded(references.tfidf(terms)), container


def test_tables_and_objects(tmp_path):
    corpus = some_corpus(0)
    frame = pd.DataFrame({"id": list(corpus), "text": [text or None for text in corpus.values()]})
    frame.to_parquet(tmp_path / "a.parquet", row_group_size=2)
    frame.to_excel(tmp_path / "a.xlsx", index=False, startrow=1)
    frame.to_csv(tmp_path / "a.csv")
    frame.set_index("id").rename_axis(None).to_parquet(tmp_path / "indexed.parquet")
    indexed = frame.set_index("id")
    objects = [frame, indexed, indexed["text"], frame.astype(object), frame.set_axis(["ref", "abstract"], axis=1)]
    for source in [*tmp_path.iterdir(), *objects]:
        assert rows(mrlab.tfidf(source, split_size=300)) == rows(mrlab.tfidf(corpus))
        assert rows(mrlab.wordcount(source)) == rows(mrlab.wordcount(corpus))


def test_columns_are_asked_for_where_the_choice_is_not_plain(tmp_path):
    (tmp_path / "a.csv").write_text("ref,title,abstract\n7,One,first text\n8,Two,\n")
    with pytest.raises(MrlabError, match="'ref', 'title', 'abstract' holds the text"):
        mrlab.tfidf(tmp_path / "a.csv")
    with pytest.raises(MrlabError, match="did you mean 'abstract'"):
        mrlab.tfidf(tmp_path / "a.csv", text_column="abstrct")
    found = terms_of(tmp_path / "a.csv", id_column="ref", text_column=["title", "abstract"])
    assert found == {"7": ["one", "first", "text"], "8": ["two"]}


def test_a_workbook_of_several_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for sheet in ("old", "new"):
            pd.DataFrame({"id": [1, 2], "text": [sheet, "x"]}).to_excel(book, sheet_name=sheet, index=False)
    with pytest.raises(MrlabError, match="'old', 'new'; choose with --sheet"):
        mrlab.tfidf(tmp_path / "a.xlsx")
    assert terms_of(tmp_path / "a.xlsx", sheet="new") == {"1": ["new"], "2": ["x"]}


def test_a_folder_its_zip_and_a_glob(tmp_path):
    files = {
        "a.txt": "café au lait".encode("cp1252"),
        "deep/er/b [1].txt": "café noir".encode("utf-16"),
        "deep/empty.txt": b"",
        "_notes.txt": gzip.compress(b"tea"),
        ".DS_Store": b"\0\0\0\1Bud1",
        ".git/config": b"hidden",
        "_SUCCESS": b"",
        "cover.png": b"\x89PNG\r\n\x1a\n\0\0\0",
    }
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for name, content in files.items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / name).write_bytes(content)
            archive.writestr(name, content)
    terms = {
        "a.txt": ["café", "au", "lait"],
        "deep/er/b [1].txt": ["café", "noir"],
        "deep/empty.txt": [],
        "_notes.txt": ["tea"],
    }
    for source in ("in", "in.zip", "in/**/*.txt"):
        assert terms_of(tmp_path / source) == terms
    summary = mrlab.tfidf(tmp_path / "in").summary
    assert summary["left_out"] == [".DS_Store", ".git", "_SUCCESS", "cover.png"]
    assert summary["not_utf8"] == {"a.txt": "cp1252", "deep/er/b [1].txt": "utf-16"}
    assert list(terms_of([tmp_path / "in/a.txt", tmp_path / "in/deep/empty.txt"])) == ["a.txt", "deep/empty.txt"]


def test_parts_hold_a_document_per_line(tmp_path):
    (tmp_path / "part-00000").write_text("my first\ttea milk\n")
    (tmp_path / "part-r-00001").write_text("b\ttea\nc\t\n")
    assert terms_of(tmp_path) == {"my first": ["tea", "milk"], "b": ["tea"], "c": []}
    assert list(terms_of(tmp_path, documents="files")) == ["part-00000", "part-r-00001"]


def test_lines_without_ids(tmp_path):
    (tmp_path / "a.txt").write_text("tea milk\n\ntea lemon\n")
    assert terms_of(tmp_path / "a.txt", ids="row") == {"1": ["tea", "milk"], "2": ["tea", "lemon"]}
    assert list(mrlab.jaccard(tmp_path / "a.txt", ids="row", split_size=4).table.iloc[0][:2]) == [1, 2]
    assert rows(mrlab.wordcount(tmp_path / "a.txt")) == [("tea", 2), ("lemon", 1), ("milk", 1)]
    assert rows(mrlab.wordcount(tmp_path / "a.txt", ids="first-word")) == [("lemon", 1), ("milk", 1)]


@pytest.mark.parametrize("job", [mrlab.tfidf, mrlab.jaccard])
@pytest.mark.parametrize("split_size", [None, 20])
@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "x tea\n\ny milk\nz lemon\n\nw sugar\ny again\n", "a.txt, line 7: the id 'y' is on line 3 too"),
        ("a.csv", 'id,text\nx,"two\nlines"\ny,b\nx,c\n', "a.csv, line 5: the id 'x' is on line 2 too"),
        ("a.txt", "The sun rose early,\nAnd birds sang;\nBut nobody came.\n", "--ids row"),
        ("a.csv", "```csv\nid,text\nx,a\ny,b\n```\n", "starts with ```"),
        ("a.txt", "The cat sat.\nA dog ran.\nBirds fly.\nMy tea is cold.\nWe like it.\n", "--ids row"),
        ("a.csv", "I like tea, and milk\nYou like coffee, and sugar\n", "--text-column"),
        ("a.txt", "id text\nx tea milk\ny tea\n", "may name the columns .* remove it, or give --header no"),
        ("a.txt", "nr\tinhalt\n1\ta b\n2\tb c\n3\tc d\n", "--header yes or --header no"),
        ("a.csv", "Doc Ref,Full Story\nd1,tea\nd2,milk\n", "--header yes or --header no"),
        (
            "a.csv",
            "Movie Title,Plot Summary\nAlien,A crew meets it\nJaws,A shark eats\n",
            "--header yes or --header no",
        ),
        ("a.txt", "Loved this place.\t1\nCrust is not good.\t0\n", "reads like text, not ids; give --text-column"),
        ("a.txt", "d1 only one\n", "--documents files|lines"),
        ("a.txt", "\n \n", "it is empty"),
        ("a.csv", '\n""', "it is empty"),
        ("a.csv", "id,text\nx,tea\ny,tea, milk\n", "line 3: 3 cells for 2 columns"),
        ("a.csv", 'id,text\nx,tea\ny,"open\nz,b\n', "line 3: the quotes do not pair up"),
        ("a.csv", "id,text\nx,tea\n,milk\n", "line 3: the id is empty"),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"id": 2, "text": "b"}\n{"id": 3\n', "line 3: not a JSON object"),
        ("a.json", '[\n{"id": 1, "text": "a"},\n{"id": 2, "text": "b"}\n]\n', "JSON Lines"),
        ("a.parquet", "PAR1 not really", "cannot be read as Parquet"),
        ("a.xlsx", "not a workbook", "cannot be read as a workbook"),
        ("a.zip", "PK\3\4 not an archive", "cannot be unzipped"),
        ("a.pdf", "%PDF-1.4 and so on", "not text"),
    ],
)
def test_refusals(tmp_path, job, split_size, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(MrlabError, match=message):
        job(tmp_path / name, split_size=split_size, partitions=3)


@pytest.mark.parametrize("texts", [["tea milk", "tea"], ["Is it tea? Yes.", "tea " * 200], ("tea milk",)])
def test_a_list_of_texts_is_pointed_to_a_dict(texts):
    with pytest.raises(MrlabError, match="pass a dict or Series"):
        mrlab.tfidf(texts)


def test_a_list_of_files_with_spaces_is_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("my tea", "my milk"):
        (tmp_path / name).write_text(name)
    assert (
        terms_of(["my t*", "my m*"]) == terms_of(["my tea", "my milk"]) == {n: n.split() for n in ("my tea", "my milk")}
    )
    with pytest.raises(MrlabError, match="my sugar: no such file, folder or dataset; check the path, or see"):
        mrlab.tfidf(["my tea", "my sugar"])


@pytest.mark.parametrize("pattern", ["my data/**/part-*", "my dat?/a/b/*", "my dat[a]"])
def test_a_list_of_one_glob_with_a_space(tmp_path, monkeypatch, pattern):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my data/a/b").mkdir(parents=True)
    (tmp_path / "my data/a/b/part-00000").write_text("x tea\n")
    assert terms_of([pattern]) == {"x": ["tea"]}


@pytest.mark.parametrize(
    "text",
    [
        "Document, review, and sign the form.\nThen post it",
        "Document, review, sign\nThen, post, it",
        "ID, text, and photo are needed.\nBring them",
        "0\t1\n0\t2\n1\t2",
        "V1\tV2\ntea\tmilk",
    ],
)
def test_every_word_of_a_plain_file_counts(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    assert dict(rows(mrlab.wordcount(tmp_path / "a.txt"))) == Counter(words(text))


@pytest.mark.parametrize(("name", "separator"), [("a.txt", "\t"), ("a.csv", ",")])
@pytest.mark.parametrize("corpus", [{"0": "1", "1": "2 3", "2": "1 3"}, {"V1": "V2", "V2": "V1 V3"}])
def test_a_first_document_that_looks_like_made_up_names(tmp_path, name, separator, corpus):
    (tmp_path / name).write_text(lines(f"{{}}{separator}{{}}".format)(corpus))
    assert terms_of(tmp_path / name) == {document: words(text) for document, text in corpus.items()}


def test_small_corpora_as_people_type_them(tmp_path):
    questions = []
    for seed in range(1000):
        typed = typed_corpus(random.Random(seed))
        found, asked = typed.read(terms_of, tmp_path)
        assert found == {name: text.split() for name, text in typed.content.items()}, typed.text
        questions.append(asked)
    assert questions.count(0) > 0.9 * len(questions)


def test_no_book_is_taken_for_lines_with_ids(shared):
    for path in sorted((shared / "books").iterdir(), key=lambda path: path.stat().st_size)[:12]:
        with pytest.raises(MrlabError, match="--ids row"):
            mrlab.tfidf(path)


@pytest.mark.parametrize("split_size", [None, 30])
def test_decoding_is_strict(tmp_path, split_size):
    (tmp_path / "a.txt").write_bytes("café\r\n".encode() * 20 + b"caf\xe9 x\r\n")
    with pytest.raises(MrlabError, match=r"a\.txt, line 21: not valid utf-8"):
        mrlab.wordcount(tmp_path / "a.txt", encoding="utf-8", split_size=split_size)


def test_an_encoding_can_be_named(tmp_path):
    (tmp_path / "a.txt").write_bytes("Łódź".encode("cp1250"))
    assert rows(mrlab.wordcount(tmp_path / "a.txt", encoding="cp1250")) == [("łódź", 1)]


def test_a_cut_archive_is_refused(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"word " * 1000)[:-9])
    with pytest.raises(MrlabError, match="damaged or cut short"):
        mrlab.wordcount(tmp_path / "a.txt.gz")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "label,text\npos,good tea\npos,fine\n"),
        ("a.csv", "sentence,label\ngood tea,pos\nfine,neg\n"),
        ("a.csv", "headline,is_sarcastic\ngood tea,1\nfine,0\n"),
        ("a.jsonl", '{"question": "good tea", "score": 1}\n{"question": "fine", "score": 0}\n'),
        ("a.txt", "\ttext\n0\t\n1\tgood tea\n2\tfine\n"),
    ],
)
def test_labels_are_neither_ids_nor_texts(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert {name: terms for name, terms in terms_of(tmp_path / name).items() if terms} == {
        "1": ["good", "tea"],
        "2": ["fine"],
    }


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Questo è un libro", "cp1252"),
        ("Il va à la gare", "cp1252"),
        ("кошка пьёт чай", "cp1251"),
        ("猫が好きです", "cp932"),
    ],
)
def test_short_texts_are_read_right_or_asked_about(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_text(text, encoding=encoding)
    try:
        assert terms_of(tmp_path) == {"a.txt": words(text)}
    except MrlabError as error:
        assert (encoding, "give its --encoding" in str(error)) == ("cp1252", True)


@pytest.mark.parametrize("texts", [["1 2 3", "2 3"], ["science fiction", "romance novel"]])
def test_several_terms_in_a_cell_are_no_label(tmp_path, texts):
    frame = pd.DataFrame({"title": ["The Left Hand", "Far from Home"], "category": texts})
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.to_parquet(tmp_path / "a.parquet")
    for path in tmp_path.iterdir():
        assert terms_of(path) == {title: text.split() for title, text in frame.to_numpy()}


def test_joined_tables_repeat_their_header(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\na,tea milk\n\ufeffid,text\nb,tea\n", encoding="utf-8-sig")
    assert rows(mrlab.wordcount(tmp_path / "a.csv")) == [("tea", 2), ("milk", 1)]
    (tmp_path / "b.csv").write_text("text\ntea\ntext\n")
    assert rows(mrlab.wordcount(tmp_path / "b.csv")) == [("tea", 1), ("text", 1)]


@pytest.mark.parametrize("encoding", ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252", "cp1251"])
def test_encodings_are_named_as_chardets_public_call_names_them(encoding):
    text = "Съешь же ещё этих мягких булок " if encoding == "cp1251" else "Voilà, un café très apprécié "
    data = (text * 9).encode(encoding, "ignore")
    public = chardet.detect(data, include_encodings=ENCODINGS, compat_names=False)
    assert detect(InputFile("a", "a", len(data)), data) == public["encoding"] == encoding
