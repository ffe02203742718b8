"""Lets a textbook job take any input that its fast twin does, by writing it out as the lines that it reads."""

from collections.abc import Iterable, Sequence
from typing import Any

from mrlab import inputs
from mrlab.formats.sources import Found, local_file
from mrlab.scratch import whole_file
from mrlab.textbook.parsing import is_integer
from mrlab.textbook.solving import GRAPH_JOBS, graph_line, text_line


def as_lines(job: str, sources: Sequence[Any], encoding: str | None) -> tuple[Found, list[str]]:
    """The file, and the job's options that follow from the whole of it."""
    found, all_integers = Found(), True
    lines: Iterable[str]
    with whole_file(path := found.new_copy()) as file:
        for frame in (inputs.edges if job in GRAPH_JOBS else inputs.documents)(sources, encoding=encoding):
            if job in GRAPH_JOBS:
                lines = map(graph_line, frame.iter_rows())
                all_integers &= all(map(is_integer, frame.unpivot()["value"].drop_nulls().unique()))
            else:
                lines = (text_line(job, name, text) for name, text in frame.iter_rows())
            file.writelines(f"{line}\n".encode() for line in lines)
    found.files.append(local_file("the input", path))
    return found, ["--text-ids"] if job == "friends" and not all_integers else []
