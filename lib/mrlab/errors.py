"""The errors that a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class ExplainedError(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [f"{type(self).__name__}: {self}"]


class MrlabError(ExplainedError, ValueError):
    """One line: where, the cause and the remedy. The command prints it and exits with status 2."""


class TaskError(ExplainedError, RuntimeError):
    """Code failed inside a task. The message holds that code's own traceback; the command exits with status 1."""


def at(file: str, line: int | None, problem: str) -> MrlabError:
    """An error at a place in an input file."""
    return MrlabError(f"{file}, line {line}: {problem}" if line else f"{file}: {problem}")


def unknown(what: str, name: object, known: Iterable[str]) -> MrlabError:
    """An error for a misspelt name, with the nearest right one."""
    names = sorted(known)
    nearest = get_close_matches(str(name), names, n=1)
    remedy = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return MrlabError(f"unknown {what} {name!r}; {remedy}")


def excerpt(text: str, length: int = 40) -> str:
    """Users' text as it may stand in a one-line message."""
    return repr(text if len(text) <= length else text[:length] + "…")


def too_many_pairs(subject: str, pairs: float, options: str, limit: int) -> MrlabError:
    remedy = f"ask for fewer with {options}, or raise --max-pairs from {limit:,}"
    return MrlabError(f"{subject} would give about {pairs:,.0f} pairs; {remedy}")
