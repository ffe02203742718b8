"""Gives keys that Python holds equal the same text, in every process. `hash` would not: it varies with the process."""

import dataclasses
import pickle
from collections.abc import Callable
from datetime import UTC, date, datetime
from numbers import Number
from typing import Any
from uuid import UUID

from mrlab.errors import MrlabError
from mrlab.formats.sequencefile.taggedjson import plain
from mrlab.runners.records.faults import brief
from mrlab.runners.records.shipping import dumps

NOT_A_STRING = "\0"
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
Namer = Callable[[Any], str]


def key_text(key: Any, name_other: Namer) -> str:
    """`name_other` names the objects whose equality is their class's own affair. All NaNs are one key."""
    if type(key) is str and key[:1] != NOT_A_STRING:
        return key
    text = _text(key, name_other)
    return text[1:] if text[0] == "s" and text[1:2] != NOT_A_STRING else NOT_A_STRING + text


def unnamed(_: Any) -> str:
    """For choosing a reducer: objects that only `==` can tell apart all go to the same one."""
    return ""


class Numbering:
    """Names such objects by `==`, within one process."""

    def __init__(self) -> None:
        self._numbers: dict[Any, str] = {}

    def __call__(self, thing: Any) -> str:
        try:
            number = self._numbers.get(thing)
        except TypeError:
            raise _refusal(thing, "is not hashable") from None
        if number is None:
            if type(thing).__eq__ is object.__eq__ and pickle.loads(dumps(thing)) is not thing:
                raise _refusal(thing, "is equal only to itself, and tasks get copies")
            number = self._numbers[thing] = f"{len(self._numbers):x}"
        return number


def _refusal(thing: Any, why: str) -> MrlabError:
    return MrlabError(
        f"{brief(thing)} cannot be in a key: a {type(thing).__name__} {why}; use a string, number or tuple"
    )


def _text(key: Any, name_other: Namer) -> str:
    if type(key) is int:
        return f"n{key:x}"
    key = plain(key)
    equality: Any = type(key).__eq__
    if equality is str.__eq__:
        return "s" + str.__str__(key)
    if equality is tuple.__eq__ or equality is list.__eq__:
        return _joined("(" if isinstance(key, tuple) else "[", [_text(item, name_other) for item in key])
    if key is None:
        return "None"
    if isinstance(key, Number) and (hasattr(key, "as_integer_ratio") or isinstance(key, complex)):
        return "n" + _number(key)
    if equality is bytes.__eq__ or equality is bytearray.__eq__:
        return "b" + key.hex()
    if isinstance(key, set | frozenset):
        return _joined("{", sorted(_text(item, name_other) for item in key))
    if isinstance(key, dict):
        return _joined(":", sorted(_text(item, name_other) for item in key.items()))
    if isinstance(key, datetime):
        return _moment(key)
    if type(key) in (date, UUID):
        return f"{type(key).__name__}{key}".upper()
    if dataclasses.is_dataclass(key) and _is_generated(equality):
        values = [getattr(key, field.name) for field in dataclasses.fields(key) if field.compare]
        return "c" + _text((type(key).__module__, type(key).__qualname__, *values), name_other)
    return "?" + name_other(key)


def _joined(kind: str, texts: list[str]) -> str:
    return kind + "".join([f"{len(text)}:{text}" for text in texts])


def _moment(time: datetime) -> str:
    if time.tzinfo is None:
        return f"t{time.isoformat()}"
    if type(time) is datetime and time.replace(fold=0).utcoffset() != time.replace(fold=1).utcoffset():
        # The clocks change. Unlike pandas, Python holds both readings equal, and neither equal to one in another zone.
        return f"t{time.replace(tzinfo=None).isoformat()} {time.tzinfo}"
    since = time - EPOCH  # unlike a conversion to UTC, it cannot overflow
    return f"z{since.days} {since.seconds} {since.microseconds} {getattr(since, 'nanoseconds', 0)}"


def _number(number: Any) -> str:
    if isinstance(number, complex):
        return _number(number.real) + (f"+{_number(number.imag)}" if number.imag else "")
    try:
        above, below = number.as_integer_ratio()
    except (OverflowError, ValueError):  # infinite, or NaN
        return str(float(number))
    return f"{above:x}" if below == 1 else f"{above:x}/{below:x}"


def _is_generated(method: Any) -> bool:
    return hasattr(method, "__code__") and method.__code__.co_filename == "<string>"
