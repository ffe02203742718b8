"""Finding entries, and keeping their data."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mrlab import MrlabError, catalog
from mrlab.catalog import course
from mrlab.cli import main
from mrlab.options import WordCountOptions
from mrlab.project import find_root, template


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("mrlab.catalog.shelf.cache_folder", lambda: tmp_path / "cache")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes a project's catalog from lines of YAML, enters the project and gives its datasets folder."""
    folder = tmp_path / "my project" / "datasets"
    folder.mkdir(parents=True)

    def declare(*entries):
        (folder / "catalog.yml").write_text("datasets:\n" + "".join(f"  {entry}\n" for entry in entries), "utf-8")
        monkeypatch.chdir(folder.parent)
        return folder

    return declare


def corpus(size):
    return f"mine: {{kind: text, generator: jaccard, size: {size}}}"


def lines(path):
    return len(path.read_bytes().splitlines())


def test_the_root_is_found_from_below(project, tmp_path):
    folder = project()
    (deep := folder.parent / "notebooks" / "drafts").mkdir(parents=True)
    assert find_root(deep) == folder.parent
    assert find_root(tmp_path) is None


def test_every_shipped_entry_is_valid_and_described():
    entries = catalog.entries()
    assert template("datasets/catalog.yml").is_file()
    assert {"jaccard-small", "python-docs", "web-large", "cs246-friends"} <= {entry.name for entry in entries}
    assert all(entry.description for entry in entries)
    assert WordCountOptions.parse(catalog.lookup("gutenberg").options).strip_gutenberg is True


def test_looking_up_imports_no_numeric_library():
    code = "import sys, mrlab.catalog as c; c.lookup('gutenberg'); print({'numpy', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_outside_a_project_data_goes_to_the_cache(cache):
    assert catalog.get("jaccard-small").is_relative_to(cache)


def test_a_project_adds_and_overrides_names(project):
    folder = project(corpus("small"), "jaccard-small: {kind: text, generator: jaccard, size: medium}")
    assert catalog.get("mine") == folder / "mine.txt"
    assert lines(catalog.get("jaccard-small")) == 100
    assert catalog.get("jaccard-large") == folder / "jaccard-large.txt"


def test_a_read_only_project_keeps_what_it_has_and_uses_the_cache_for_the_rest(project, cache, monkeypatch):
    folder = project(corpus("small"))
    catalog.get("mine")
    access = os.access  # root may write anywhere, so file modes would show nothing
    monkeypatch.setattr(os, "access", lambda path, *more, **named: path != folder and access(path, *more, **named))
    assert catalog.get("mine") == folder / "mine.txt"
    assert catalog.get("jaccard-small").is_relative_to(cache)


def test_own_paths_and_option_files_are_relative_to_the_catalog(project, tmp_path, monkeypatch):
    folder = project("010: {kind: text, path: '../notes/*.txt', options: {id-column: NO, stop_words: stop.txt}}")
    (folder / "stop.txt").write_text("the\n")
    monkeypatch.chdir(tmp_path)
    entry = catalog.lookup("010", start=folder)
    with pytest.raises(MrlabError, match=r"data set 010: .* does not exist"):
        entry.fetch()
    (notes := folder.parent / "notes").mkdir()
    (notes / "a.txt").write_text("hello")
    assert entry.fetch() == notes / "*.txt"
    assert entry.options == {"id_column": "NO", "stop_words": str(folder / "stop.txt")}


def test_data_is_made_again_only_when_its_entry_changes_or_it_is_gone(project):
    project(corpus("small"))
    path = catalog.get("mine")
    os.utime(path, (1, 1))
    project(corpus("small, description: Reworded"))
    assert catalog.get("mine").stat().st_mtime == 1
    project(corpus("medium"))
    assert lines(catalog.get("mine")) == 100
    path.unlink()
    assert lines(catalog.get("mine")) == 100


def test_a_folder_is_completed_or_replaced_whole(project):
    project("mine: {kind: text, generator: books, scale: 0.006, length: 5}")
    (catalog.get("mine") / "book1.txt").unlink()
    assert len(list(catalog.get("mine").iterdir())) == 3
    project("mine: {kind: text, generator: books, scale: 0.002, length: 5}")
    assert [path.name for path in catalog.get("mine").iterdir()] == ["book0.txt"]


@pytest.mark.parametrize("made_before", [False, True])
def test_a_users_file_is_never_replaced(project, made_before):
    own = project(corpus("small")) / "mine.txt"
    content = catalog.get("mine").read_bytes().swapcase() if made_before else b"my own notes"
    own.write_bytes(content)
    project(corpus("medium"))
    with pytest.raises(MrlabError, match=r"mine\.txt is not as mrlab made it"):
        catalog.get("mine")
    assert own.read_bytes() == content


