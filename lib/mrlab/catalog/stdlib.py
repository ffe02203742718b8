"""Real data that needs no network: the running Python's own documentation, and the imports of its library."""

import ast
import os
import sys
import sysconfig
import warnings
from collections.abc import Iterator
from pathlib import Path

from mrlab.errors import MrlabError

# Distributions differ in whether they ship these.
LEFT_OUT = {"test", "tests", "idlelib", "lib2to3", "turtledemo"}


def python_docs(out: Path) -> None:
    """A file for each topic of `help()`."""
    try:
        from pydoc_data.topics import topics
    except ImportError:
        raise MrlabError("this Python came without its help topics; install its full standard library") from None
    out.mkdir()
    for topic, text in topics.items():
        (out / f"{topic}.txt").write_bytes(text.encode())


def python_imports(out: Path) -> None:
    """An edge list, `module<TAB>module it imports`. A package counts as one module."""
    known = sys.stdlib_module_names - LEFT_OUT
    edges = {
        (module, imported)
        for module in known
        for file in _sources(Path(sysconfig.get_path("stdlib"), module))
        for imported in _imports(file)
        if imported in known and imported != module
    }
    out.write_bytes("".join(f"{source}\t{target}\n" for source, target in sorted(edges)).encode())


def _sources(module: Path) -> Iterator[Path]:
    if (file := module.with_suffix(".py")).is_file():
        yield file
    for folder, subfolders, names in os.walk(module):
        subfolders[:] = set(subfolders) - LEFT_OUT
        yield from (Path(folder, name) for name in names if name.endswith(".py"))


def _imports(file: Path) -> Iterator[str]:
    """The top-level names that a file imports, inside functions too."""
    with warnings.catch_warnings(action="ignore"):
        statements: list[ast.AST] = [ast.parse(file.read_bytes())]
    while statements:
        match statements.pop():
            case ast.Import(names=aliases):
                yield from (alias.name.partition(".")[0] for alias in aliases)
            case ast.ImportFrom(module=str(module), level=0):
                yield module.partition(".")[0]
            case node:
                statements += (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))
