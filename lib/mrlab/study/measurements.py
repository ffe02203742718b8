"""What a study stores: a JSON file for the whole, and one for each cell. Later releases must still read them."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from statistics import median
from typing import Any, Literal

from mrlab.errors import at
from mrlab.scratch import whole_file

VERSION = 1
REQUEST = "MRLAB_STUDY_REQUEST"  # the variable that asks a notebook for a measurement
Status = Literal["finished", "failed", "timed out"]


@dataclass
class Measurement:
    status: Status = "finished"
    fingerprint: str | None = None
    error: str = ""
    measured_at: str = ""
    input_bytes: int | None = None
    clock: Literal["job", "cells"] = "job"
    """What `seconds` covers: the call given to `measure`, or the cells of a notebook that does not use it."""
    seconds: list[float] = field(default_factory=list)
    """One entry for each repeat, as in `answers` and `steps`."""
    answers: list[str | None] = field(default_factory=list)
    steps: list[list[dict[str, Any]]] = field(default_factory=list)
    tolerance: float | None = None
    """The L1 distance allowed between two PageRank answers, whose ranks lie beside this file."""
    drift: float = 0.0
    """The largest such distance between this cell's repeats."""
    busy: float = 0.0
    """The share of the processors that was in use both just before the cell and just after it."""
    machine: dict[str, str] = field(default_factory=dict)
    cluster: dict[str, Any] = field(default_factory=dict)

    @property
    def median(self) -> float:
        return median(self.seconds)

    def save(self, path: Path) -> None:
        save_json(path, "measurement", asdict(self))

    @classmethod
    def load(cls, path: Path) -> "Measurement | None":
        content = load_json(path, "measurement")
        if content is None:
            return None
        return cls(**{each.name: content[each.name] for each in fields(cls) if each.name in content})


def save_json(path: Path, kind: str, content: dict[str, Any]) -> None:
    save_text(path, json.dumps({"mrlab": kind, "version": VERSION, **content}, indent=1, ensure_ascii=False) + "\n")


def load_json(path: Path, kind: str) -> dict[str, Any] | None:
    """None if the file is missing, damaged or something else."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    if not isinstance(content, dict) or content.get("mrlab") != kind:
        return None
    if content.get("version", 0) > VERSION:
        raise at(str(path), None, "a newer mrlab wrote this; upgrade mrlab, or render into another folder")
    return content


def save_text(path: Path, text: str) -> None:
    with whole_file(path) as file:
        file.write(text.encode(errors="replace"))
