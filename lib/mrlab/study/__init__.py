"""Studies, which run notebooks over a grid and render them to HTML, and the parts that notebooks share."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mrlab.study.analysis import Analysis
    from mrlab.study.parameters import check_parameters
    from mrlab.study.reporting import report
    from mrlab.study.starter import init
    from mrlab.study.timing import measure

__all__ = ["Analysis", "check_parameters", "init", "measure", "report"]

_HOMES = {
    "Analysis": "analysis",
    "check_parameters": "parameters",
    "init": "starter",
    "measure": "timing",
    "report": "reporting",
}


def __getattr__(name: str) -> Any:
    # Imported on first use: a notebook needs no papermill, and the command no numba.
    if name not in _HOMES:
        raise AttributeError(f"module 'mrlab.study' has no attribute {name!r}")
    return getattr(import_module(f"mrlab.study.{_HOMES[name]}"), name)