def test_an_added_file_is_kept_but_jupyters_checkpoints_do_not_count(project):
    project("mine: {kind: text, generator: python_docs}")
    folder = catalog.get("mine")
    (folder / ".ipynb_checkpoints").mkdir()
    (folder / ".ipynb_checkpoints" / "if-checkpoint.txt").write_text("a copy")
    assert catalog.lookup("mine").status() == "ready"
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(MrlabError, match=r"notes\.txt is not as mrlab made it"):
        catalog.get("mine")
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_record_of_version_1_still_vouches_for_its_data(project):
    folder = project(corpus("small"))
    (folder / "mine.txt").write_text("abc")
    (folder / ".made").mkdir()
    (folder / ".made" / "mine.json").write_text(
        '{"version": 1, "recipe": "0123456789abcdef", "sizes": {"mine.txt": 3},'
        ' "digests": {"mine.txt": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"}}'
    )
    assert lines(catalog.get("mine")) == 50


def test_a_full_disk_leaves_the_earlier_data(project, monkeypatch):
    def fill_the_disk(out, size):
        out.write_text("half")
        raise OSError(28, "No space left on device")

    folder = project(corpus("small"))
    catalog.get("mine")
    project(corpus("medium"))
    monkeypatch.setattr(course, "jaccard", fill_the_disk)
    with pytest.raises(MrlabError, match="No space left"):
        catalog.get("mine")
    assert lines(folder / "mine.txt") == 50
    assert not list(folder.rglob("*.partial"))


def test_what_a_killed_run_left_is_not_taken_for_data(project):
    folder = project(corpus("small"))
    (partial := folder / ".made" / "mine.partial").mkdir(parents=True)
    (partial / "mine.txt").write_text("half")
    assert lines(catalog.get("mine")) == 50
    assert not partial.exists()


def test_runs_at_the_same_time_make_the_data_once(project, monkeypatch):
    project(corpus("small"))
    calls, generate = [], course.jaccard
    monkeypatch.setattr(course, "jaccard", lambda out, size: (calls.append(size), generate(out, size)))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: lines(catalog.get("mine")), range(4))) == [50] * 4
    assert calls == ["small"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("mine: {kind: text, path: a, url: b}", "exactly one of path, generator, url"),
        ("mine: a.txt", "exactly one of"),
        ("mine: {path: a}", "line 2: .*kind: text"),
        ("mine: {kind: text, path: a, descripton: b}", "did you mean 'description'"),
        ("mine: {kind: text, path: [a, b]}", "one value"),
        ("mine: {kind: text, path: 'hdfs:///a'}", "local disk"),
        ("mine: {kind: text, path: a, options: {ngram: 2}}", "did you mean 'ngrams'"),
        ("mine: {kind: text, path: a, options: {summary: out.json}}", "unknown option 'summary'"),
        ("mine: {kind: text, generator: book}", "did you mean 'books'"),
        ("mine: {kind: text, generator: books, scale: -1}", "0 or more"),
        ("mine: {kind: text, generator: books, seed: 1.5}", "whole number"),
        ("mine: {kind: text, generator: documents, scale: 0}", "came out empty"),
        ("mine: {kind: text, url: books.txt}", "use `path`"),
        ("../mine: {kind: text, path: a}", "cannot be a name"),
        ("mine: {kind: text, path: a}\n  mine: {kind: text, path: b}", "line 3: mine is given twice"),
        ("mine: {kind: text", "line 3"),
        ("\nmine: {kind: text, path: a}", "indent each name"),
        ("\nversion: 2", "upgrade"),
    ],
)
def test_a_bad_entry_is_refused_in_one_line(project, entry, message):
    project(entry)
    with pytest.raises(MrlabError, match=message) as refusal:
        catalog.get("mine")
    assert "\n" not in str(refusal.value)


def test_a_path_is_never_looked_up_in_a_broken_catalog(project):
    project("mine: {")
    assert catalog.lookup("book.txt") is None


def test_the_command_lists_and_gets(project, capsys):
    project(corpus("small"))
    assert main(["datasets", "get", "mine"]) == 0
    assert lines(Path(capsys.readouterr().out.strip())) == 50
    assert main(["datasets", "list"]) == 0
    listed = {line.split()[0]: " ".join(line.split()[1:4]) for line in capsys.readouterr().out.splitlines()}
    assert (listed["mine"], listed["wiki-vote"]) == ("text ready", "graph to download")
    assert main(["datasets", "get", "jacard-small"]) == 2
    assert "did you mean 'jaccard-small'" in capsys.readouterr().err
