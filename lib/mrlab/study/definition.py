"""A study file, checked in full before anything runs."""

import glob
from contextlib import chdir
from dataclasses import dataclass, fields
from itertools import product
from pathlib import Path
from typing import Any

from mrlab import catalog
from mrlab.errors import MrlabError, unknown
from mrlab.formats.storage import is_hdfs
from mrlab.options import JOB_OPTIONS
from mrlab.project import find_root, template
from mrlab.study.parameters import Notebook
from mrlab.textbook.solving import GRAPH_JOBS
from mrlab.written import Written

KEYS = ("title", "description", "runner", "cluster_sizes", "repeats", "timeout", "show_text", "published", "runs")
RUN_KEYS = ("notebook", "datasets", "parameters")
RUNNERS = ("local", "hadoop")
INDEX = "scaling"
SIZES = ("memory", "split_size")  # 500MB reads better than its number
# The grid sets these parameters, each from the key named here.
RESERVED = {
    "dataset": "datasets",
    "runner": "runner",
    "cluster_size": "cluster_sizes",
    "workers": "cluster_sizes",
    "show_text": "show_text",
}


@dataclass(frozen=True)
class Series:
    """One notebook on one dataset with one set of parameters: a row of the index, timed at every cluster size."""

    notebook: Notebook
    dataset: str | None
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Study:
    file: Path
    title: str
    description: str
    runner: str
    cluster_sizes: list[int]
    repeats: int
    timeout: float
    show_text: bool
    published: dict[str, Any]
    series: list[Series]

    @property
    def folder(self) -> Path:
        return self.file.with_suffix("")


def read_study(file: Path) -> Study:
    whole = Written.read(file)
    given = whole.mapping("key", KEYS)
    if "runs" not in given:
        raise whole.error("the study has no `runs:`; list the notebooks and datasets to run")
    runner = given["runner"].text() if "runner" in given else "local"
    if runner not in RUNNERS:
        raise given["runner"].error(unknown("runner", runner, RUNNERS))
    listed = given["cluster_sizes"].items() if "cluster_sizes" in given else []
    sizes = sorted({size.positive(int, "a cluster size") for size in listed}) or [1]
    file = file.absolute()
    with chdir(file.parent):
        series = [series for run in given["runs"].items() for series in _expand(run, runner, sizes)]
    return Study(
        file=file,
        title=given["title"].text() if "title" in given else file.stem,
        description=given["description"].text() if "description" in given else "",
        runner=runner,
        cluster_sizes=sizes,
        repeats=given["repeats"].positive(int, "repeats") if "repeats" in given else 1,
        timeout=given["timeout"].positive(float, "a timeout in seconds") if "timeout" in given else 3600.0,
        show_text="show_text" in given and given["show_text"].truth(),
        published=_published(given["published"], series) if "published" in given else {},
        series=series,
    )


def notebook_paths(folder: Path) -> dict[str, Path]:
    """The notebooks that a study in `folder` can name. A project's own copy wins over the shipped one."""
    root = find_root(folder)
    homes = [template("notebooks"), *([root / "notebooks"] if root else [])]
    return {path.stem: path for home in homes for path in sorted(home.glob("*.ipynb"))}


def _expand(run: Written, runner: str, sizes: list[int]) -> list[Series]:
    given = run.mapping("key", RUN_KEYS)
    if "notebook" not in given:
        raise run.error("this run names no notebook; add `notebook:`")
    with given["notebook"].blamed():
        notebook = _notebook(given["notebook"].text())
        needs = {"dataset": "datasets" in given, "cluster_size": len(sizes) > 1, "runner": runner != "local"}
        for name in (name for name, needed in needs.items() if needed and name not in notebook.parameters):
            raise MrlabError(f"{notebook.path.name} has no parameter {name}; add it to a cell tagged `parameters`")
    if "datasets" not in given and "dataset" in notebook.parameters:
        raise run.error("this run names no data; add `datasets:`")
    datasets = [_dataset(item, notebook) for item in given["datasets"].items()] if "datasets" in given else [None]
    settings = _settings(given["parameters"], notebook, runner) if "parameters" in given else [{}]
    return [Series(notebook, dataset, parameters) for parameters in settings for dataset in datasets]


