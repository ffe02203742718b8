"""Python values as JSON, for those that have no Writable. docs/sequencefiles.md defines the encoding.

What JSON lacks is an object with one member, whose name starts with `$`. Only the types named here are ever built.
"""

import json
import math
import re
from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from mrlab.errors import MrlabError
from mrlab.formats.sequencefile.wire import Damaged

ENCODING = "json-1"
SURROGATE = re.compile("[\ud800-\udfff]")

BUILDERS: dict[str, Callable[[Any], Any]] = {
    "$tuple": tuple,
    "$set": set,
    "$frozenset": frozenset,
    "$dict": dict,
    "$bytes": b64decode,
    "$int": lambda digits: int(digits, 16),
    "$float": float,
    "$complex": complex,
    "$decimal": Decimal,
    "$date": date.fromisoformat,
    "$time": time.fromisoformat,
    "$datetime": datetime.fromisoformat,
    "$timedelta": lambda parts: timedelta(*parts),
}


def dumps(value: Any) -> str:
    text = json.dumps(_tagged(value), ensure_ascii=False, separators=(",", ":"))
    return SURROGATE.sub(lambda lone: f"\\u{ord(lone[0]):04x}", text)


def loads(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, TypeError, ArithmeticError, RecursionError):
        raise Damaged(f"a value is not valid {ENCODING}") from None


def plain(value: Any) -> Any:
    """A NumPy scalar as Python's own, or as pandas' for a time; anything else as it is."""
    if type(value).__module__ != "numpy" or getattr(value, "shape", None) != () or value.dtype.kind == "m":
        return value
    if value.dtype.kind != "M":
        return value.item()
    import pandas as pd

    return pd.Timestamp(value)


def _tagged(value: Any) -> Any:
    match value := plain(value):
        case int() if value.bit_length() > 64:
            return {"$int": f"{value:x}"}
        case float() if not math.isfinite(value):
            return {"$float": repr(value)}
        case None | int() | float() | str():
            return value
        case list():
            return [_tagged(item) for item in value]
        case tuple():
            return {"$tuple": [_tagged(item) for item in value]}
        case set() | frozenset():
            return {"$set" if isinstance(value, set) else "$frozenset": sorted(map(_tagged, value), key=repr)}
        case dict() if all(isinstance(key, str) and not key.startswith("$") for key in value):
            return {key: _tagged(item) for key, item in value.items()}
        case dict():
            return {"$dict": [[_tagged(key), _tagged(item)] for key, item in value.items()]}
        case bytes() | bytearray():
            return {"$bytes": b64encode(value).decode()}
        case complex():
            return {"$complex": str(value)}
        case Decimal():
            return {"$decimal": str(value)}
        case _ if type(value).__name__ in ("NAType", "NaTType"):  # pandas' gaps
            return None
        case datetime() | timedelta() if getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0):
            raise MrlabError(f"{value} cannot be saved with its nanoseconds; map it to its .round('us') first")
        case datetime():
            return {"$datetime": value.isoformat()}
        case date() | time():
            return {"$date" if isinstance(value, date) else "$time": value.isoformat()}
        case timedelta():
            return {"$timedelta": [value.days, value.seconds, value.microseconds]}
    raise MrlabError(
        f"a {type(value).__name__} cannot be saved, as loading never runs code; "
        "map it to numbers, strings, tuples, lists, sets or dicts first"
    )


def _built(members: dict[str, Any]) -> Any:
    if len(members) == 1:
        [(name, content)] = members.items()
        if name in BUILDERS:
            return BUILDERS[name](content)
    return members


_DECODER = json.JSONDecoder(object_hook=_built)
