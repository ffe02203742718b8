"""Carries users' functions and values between this program's own processes. Nothing that users store is a pickle."""

import linecache
import marshal
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from io import BytesIO
from types import CodeType
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import cloudpickle

from mrlab.errors import MrlabError

PYTHON = "{}.{}".format(*sys.version_info)

# A class from a notebook cannot be imported. It travels once, with the code, and records name it by a number:
# otherwise each block would carry its methods and all that they refer to, and overwrite the user's class on return.
Classes = dict[int, type]
_noted: ContextVar[Classes | None] = ContextVar("noted", default=None)
_by_number: WeakValueDictionary[int, type] = WeakValueDictionary()
_numbers: WeakKeyDictionary[type, int] = WeakKeyDictionary()


@contextmanager
def noting_classes(classes: Classes) -> Iterator[None]:
    """In the driver: add to `classes` those that `pack` and `dumps` meet. Keep it for as long as their records."""
    token = _noted.set(classes)
    try:
        yield
    finally:
        _noted.reset(token)


def adopt_classes(classes: Classes) -> None:
    """In a task."""
    _by_number.update(classes)
    _numbers.update({kind: number for number, kind in classes.items()})


def _numbered(number: int) -> type:
    return _by_number[number]


def _note(thing: Any, reduced: Any) -> bool:
    classes = _noted.get()
    if classes is None or reduced is NotImplemented or not isinstance(thing, type):
        return False
    classes[id(thing)] = _by_number[id(thing)] = thing
    return True


class _CodePickler(cloudpickle.Pickler):
    """Notes the source of functions that travel by value: a notebook's cells are in no file."""

    def __init__(self, file: BytesIO) -> None:
        super().__init__(file)
        self.sources: dict[str, list[str]] = {}

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CodeType):
            self.sources[thing.co_filename] = linecache.getlines(thing.co_filename)
            return marshal.loads, (marshal.dumps(thing),)  # cloudpickle would drop the file's name
        _note(thing, reduced := super().reducer_override(thing))
        return reduced


class _RecordPickler(cloudpickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, type) and thing in _numbers:
            return _numbered, (_numbers[thing],)
        reduced = super().reducer_override(thing)
        return (_numbered, (id(thing),)) if _note(thing, reduced) else reduced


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


def dumps(records: Any) -> bytes:
    try:
        _RecordPickler(file := BytesIO()).dump(records)
    except (TypeError, AttributeError, pickle.PicklingError) as error:
        raise MrlabError(
            f"a key or value cannot pass between tasks ({error}); turn it into a list or other data"
        ) from None
    return file.getvalue()
