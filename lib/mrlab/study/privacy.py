"""A report is made to be handed on, so it keeps neither the machine's paths nor stray quotations of the input."""

import re
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import mrlab
from mrlab.machine import cache_folder

QUOTATION = re.compile(r"""(?<!\w)(['"])(?:\\.|(?!\1).)*\1""")
BINARY = ("image/png", "image/jpeg", "image/gif")


class Censor:
    def __init__(self, folders: Iterable[Path], show_text: bool) -> None:
        """`folders` are the study's own; those of Python, mrlab and the user are added here."""
        ours = [Path(mrlab.__file__).parents[1], cache_folder(), Path.home(), Path(tempfile.gettempdir())]
        pythons = [Path(sys.prefix), Path(sys.base_prefix)]
        paths = {form for path in [*folders, *ours, *pythons] for form in (path.absolute(), path.resolve())}
        spellings = {
            spelling
            for path in paths
            if path != path.parent
            for spelling in (str(path), path.as_posix(), repr(str(path))[1:-1], ascii(str(path))[1:-1])
        }
        longest_first = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        self._paths = re.compile(rf"(?<![\w.~<-])(?:{longest_first})(?![\w-])")
        self._show_text = show_text

    def paths(self, value: Any) -> Any:
        """A JSON value in which `…` stands for each of this machine's folders."""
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
