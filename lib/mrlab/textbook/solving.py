"""Runs a textbook job in this process, on data in memory, and keeps what each step emits."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from mrlab.errors import MrlabError, unknown
from mrlab.textbook.parsing import by_value, is_integer

if TYPE_CHECKING:
    import pandas as pd

JOBS = {
    "wordcount": "MRWordCount",
    "tfidf": "MRTfIdf",
    "jaccard": "MRJaccard",
    "friends": "MRFriends",
    "pagerank": "MRPageRank",
}
GRAPH_JOBS = ("friends", "pagerank")
COLUMNS: dict[str, dict[str, Any]] = {
    "wordcount": {"word": str, "count": int},
    "tfidf": {"document": "id", "term": str, "tf": int, "df": int, "tfidf": float},
    "jaccard": {"a": "id", "b": "id", "shared": int, "similarity": float},
    "friends": {"user": "id", "position": int, "recommended": "id", "mutual": int},
    "pagerank": {"node": "id", "rank": float, "in_degree": int, "out_degree": int},
}
FLATTEN = str.maketrans("\t\r\n", "   ")

Pairs = list[tuple[Any, Any]]


class Step(NamedTuple):
    """One mapper, combiner or reducer, as in `reduce: add_up`, and the pairs that it emitted."""

    name: str
    records: Pairs


@dataclass(frozen=True)
class Solution:
    table: "pd.DataFrame"
    steps: list[Step]


def job_class(name: str) -> Any:
    if name not in JOBS:
        raise unknown("textbook job", name, JOBS)
    return getattr(import_module(f"mrlab.textbook.{name}"), JOBS[name])


def solve(name: str, data: Mapping | Iterable, **parameters: Any) -> Solution:
    """The textbook answer, with the columns and order of the fast job's table.

    `data` is a dict of documents, or for a graph a list of edges or a dict of lists. `parameters` are the job's
    options: `min_similarity`, `top_k`, `damping`, `tolerance`, `max_iterations`, `iterations`.

    >>> solve("wordcount", {"d": "up up down"}).table.values.tolist()
    [['up', 2], ['down', 1]]
    """
    cls = job_class(name)
    ids, lines = _graph_lines(data) if name in GRAPH_JOBS else _text_lines(name, dict(data))
    order = by_value if all(map(is_integer, ids)) else str
    is_plain = order is by_value and all(
        len(id) <= 20 and str(int(id)) == id and -(2**63) <= int(id) < 2**63 for id in ids
    )
    args = [f"--{key.replace('_', '-')}={value}" for key, value in parameters.items() if value is not None]
    if name == "friends" and order is str:
        args.append("--text-ids")
    try:
        job = cls(args)
    except ValueError as error:
        raise MrlabError(f"the textbook {name} job: {error}") from None
    steps: list[Step] = []

    def run(more: list[str], previous: Pairs | None) -> Pairs:
        return _trace(cls([*args, *more]), [(None, line) for line in lines] if previous is None else previous, steps)

    answer = job.drive(run, iter) if hasattr(job, "drive") else run([], None)
    return Solution(_table(name, _rows(name, answer, order), int if is_plain else str), steps)


def text_line(job: str, name: object, text: str) -> str:
    """A document as the line that a textbook job reads."""
    text = text.translate(FLATTEN)
    return text if job == "wordcount" else f"{str(name).translate(FLATTEN)}\t{text}"


def graph_line(nodes: Iterable[object]) -> str:
    """A node and its targets as the line that a textbook job reads."""
    return "".join(f"\t{str(node).translate(FLATTEN)}" for node in nodes if node is not None)


def _text_lines(job: str, documents: dict) -> tuple[list[str], list[str]]:
    return [str(name) for name in documents], [text_line(job, name, text) for name, text in documents.items()]


def _graph_lines(data: Mapping | Iterable) -> tuple[list[str], list[str]]:
    rows = [(node, *targets) for node, targets in data.items()] if isinstance(data, Mapping) else list(data)
    return [str(node) for row in rows for node in row if node is not None], [graph_line(row) for row in rows]


def _trace(job: Any, pairs: Pairs, steps: list[Step]) -> Pairs:
    """All of MapReduce: map, sort, combine, sort, reduce; for each step in turn."""
    protocol = job.internal_protocol()
    phases = {
        "mapper": ("map", job.map_pairs),
        "combiner": ("combine", job.combine_pairs),
        "reducer": ("reduce", job.reduce_pairs),
    }
    for number, step in enumerate(job.steps()):
        for role, (verb, apply) in phases.items():
            if role in step.description(number):
                if role != "mapper":
                    pairs = [protocol.read(line) for line in sorted(protocol.write(*pair) for pair in pairs)]
                pairs = list(apply(pairs, number))
                steps.append(Step(f"{verb}: {step[role].__name__}", pairs))
    return pairs


def _rows(name: str, answer: Pairs, order: Callable[[str], Any]) -> list[tuple]:
    if name == "wordcount":
        return sorted(answer, key=lambda row: (-row[1], row[0]))
    if name == "tfidf":
        return sorted(((*key, *value) for key, value in answer), key=lambda row: (row[1], order(row[0])))
    if name == "jaccard":
        return sorted((*key, *value) for key, value in answer)
    if name == "friends":
        users = sorted(answer, key=lambda pair: order(pair[0]))
        return [(user, position, *entry) for user, best in users for position, entry in enumerate(best, start=1)]
    in_degree = Counter(target for _, state in answer for target in state["links"])
    rows = ((node, state["rank"], in_degree[node], len(state["links"])) for node, state in answer)
    return sorted(rows, key=lambda row: (-row[1], order(row[0])))


def _table(name: str, rows: list[tuple], id_type: type) -> "pd.DataFrame":
    import pandas as pd

    types = {column: id_type if kind == "id" else kind for column, kind in COLUMNS[name].items()}
    return pd.DataFrame(rows, columns=list(types)).astype(types)
