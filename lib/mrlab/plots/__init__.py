"""Pictures of a job's answer. Each reads the answer batch by batch, and returns a matplotlib figure."""

from importlib import import_module
from typing import Any

from mrlab.errors import MrlabError

CLASSES = {
    "wordcount": "WordCountPlots",
    "tfidf": "TfIdfPlots",
    "jaccard": "JaccardPlots",
    "friends": "FriendsPlots",
    "pagerank": "PageRankPlots",
}


def plots_for(result: Any) -> Any:
    """The object behind `result.plot`: call it for the main picture, or one of its methods for another."""
    if result.job not in CLASSES:
        raise MrlabError(f"mrlab has no pictures for {result.job}; plot result.table instead")
    return getattr(import_module(f"mrlab.plots.{result.job}"), CLASSES[result.job])(result)
