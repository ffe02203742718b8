"""A job's protocols, applied to lines that are cut before their first tab: `key + value` is the line."""

import json
from collections.abc import Callable, Iterable, Iterator
from json.encoder import c_make_encoder, encode_basestring_ascii  # type: ignore[attr-defined]
from typing import Any

from mrjob.protocol import StandardJSONProtocol

from mrlab.runners.records.runs import Chunk

Pairs = Iterable[tuple[Any, Any]]
Records = Iterator[tuple[bytes, bytes]]

# What json.dumps and json.loads build anew for each call, which takes longer than a small value does.
_to_json = c_make_encoder(
    None, json.JSONEncoder().default, encode_basestring_ascii, None, ": ", ", ", False, False, True
)
_from_json = json.JSONDecoder().raw_decode


def cut(lines: Iterable[bytes]) -> Records:
    for line in lines:
        tab = line.find(b"\t")
        yield (line, b"") if tab < 0 else (line[:tab], line[tab:])


def as_lines(records: Records, end: bytes = b"\n") -> Iterator[bytes]:
    return map((b"%b%b" + end).__mod__, records)


def encoded(pairs: Pairs, write: Callable[[Any, Any], bytes]) -> Records:
    return _json_records(pairs) if _is_json(write) else cut(write(key, value) for key, value in pairs)


def decoded(chunks: Iterable[Chunk], read: Callable[[bytes], tuple[Any, Any]]) -> Iterator[Chunk]:
    """A key's chunks share one object, as in mrjob, so they stay one group even if a reducer changes that."""
    if _is_json(read):
        last, shared = None, None
        for key, values in chunks:
            read_key, read_values = _from_json(f"[{key.decode()},[{b','.join(values).decode()}]]")[0]
            if key != last:
                last, shared = key, read_key
            yield shared, read_values
    else:
        for key, values in chunks:
            for value in values:
                read_key, read_value = read(key + value)
                yield read_key, [read_value]


def _is_json(method: Callable[..., Any]) -> bool:
    return type(getattr(method, "__self__", None)) is StandardJSONProtocol


def _json_records(pairs: Pairs) -> Records:
    """The very bytes that mrjob's default protocol writes."""
    join = "".join
    for key, value in pairs:
        yield (
            (encode_basestring_ascii(key) if type(key) is str else join(_to_json(key, 0))).encode(),
            b"\t%d" % value if type(value) is int else f"\t{join(_to_json(value, 0))}".encode(),
        )
