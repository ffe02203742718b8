"""A report is made to be handed on, so it keeps neither the machine's paths nor stray quotations of the input."""

import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mrlab
from mrlab.machine import cache_folder
from mrlab.project import find_root
from mrlab.study.definition import Study
from mrlab.study.wording import is_secret

QUOTATION = re.compile(r"""(?<!\w)(['"])(?:\\.|(?!\1).)*\1""")
BINARY = ("image/png", "image/jpeg", "image/gif")


class Censor:
    def __init__(self, study: Study) -> None:
        settings = [pair for series in study.series for pair in _leaves({"": series.dataset, **series.parameters})]
        folders = [Path(value).parent for _, value in settings if Path(value).is_absolute()]
        folders += [series.notebook.path.parent for series in study.series]
        folders += [study.file.parent, study.file.parent.parent, find_root(study.file.parent) or study.file.parent]
        ours = [Path(mrlab.__file__).parents[1], cache_folder(), Path.home(), Path(tempfile.gettempdir())]
        pythons = [Path(sys.prefix), Path(sys.base_prefix)]
        paths = {form for path in [*folders, *ours, *pythons] for form in (path.absolute(), path.resolve())}
        spellings = {
            spelling
            for path in paths
            if path != path.parent
            for spelling in (str(path), path.as_posix(), repr(str(path))[1:-1], ascii(str(path))[1:-1])
        }
        spellings |= {value for name, value in settings if value and is_secret(name)}
        longest_first = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        self._paths = re.compile(rf"(?<![\w.~<-])(?:{longest_first})(?![\w-])")
        self._show_text = study.show_text

    def paths(self, value: Any) -> Any:
        """A JSON value in which `…` stands for each of this machine's folders, and for each password."""
        if isinstance(value, str):
            return self._paths.sub("…", value)
        if isinstance(value, dict):
            return type(value)({key: item if key in BINARY else self.paths(item) for key, item in value.items()})
        return [self.paths(item) for item in value] if isinstance(value, list) else value

    def error(self, message: str) -> str:
        """Messages quote the line or record at fault."""
        return self.paths(message if self._show_text else QUOTATION.sub("'…'", message))

    def notebook(self, notebook: Any) -> Any:
        notebook = self.paths(notebook)
        # papermill records the whole input notebook or its path here, and the parameters once more.
        notebook.metadata.pop("papermill", None)
        for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
            if output.output_type == "error":
                output.evalue = self.error(output.evalue)
                output.traceback = [f"{output.ename}: {output.evalue}"]
        return notebook


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Each text inside a parameter's value, with the nearest name."""
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, dict):
        yield from (leaf for key, item in value.items() for leaf in _leaves(item, key))
    elif isinstance(value, list):
        yield from (leaf for item in value for leaf in _leaves(item, name))
