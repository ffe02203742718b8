"""What the pictures of every job have in common."""

import re
from collections.abc import Iterable
from typing import Any


class Plots:
    def __init__(self, result: Any) -> None:
        self._result = result

    def __repr__(self) -> str:
        pictures = ", ".join(f".{name}()" for name in vars(type(self)) if not name.startswith("_"))
        return f"Pictures of this {self._result.job} result: {pictures}"


def shown_terms(terms: Iterable[str], show_text: bool) -> list[str]:
    """A word or two is a result; a longer shingle is an excerpt of a document, and shows only how it begins."""

    def opening(term: str) -> str:
        start = " ".join(term.split(" ")[:2])
        return term if start == term else f"{start} …"

    # A run of characters may begin or end with a space, which would not show.
    return [re.sub("^ | $", "␣", term if show_text else opening(term)) for term in terms]
