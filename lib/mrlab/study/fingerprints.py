"""When a finished cell may be kept: while nothing that went into it has changed."""

import os
from contextlib import chdir

from mrlab import catalog
from mrlab.errors import MrlabError
from mrlab.study import provenance
from mrlab.study.definition import Study
from mrlab.study.grid import Cell
from mrlab.study.provenance import Data

READ_FROM_FILES = ("stop_words", "users", "personalize", "start")  # any other file may be one that the notebook writes


class Fingerprints:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._data: dict[str, Data] = {}

    def data(self, dataset: str | None) -> Data | None:
        """None while the data cannot be had. The notebook then fails, and says why."""
        if dataset and dataset not in self._data:
            try:
                with chdir(self._study.file.parent):
                    self._data[dataset] = provenance.inspect_data(dataset)
            except (MrlabError, OSError):
                return None
        return self._data.get(dataset or "")

    def of(self, cell: Cell) -> str | None:
        series, folder = cell.series, self._study.file.parent
        data = self.data(series.dataset)
        if series.dataset and not data:
            return None
        entry = catalog.lookup(series.dataset or "", folder)
        implied = dict(entry.options) if entry else {}
        named = [value for name, value in {**implied, **series.parameters}.items() if name in READ_FROM_FILES]
        paths = [folder / os.path.expanduser(value) for value in named if isinstance(value, str)]  # noqa: PTH111
        files = [provenance.checksum(path) for path in [series.notebook.path, *filter(os.path.isfile, paths)]]
        settings = [cell.parameters, implied, cell.runner, cell.cluster_size, cell.show_text, self._study.repeats]
        return provenance.combined(
            [data, files, settings, provenance.library_checksum(), provenance.describe_machine()]
        )
