"""Carries users' functions and values between this program's own processes. Nothing that users store is a pickle."""

import linecache
import marshal
import pickle
import sys
from io import BytesIO
from types import CodeType
from typing import Any

import cloudpickle

from mrlab.errors import MrlabError

PYTHON = "{}.{}".format(*sys.version_info)


class _CodePickler(cloudpickle.Pickler):
    """Notes the source of functions that travel by value: a notebook's cells are in no file."""

    def __init__(self, file: BytesIO) -> None:
        super().__init__(file)
        self.sources: dict[str, list[str]] = {}

    def reducer_override(self, thing: Any) -> Any:
        if not isinstance(thing, CodeType):
            return super().reducer_override(thing)
        self.sources[thing.co_filename] = linecache.getlines(thing.co_filename)
        return marshal.loads, (marshal.dumps(thing),)  # cloudpickle would drop the file's name


def pack(code: Any, name: str) -> bytes:
    """Code with all that it refers to. `name` is for the message if that fails."""
    pickler = _CodePickler(file := BytesIO())
    try:
        pickler.dump(code)
    except Exception as error:
        raise MrlabError(
            f"{name} cannot be shipped to tasks ({error}); create such an object inside the function that uses it"
        ) from None
    return pickle.dumps((PYTHON, pickler.sources, file.getvalue()))


def unpack(packed: bytes) -> Any:
    python, sources, code = pickle.loads(packed)
    if sources and python != PYTHON:  # bytecode would crash another release
        raise MrlabError(f"functions from Python {python} cannot run on the tasks' {PYTHON}; see --task-python")
    for name, lines in sources.items():
        remember_source(name, lines)
    return pickle.loads(code)


def remember_source(name: str, lines: list[str]) -> None:
    """Let tracebacks quote a file that this machine may not have."""
    linecache.cache[name] = (sum(map(len, lines)), None, lines, name)


def dumps(data: Any) -> bytes:
    """Records, which may be instances of a class from a notebook."""
    try:
        return cloudpickle.dumps(data)
    except (TypeError, AttributeError, pickle.PicklingError) as error:
        raise MrlabError(
            f"a key or value cannot pass between tasks ({error}); turn it into a list or other data"
        ) from None
