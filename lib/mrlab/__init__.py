"""A MapReduce workbench for text and graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mrlab.errors import MrlabError

if TYPE_CHECKING:
    from mrlab.dataset import Dataset
    from mrlab.jobs.friends import friends
    from mrlab.jobs.jaccard import jaccard
    from mrlab.jobs.pagerank import pagerank
    from mrlab.jobs.tfidf import tfidf
    from mrlab.jobs.wordcount import wordcount
    from mrlab.userjobs import run

__version__ = "0.3.0"
__all__ = ["Dataset", "MrlabError", "friends", "jaccard", "pagerank", "run", "tfidf", "wordcount"]

_HOMES = {"Dataset": "dataset", "run": "userjobs"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `mrlab --help` loads no numeric library.
    if name not in __all__:
        raise AttributeError(f"module 'mrlab' has no attribute {name!r}")
    return getattr(import_module(f"mrlab.{_HOMES.get(name, f'jobs.{name}')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
