"""A study is checked before anything runs, and expands to its grid."""

import pytest

from mrlab import MrlabError
from mrlab.cli import main
from mrlab.project import template
from mrlab.study import grid, init
from mrlab.study.definition import read_study
from mrlab.study.fingerprints import Fingerprints
from study_tools import write_notebook, write_study

JACCARD = "runs:\n- notebook: jaccard\n  datasets: [jaccard-small]\n"


def cells(folder, text):
    return grid.cells(read_study(write_study(folder, text)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (JACCARD + "cluster_size: [1]", "line 4: unknown key 'cluster_size'; did you mean 'cluster_sizes'"),
        (JACCARD + "  paramters: {}", "line 4: unknown key 'paramters'; did you mean 'parameters'"),
        (JACCARD.replace(": jaccard", ": jacard"), "line 2: unknown notebook 'jacard'; did you mean 'jaccard'"),
        (JACCARD.replace("small", "smal"), "line 3: unknown dataset 'jaccard-smal'; did you mean 'jaccard-small'"),
        (JACCARD + "  parameters: {min_similarty: 1}", "did you mean 'min_similarity'"),
        (JACCARD + "  parameters: {min_similarity: [0.5, 2]}", "line 4: --min-similarity cannot be '2'"),
        (JACCARD + "  parameters: {groups: yes, top_k: 3}", "contradict each other"),
        (JACCARD + "  parameters: {workers: 2}", "use the key `cluster_sizes:`"),
        (JACCARD.replace("jaccard-small", "web-small"), "web-small holds graph data"),
        (JACCARD + "runner: hadop", "did you mean 'hadoop'"),
        (JACCARD + "repeats: 0", "line 4: '0' is not valid for repeats"),
        (JACCARD + "cluster_sizes: []", "line 4: the list is empty"),
        (JACCARD + "show_text: maybe", "not true or false"),
        (JACCARD + "repeats: 1\nrepeats: 2", "line 5: repeats is given twice"),
        (JACCARD + "published: {source: x, seconds: {a: {jaccard-large: 1}}}", "unknown dataset 'jaccard-large'"),
        ("runs:\n- notebook: jaccard", "names no data"),
        ("title: [", "mend the YAML"),
        ("title: x", "no `runs:`"),
        ("", "empty"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(tmp_path, capsys, text, message):
    study = write_study(tmp_path, text)
    assert main(["report", str(study)]) == 2
    error = capsys.readouterr().err
    assert message in error
    assert error.count("\n") == 1
    assert list(tmp_path.iterdir()) == [study]


def test_the_grid_is_every_combination(tmp_path):
    text = """
        cluster_sizes: [1, 2, 4]
        runs:
        - notebook: jaccard
          datasets: [jaccard-small, jaccard-medium]
          parameters: {min_similarity: [0.2, 0.5], ngrams: [1, 2-3]}
    """
    found = cells(tmp_path, text)
    names = ("dataset", "cluster_size", "min_similarity", "ngrams")
    assert len({tuple(cell.parameters[name] for name in names) for cell in found}) == len(found) == 24
    assert len({cell.name.lower() for cell in found}) == 24


def test_a_hadoop_study_goes_size_by_size_after_one_local_worker(tmp_path):
    text = """
        runner: hadoop
        cluster_sizes: [3, 1]
        runs: [{notebook: jaccard, datasets: [jaccard-small, jaccard-large], parameters: {queue: night}}]
    """
    places = [(cell.runner, cell.cluster_size, cell.parameters.get("queue")) for cell in cells(tmp_path, text)]
    assert places == [("local", 1, None)] * 2 + [("hadoop", 1, "night")] * 2 + [("hadoop", 3, "night")] * 2


def test_values_take_their_type_from_the_declaration(tmp_path):
    write_notebook(tmp_path / "mine.ipynb", "country = 'SE'\nn = 1\nrate = 0.5\nzip: str | None = None\nany = None")
    (tmp_path / "007").write_text("NO 010\n")
    text = """
        runs:
        - {notebook: pagerank, datasets: [007], parameters: {top_k: 010, personalize: NO, tolerance: 1e-9}}
        - {notebook: mine.ipynb, parameters: {country: NO, n: 010, rate: 1e-9, zip: 010, any: [[1, "2", NO]]}}
    """
    pagerank, mine = (cell.parameters for cell in cells(tmp_path, text))
    assert pagerank.items() >= {"dataset": "007", "top_k": 10, "personalize": "NO", "tolerance": 1e-9}.items()
    assert mine == {"country": "NO", "n": 10, "rate": 1e-9, "zip": "010", "any": [1, "2", "NO"]}


def test_a_notebook_that_ignores_the_cluster_size_cannot_be_compared_across_sizes(tmp_path):
    write_notebook(tmp_path / "mine.ipynb", "n = 1")
    with pytest.raises(MrlabError, match="has no parameter cluster_size"):
        cells(tmp_path, "cluster_sizes: [1, 2]\nruns: [{notebook: mine}]")


@pytest.mark.parametrize("name", ["default", "datanodes", "hadoop"])
def test_the_shipped_studies_are_valid(name):
    assert len(grid.cells(read_study(template(f"reports/{name}.yml")))) >= 9


def test_a_fingerprint_follows_data_parameters_notebook_and_library(tmp_path, monkeypatch):
    text = "runs: [{notebook: mine, datasets: [data.txt], parameters: {stop_words: stop.txt, n: 1}}]"
    parameters = "dataset = ''\nstop_words = ''\nn = 0"

    def fingerprint():
        study = read_study(tmp_path / "study.yml")
        return Fingerprints(study).of(grid.cells(study)[0])

    write_study(tmp_path, text)
    write_notebook(tmp_path / "mine.ipynb", parameters)
    (tmp_path / "data.txt").write_text("one")
    (tmp_path / "stop.txt").write_text("a")
    seen = [fingerprint()]
    (tmp_path / "data.txt").touch()
    write_study(tmp_path, f"title: Renamed\n{text}")
    assert fingerprint() == seen[0]
    for change in (
        lambda: (tmp_path / "data.txt").write_text("two"),
        lambda: (tmp_path / "stop.txt").write_text("b"),
        lambda: write_study(tmp_path, text.replace("n: 1", "n: 2")),
        lambda: write_study(tmp_path, f"repeats: 2\n{text}"),
        lambda: write_study(tmp_path, f"show_text: true\n{text}"),
        lambda: write_notebook(tmp_path / "mine.ipynb", parameters, "print(n)"),
        lambda: monkeypatch.setattr("mrlab.study.provenance.library_checksum", lambda: "edited"),
    ):
        change()
        assert fingerprint() not in [*seen, None]
        seen.append(fingerprint())


def test_a_study_does_not_render_into_a_folder_of_other_files(tmp_path, capsys):
    thesis = tmp_path / "study" / "index.html"
    thesis.parent.mkdir()
    thesis.write_text("mine")
    assert main(["report", str(write_study(tmp_path, JACCARD))]) == 2
    assert "neither empty nor a rendered study" in capsys.readouterr().err
    assert [path.read_text() for path in thesis.parent.iterdir()] == ["mine"]


def test_init_gives_a_working_project_and_overwrites_nothing(tmp_path, monkeypatch, capsys):
    project = tmp_path / "my project"
    (project / "notebooks").mkdir(parents=True)
    (project / ".gitignore").write_text("mine")
    created = init(project)
    assert [name for name, is_new in created.items() if not is_new] == [".gitignore"]
    assert created.keys() >= {"notebooks/scaling.ipynb", "datasets/catalog.yml", "docker-compose.yml"}
    assert (project / ".gitignore").read_text() == "mine"
    assert not any(init(project).values())
    monkeypatch.chdir(project / "notebooks")
    assert main(["report", "--check"]) == 0
    assert "wordcount · python-docs · 2 workers" in capsys.readouterr().out