def _notebook(name: str) -> Notebook:
    named = notebook_paths(Path.cwd())
    del named[INDEX]
    for path in (Path(name).expanduser(), Path(f"{name}.ipynb")):
        if path.suffix == ".ipynb" and path.is_file():
            return Notebook.read(name, path.absolute())
    if name.removesuffix(".ipynb") not in named:
        raise unknown("notebook", name, [*named, *_neighbours(name, "*.ipynb")])
    return Notebook.read(name, named[name.removesuffix(".ipynb")])


def _dataset(written: Written, notebook: Notebook) -> str:
    name = written.text()
    with written.blamed():
        if entry := catalog.lookup(name):
            needed = "graph" if notebook.job in GRAPH_JOBS else "text"
            if notebook.job and entry.kind != needed:
                raise MrlabError(f"{name} holds {entry.kind} data; give {notebook.job} a {needed} dataset")
            if Path(name).exists():
                raise MrlabError(f"{name} is both a catalog name and a path; write ./{name} for the path")
            return name
        path = str(Path(name).expanduser()) if name.startswith("~") else name
        if name and (is_hdfs(name) or Path(path).exists() or glob.glob(path, recursive=True)):  # noqa: PTH207
            return path
        raise unknown("dataset", name, [*catalog.names(), *_neighbours(name, "*")])


def _neighbours(name: str, pattern: str) -> list[str]:
    return [path.as_posix() for path in Path(name).parent.glob(pattern)]


def _settings(written: Written, notebook: Notebook, runner: str) -> list[dict[str, Any]]:
    """Every combination of the listed values."""
    given = written.mapping("parameter", [*notebook.parameters, *RESERVED])
    for name in given.keys() & RESERVED:
        raise given[name].error(f"the study sets {name} itself; use the key `{RESERVED[name]}:`")
    combinations = [dict(zip(given, values, strict=True)) for values in product(*map(Written.items, given.values()))]
    with written.blamed():
        return [_typed(combination, notebook, runner) for combination in combinations]


def _typed(given: dict[str, Written], notebook: Notebook, runner: str) -> dict[str, Any]:
    values: dict[str, Any] = {}
    if notebook.job in JOB_OPTIONS:
        declared = JOB_OPTIONS[notebook.job]
        texts = {field.name: given[field.name].plain() for field in fields(declared) if field.name in given}
        options = declared.parse({"runner": runner, **texts})
        for name, text in texts.items():
            # papermill passes only JSON, so the job parses a range or a list from its text once more.
            value = getattr(options, name)
            values[name] = value if isinstance(value, bool | int | float) and name not in SIZES else text
    return {name: values[name] if name in values else _own(given[name], notebook.parameters[name]) for name in given}


def _own(written: Written, kind: str | None) -> Any:
    """A parameter that only its notebook declares."""
    if kind is None or written.plain() is None:
        return written.guessed()
    if kind == "bool":
        return written.truth()
    if kind == "int":
        return written.converted(int, "a whole number; for fractions, make the notebook's default a float")
    return written.converted(float, "a number") if kind == "float" else written.text()


def _published(written: Written, series: list[Series]) -> dict[str, Any]:
    """Someone else's timings of the same datasets, to be shown beside ours."""
    given = written.mapping("key", ("source", "seconds", "explanation"))
    if not given.keys() >= {"source", "seconds"}:
        raise written.error("published figures need `source:` and `seconds:`")
    datasets = [each.dataset for each in series if each.dataset]
    seconds = {
        column: {name: value.positive(float, "seconds") for name, value in row.mapping("dataset", datasets).items()}
        for column, row in given["seconds"].mapping().items()
    }
    explanation = given["explanation"].text() if "explanation" in given else ""
    return {"source": given["source"].text(), "seconds": seconds, "explanation": explanation}
