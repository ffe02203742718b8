"""Finds the MRJob in a user's script. Tasks get the script's text, so it need not be on their machine."""

import ast
import sys
import tokenize
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType

from mrjob.job import MRJob

from mrlab.errors import at, unknown
from mrlab.runners.records.faults import blame
from mrlab.runners.records.shipping import remember_source

MODULE = "__mrjob__"


@dataclass(frozen=True)
class Script:
    """Calling it makes the job, as calling a class does."""

    path: str
    text: str
    chosen: str | None

    @classmethod
    def read(cls, name: str) -> "Script":
        """From `job.py`, or `job.py:ClassName`."""
        file, _, chosen = (name, "", "") if Path(name).exists() else name.rpartition(":")
        path = Path(file if chosen.isidentifier() and file else name).expanduser().absolute()
        try:
            with tokenize.open(path) as source:
                return cls(str(path), source.read(), chosen or None)
        except OSError as error:
            raise at(
                name, None, f"{error.strerror}; name a Python file that defines an MRJob, or a textbook job"
            ) from None
        except (SyntaxError, UnicodeError):
            raise at(name, None, "this is not Python source; name the job first, then its input") from None

    def __call__(self, args: list[str]) -> MRJob:
        return self.job_class(args)

    def __reduce__(self) -> tuple:
        return Script, (self.path, self.text, self.chosen)

    @cached_property
    def job_class(self) -> type[MRJob]:
        names, started = self._execute()
        jobs = {name: job for name, job in names.items() if isinstance(job, type) and issubclass(job, MRJob)}
        if self.chosen and self.chosen not in jobs:
            raise unknown("job class", self.chosen, jobs)
        own = [name for name, job in jobs.items() if job.__module__ == MODULE and not job.__subclasses__()]
        found = [self.chosen] if self.chosen else [name for name in jobs if name in started] or own
        if not found:
            raise at(self.path, None, "it defines no MRJob; add a subclass of mrjob.job.MRJob")
        if len(found) > 1:
            raise at(self.path, None, f"it defines several jobs; name one, as in {Path(self.path).name}:{found[0]}")
        return jobs[found[0]]

    def _execute(self) -> tuple[dict, set[str | None]]:
        """The script's names, and those on which it calls `run()`. A call outside a `__main__` guard is left out."""
        try:
            tree = ast.parse(self.text, self.path)
        except SyntaxError as error:
            raise at(self.path, error.lineno, f"{error.msg}; mend the job's Python") from None
        started = set(map(_started_class, ast.walk(tree)))
        classes = {statement.name for statement in tree.body if isinstance(statement, ast.ClassDef)}
        tree.body = [statement for statement in tree.body if _started_class(statement) not in classes]
        remember_source(self.path, self.text.splitlines(keepends=True))
        module = sys.modules[MODULE] = ModuleType(MODULE)
        module.__file__ = self.path
        sys.path.insert(0, str(Path(self.path).parent))
        try:
            exec(compile(tree, self.path, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            raise blame(error, f"{Path(self.path).name} failed as it was imported") from None
        return vars(module), started


def _started_class(statement: ast.AST) -> str | None:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "run"), [], [])):
            return name
    return None
