"""What a notebook's parameters cell declares, and the refusal of any other name."""

import ast
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from mrlab.errors import MrlabError, at, unknown
from mrlab.study.measurements import REQUEST

INJECTED = "# Parameters\n"  # how papermill begins the cell that it adds
INJECTED_PATHS = {"PAPERMILL_INPUT_PATH", "PAPERMILL_OUTPUT_PATH"}  # by its --inject-paths
HADOOP_ONLY = ("queue", "jobconf", "task_python", "task_environment")  # a local run refuses these
TYPES = ("str", "int", "float", "bool")


@dataclass(frozen=True)
class Notebook:
    name: str
    path: Path
    job: str | None
    """The job whose options are its parameters, from the notebook's metadata."""
    parameters: dict[str, str | None]
    """Each parameter's type, where its annotation or default shows one."""

    @classmethod
    def read(cls, name: str, path: Path) -> "Notebook":
        try:
            content = json.loads(path.read_bytes())
            cells = [cell for cell in content["cells"] if "parameters" in cell["metadata"].get("tags", ())]
            job = content["metadata"].get("mrlab", {}).get("job")
        except (OSError, ValueError, KeyError, TypeError):
            raise at(str(path), None, "this is not a readable notebook; save it from JupyterLab") from None
        return cls(name, path, job, assignments("".join(cells[0]["source"])) if cells else {})


def assignments(source: str) -> dict[str, str | None]:
    """The names that a cell assigns, with their types.

    >>> assignments("size: float = 1\\nname = 'a'\\nlimit = None")
    {'size': 'float', 'name': 'str', 'limit': None}
    """
    python = "\n".join(line for line in source.splitlines() if not line.startswith(("%", "!")))
    try:
        statements = ast.parse(python).body
    except SyntaxError as error:
        raise MrlabError(f"the notebook's parameters cell is not valid Python ({error.msg}); mend it") from None
    found = {}
    for statement in statements:
        match statement:
            case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation):
                kind = ast.unparse(annotation).removesuffix(" | None")
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                default = value.operand if isinstance(value, ast.UnaryOp) else value
                kind = type(getattr(default, "value", None)).__name__
            case _:
                continue
        found[name] = kind if kind in TYPES else None
    return found


def check_parameters(namespace: Mapping[str, Any]) -> None:
    """Refuse a parameter that the notebook does not declare; papermill only warns of one.

    Call it with `globals()`, in a cell after the parameters cell.
    """
    if REQUEST in os.environ or _is_run_by_hand(namespace):  # a study has checked its own
        return
    # A user's own cell may start with the same comment, but papermill's comes after it.
    injected = [pair for pair in pairwise(namespace.get("In", ())) if pair[1].startswith(INJECTED)]
    for previous, source in injected[-1:]:
        if declared := assignments(previous):
            for name in sorted(assignments(source).keys() - declared - INJECTED_PATHS):
                raise unknown("parameter", name, declared)


def _is_run_by_hand(namespace: Mapping[str, Any]) -> bool:
    """JupyterLab lets a cell ask for input; papermill does not."""
    kernel = getattr(namespace["get_ipython"](), "kernel", None) if "get_ipython" in namespace else None
    return kernel is not None and bool(kernel.get_parent()["content"].get("allow_stdin"))
