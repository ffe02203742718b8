"""The algorithm notebooks, run in this process under options that change their answers."""

import ast
import random
import threading
from dataclasses import fields

import nbformat
import polars as pl
import pytest
from jupyter_client.manager import start_new_kernel

import mrlab
from mrlab import MrlabError
from mrlab.cli import main
from mrlab.options import JOB_OPTIONS
from mrlab.project import template
from mrlab.study import holdout, twin
from mrlab.study.samples import Sample
from study_tools import ODD_NAMES, visible_text

NOTEBOOKS = sorted(template("notebooks").glob("*.ipynb"))
SECRET = "the launch code is seven"


def read(job):
    return nbformat.read(template(f"notebooks/{job}.ipynb"), as_version=4)


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs a notebook's cells as papermill would, and gives its variables and the text of its page."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "book.txt").write_text(f"Once upon a time\nOnce more, {SECRET}.\n\nOnce again {SECRET}.\n")
    (tmp_path / "texts.txt").write_text(f"a {SECRET} x\nb {SECRET} x\nc {SECRET} y z\nd other words\n")
    (tmp_path / "links.txt").write_text("a b 1\nb c 2\nc a 1\nc d 5\nd e 1\ne a 0.5\nb e 1\n")
    (tmp_path / "pair.txt").write_text("s t\n")
    shown = []

    def display(value, raw=False):
        shown.append(value["text/html"] if raw else value.svg())

    for module in ("parts", "analysis"):
        monkeypatch.setattr(f"mrlab.study.{module}.display", display)

    def run_cells(job, **parameters):
        namespace = {"In": [], "display": display}
        sources = [cell.source for cell in read(job).cells if cell.cell_type == "code"]
        sources.insert(1, "# Parameters\n" + "".join(f"{name} = {value!r}\n" for name, value in parameters.items()))
        for source in sources:
            namespace["In"].append(source)
            *first, last = ast.parse(source).body or [ast.Pass(lineno=1, col_offset=0)]
            is_shown = isinstance(last, ast.Expr)
            exec(compile(ast.Module(first if is_shown else [*first, last], []), job, "exec"), namespace)
            if is_shown and (value := eval(compile(ast.Expression(last.value), job, "eval"), namespace)):
                display(value)
        return namespace, visible_text("".join(shown))

    return run_cells


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebooks_are_stored_without_outputs(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    assert sum("parameters" in cell.metadata.get("tags", ()) for cell in notebook.cells) == 1


@pytest.mark.parametrize("job", JOB_OPTIONS)
def test_every_option_is_a_parameter_with_its_default(job):
    values = {}
    exec(next(cell.source for cell in read(job).cells if cell.metadata.get("tags") == ["parameters"]), values)
    options = JOB_OPTIONS[job]
    assert options.parse({field.name: values[field.name] for field in fields(options)}) == options()


def test_a_misspelt_parameter_is_refused(run):
    with pytest.raises(MrlabError, match="unknown parameter 'min_similarty'; did you mean 'min_similarity'"):
        run("jaccard", min_similarty=0.5)


@pytest.mark.parametrize(
    ("job", "parameters", "said"),
    [
        ("wordcount", {"dataset": "book.txt", "top_k": 1}, "The most frequent is “once”, with 3 occurrences"),
        ("wordcount", {"dataset": "book.txt", "min_count": 9}, "No term is left"),
        ("tfidf", {"dataset": "texts.txt", "tf": "binary", "top_k": 1}, "1.39, goes to “other” in “d”"),
        ("tfidf", {"dataset": "texts.txt", "min_df": 4}, "No term is left"),
        ("jaccard", {"dataset": "texts.txt", "top_k": 1}, "are “a” and “b”. They share 6 terms"),
        ("jaccard", {"dataset": "texts.txt", "groups": True, "min_similarity": 0.6}, "the largest holds 3 of the 4"),
        ("jaccard", {"dataset": "texts.txt", "ngrams": 9}, "No two of the 4 documents"),
        ("friends", {"dataset": "links.txt", "format": "edges", "users": "d", "score": "jaccard"}, "for 1 of 5 users"),
        ("friends", {"dataset": "pair.txt"}, "Nobody gets a recommendation"),
        ("pagerank", {"dataset": "pair.txt", "max_iterations": 15}, "“t”, with 64.91% of all rank"),
        ("pagerank", {"dataset": "pair.txt", "iterations": 1}, "“t”, with 71.25% of all rank"),
        ("pagerank", {"dataset": "links.txt", "weighted": True, "personalize": "d", "damping": 0}, "“d”, with 100"),
    ],
)
def test_the_prose_follows_the_options(run, job, parameters, said):
    _, text = run(job, **parameters)
    assert said in text
    assert "nan" not in text.split()


@pytest.mark.parametrize("job", ["wordcount", "tfidf"])
def test_without_show_text_neither_lines_nor_shingles_are_quoted(run, job):
    _, text = run(job, dataset="texts.txt", ngrams=5, show_text=False)
    assert "the launch …" in text
    assert "launch code is" not in text


def test_many_rows_under_few_names_are_not_taken_for_a_small_input(run, tmp_path):
    (tmp_path / "chat.csv").write_text("who,text\n" + "ann,hello there\n" * 100)
    _, text = run("wordcount", dataset="chat.csv", id_column="who", text_column="text")
    assert "“hello”, with 100 occurrences" in text


def test_the_command_on_the_page_gives_the_same_answer(run, tmp_path):
    options = {"ngrams": (1, 2), "stop_words": ["the", "is"], "strip_accents": True, "norm": "l2", "header": False}
    namespace, text = run("tfidf", dataset="texts.txt", output="notebook.csv", **options)
    assert main(text.partition("same answer: mrlab ")[2].split()) == 0
    assert (tmp_path / "tfidf.csv").read_bytes() == (tmp_path / "notebook.csv").read_bytes()
    assert "launch code" in set(namespace["result"].table["term"])


@pytest.mark.parametrize(
    ("job", "data", "other"),
    [
        ("wordcount", {"d": "up up down"}, {"d": "up down down"}),
        ("tfidf", {"d": "tea milk", "e": "tea"}, {"d": "tea milk", "e": "tea", "f": ""}),
        ("pagerank", [("a", "b"), ("b", "c"), ("c", "a"), ("d", "d")], [("a", "b"), ("b", "c"), ("c", "a")]),
    ],
)
def test_a_wrong_answer_stops_the_check(job, data, other):
    sample = Sample(data, True, "")
    assert "The answer above has the same" in twin.check(getattr(mrlab, job)(sample.source), sample, {})
    with pytest.raises(AssertionError, match="textbook job"):
        twin.check(getattr(mrlab, job)(Sample(other, True, "").source), sample, {})


def test_precision_and_recall_by_hand():
    hidden = pl.DataFrame({"user": ["a", "a", "b"], "recommended": ["x", "y", "z"]})
    recommended = pl.DataFrame({"user": ["a", "a", "b"], "recommended": ["q", "x", "z"], "position": [1, 2, 1]})
    assert holdout.grade(recommended, hidden, 2) == [
        {"k": 1, "precision": 1 / 2, "recall": (0 + 1) / 2},
        {"k": 2, "precision": 2 / 4, "recall": (1 / 2 + 1) / 2},
    ]


def test_in_cliques_every_hidden_friendship_comes_back():
    """Both sides list each friendship, so one that stayed visible from either side would not be recommended."""
    cliques = [[f"0{clique}{member}" for member in range(9)] for clique in range(10)]
    lists = {user: [other for other in clique if other != user] for clique in cliques for user in clique}
    trial = holdout.hold_out(lists, share=0.1, seed=1, k=8)
    assert 15 < len(trial.hidden) / 2 < 60  # of 360
    assert trial.table.query("k == 8")["recall"].tolist() == pytest.approx([1] * 4)
    pairs = [set(holdout.hold_out(lists, 0.1, seed, 1).hidden.rows()) for seed in (1, 2)]
    assert pairs[0] == set(trial.hidden.rows()) != pairs[1]


def test_plots_draw_the_answer_and_keep_names_as_text():
    texts = dict(zip(ODD_NAMES, ["ash birch cedar", "ash birch fir", "fir yew"], strict=True))
    links = {"me": ["hub"], "hub": ODD_NAMES}
    for result in (mrlab.tfidf(texts), mrlab.jaccard(texts), mrlab.pagerank(links), mrlab.friends(links, users="me")):
        svg = result.plot().svg()
        assert "<script" not in svg
        assert all(name in visible_text(svg) for name in ODD_NAMES), result.job
    heat = mrlab.jaccard(texts).plot.heat_map().axes[0]
    names = [label.get_text() for label in heat.get_yticklabels()]
    assert heat.images[0].get_array()[names.index(ODD_NAMES[0]), names.index(ODD_NAMES[1])] == 0.5


def test_the_frequency_curve_matches_the_whole_table():
    generator = random.Random(1)
    result = mrlab.wordcount({"d": " ".join(f"w{int(generator.paretovariate(0.4))}" for _ in range(5000))})
    counts = result.table["count"]
    ranks, heights = result.plot.rank_frequency().axes[0].lines[0].get_data()
    assert (ranks[0], ranks[-1]) == (1, len(counts))
    assert heights.tolist() == counts[ranks - 1].tolist()
    _, shares = result.plot.coverage().axes[0].lines[0].get_data()
    assert shares == pytest.approx(100 * counts.cumsum()[ranks - 1] / 5000)


def test_in_a_kernel_options_complete_and_an_interrupt_stops_the_job(tmp_path):
    (tmp_path / "links.txt").write_text("a b\nb a\nb c\n")
    manager, client = start_new_kernel(cwd=str(tmp_path), startup_timeout=120)

    def execute(source, **more):
        return client.execute_interactive(source, timeout=300, **more)["content"]

    def interrupt_once_running(message):
        if message["content"].get("text", "").startswith("go"):
            threading.Timer(1, manager.interrupt_kernel).start()

    try:
        assert execute("import mrlab, threading; mrlab.pagerank('links.txt', iterations=1)")["status"] == "ok"
        assert "damping=" in client.complete("mrlab.pagerank('x', dam", reply=True)["content"]["matches"]
        explained = client.inspect("mrlab.pagerank", reply=True)["content"]["data"]["text/plain"]
        assert all(f"{field.name}: " in explained for field in fields(JOB_OPTIONS["pagerank"]))
        endless = "print('go', flush=True); mrlab.pagerank('links.txt', iterations=10**12, quiet=True)"
        assert execute(endless, output_hook=interrupt_once_running)["ename"] == "KeyboardInterrupt"
        assert execute("assert not [t for t in threading.enumerate() if t.name.startswith('mrlab')]")["status"] == "ok"
        assert execute("assert len(mrlab.pagerank('links.txt', iterations=1)) == 3")["status"] == "ok"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
