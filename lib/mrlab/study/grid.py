"""The cells of a study: every series at every cluster size."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any

from mrlab.formats.storage import is_hdfs
from mrlab.study.definition import Series, Study
from mrlab.study.parameters import HADOOP_ONLY
from mrlab.study.wording import public, setting, size_label


@dataclass(frozen=True)
class Cell:
    series: Series
    runner: str
    cluster_size: int
    show_text: bool

    @property
    def parameters(self) -> dict[str, Any]:
        """What papermill passes to the notebook."""
        grid = {"dataset": self.series.dataset, "runner": self.runner, "cluster_size": self.cluster_size}
        values = {**grid, "show_text": self.show_text, **self.series.parameters}
        dropped = HADOOP_ONLY if self.runner == "local" and self.series.notebook.job else ()
        return {name: values[name] for name in self.series.notebook.parameters if name in values.keys() - dropped}

    @property
    def labels(self) -> dict[str, str]:
        return {
            "notebook": self.series.notebook.path.stem,
            "dataset": public(self.series.dataset or ""),
            "parameters": ", ".join(setting(*pair) for pair in public(self.series.parameters).items()),
        }

    @property
    def series_name(self) -> str:
        """Unique to the series, and safe as a file name on any system."""
        identity = json.dumps([self.series.notebook.name, self.series.dataset, self.series.parameters], sort_keys=True)
        words = re.findall("[a-z0-9]+", f"{self.labels['notebook']} {self.labels['dataset']}".lower())
        return "-".join([*words, hashlib.sha256(identity.encode()).hexdigest()[:8]])[-60:]

    @property
    def name(self) -> str:
        return f"{self.series_name}-{self.runner}-{self.cluster_size}"

    def __str__(self) -> str:
        return " · ".join(filter(None, [*self.labels.values(), size_label(self.runner, self.cluster_size)]))

    def describe(self) -> dict[str, Any]:
        place = {"runner": self.runner, "cluster_size": self.cluster_size}
        return {"name": self.name, "series": self.series_name, **self.labels, **place}


def cells(study: Study) -> list[Cell]:
    """In running order. A Hadoop study goes size by size, since resizing is slow, after one local worker."""
    if study.runner == "local":
        grid = [(series, "local", size) for series in study.series for size in study.cluster_sizes]
    else:
        grid = [(series, "local", 1) for series in study.series if not is_hdfs(series.dataset)]
        grid += [(series, "hadoop", size) for size in study.cluster_sizes for series in study.series]
    return list({cell.name: cell for cell in (Cell(*place, study.show_text) for place in grid)}.values())
