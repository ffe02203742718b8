"""The Writables that can be read, and the choice of one for Python values."""

from collections.abc import Callable, Collection, Iterable
from io import BytesIO
from struct import Struct
from typing import IO, Any, NamedTuple

from mrlab.formats.sequencefile import taggedjson
from mrlab.formats.sequencefile.wire import Damaged, read_exactly, read_int, read_text, read_vint, sized

PACKAGE = "org.apache.hadoop.io."
JSON = taggedjson.ENCODING  # stands beside the Writables' names: a Text that holds tagged JSON


class Writable(NamedTuple):
    type: type
    read: Callable[[IO[bytes]], Any]
    write: Callable[[Any], bytes] | None = None

    def parse(self, data: bytes) -> Any:
        stream = BytesIO(data)
        value = self.read(stream)
        if stream.tell() != len(data):
            raise Damaged("a key or value is longer than its class allows")
        return value


def _fixed(kind: type, layout: str) -> Writable:
    struct = Struct(layout)
    return Writable(kind, lambda stream: struct.unpack(read_exactly(stream, struct.size))[0], struct.pack)


WRITABLES = {
    "Text": Writable(str, read_text, lambda text: sized(text.encode())),
    "BytesWritable": Writable(
        bytes, lambda stream: read_exactly(stream, read_int(stream)), lambda data: len(data).to_bytes(4) + data
    ),
    "NullWritable": Writable(type(None), lambda _: None, lambda _: b""),
    "BooleanWritable": _fixed(bool, ">?"),
    "ByteWritable": _fixed(int, ">b"),
    "ShortWritable": _fixed(int, ">h"),
    "IntWritable": _fixed(int, ">i"),
    "LongWritable": _fixed(int, ">q"),
    "VIntWritable": Writable(int, read_vint),
    "VLongWritable": Writable(int, read_vint),
    "FloatWritable": _fixed(float, ">f"),
    "DoubleWritable": _fixed(float, ">d"),
    JSON: Writable(
        object,
        lambda stream: taggedjson.loads(read_text(stream)),
        lambda value: sized(taggedjson.dumps(value).encode()),
    ),
}


def writable_names(values: Iterable[Any]) -> set[str]:
    """What each of these values would be written as, if it were alone. A value that cannot be saved is refused."""
    return set(map(_writable_name, values))


def choose_writable(names: Collection[str]) -> str:
    """A file has one class for all its keys and one for all its values, so a mixture goes as JSON."""
    return JSON if len(names) > 1 else next(iter(names), "NullWritable")


def _writable_name(value: Any) -> str:
    match value := taggedjson.plain(value):
        case str() if value.isascii() or not taggedjson.SURROGATE.search(value):
            return "Text"
        case bool():
            return "BooleanWritable"
        case int() if -(2**63) <= value < 2**63:
            return "LongWritable"
        case float():
            return "DoubleWritable"
        case bytes():
            return "BytesWritable"
        case None:
            return "NullWritable"
    taggedjson.dumps(value)
    return JSON
