import random
import zlib
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

from mrlab import MrlabError
from mrlab.formats.sequencefile import Reader, choose_writable, taggedjson, writable_names, write_pairs, writing
from mrlab.formats.sequencefile.wire import LARGEST, read_vint, sized, vint

IO = "org.apache.hadoop.io."
SYNC = bytes(range(16))


def reader(data):
    return Reader("f.seq", lambda: BytesIO(data))


def read(data):
    return list(reader(data).pairs())


def written(pairs):
    key, value = (choose_writable(writable_names(pair[side] for pair in pairs)) for side in (0, 1))
    return b"".join(write_pairs(pairs, key, value))


def by_hand(value_class, value, codec=None, metadata=()):
    """A file of one record, with no key."""
    compression = b"\1\0" + sized(f"{IO}compress.{codec}".encode()) if codec else b"\0\0"
    header = b"SEQ\6" + sized(f"{IO}NullWritable".encode()) + sized(value_class.encode()) + compression
    header += (len(metadata) // 2).to_bytes(4) + b"".join(sized(text.encode()) for text in metadata)
    return header + SYNC + len(value).to_bytes(4) + bytes(4) + value


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("BooleanWritable", "01", True),
        ("ByteWritable", "ff", -1),
        ("ShortWritable", "8000", -32768),
        ("IntWritable", "fffffffe", -2),
        ("VIntWritable", "8e012c", 300),
        ("VLongWritable", "8770", -113),
        ("FloatWritable", "3fc00000", 1.5),
        ("DoubleWritable", "c004000000000000", -2.5),
        ("BytesWritable", "0000000200ff", b"\0\xff"),
        ("Text", "02c3a9", "é"),
    ],
)
def test_writables(name, data, expected):
    assert read(by_hand(IO + name, bytes.fromhex(data))) == [(None, expected)]


def test_variable_length_integers():
    for number in 0, 127, 128, 255, 256, 2**31, 2**63 - 1:
        assert read_vint(BytesIO(vint(number))) == number


VALUES = [
    *("a\tb\n\0", "\ud800", -(2**63), 2**63, -(7**9000), 0.1, float("inf"), True, b"\xff", None, 1 + 2j),
    *((1, [2, (3,)]), {"a": {1, "x"}}, {"$tuple": 1}, {(1, 2): frozenset([b"x"])}, Decimal("1.10")),
    *(date(2020, 1, 2), time(3, 4), datetime(2020, 1, 2, tzinfo=UTC), timedelta(-1, 2, 3)),
]


def test_values_come_back_with_their_types():
    for values in [*([value] for value in VALUES), VALUES, [1, 1.0, True], []]:
        back = [value for _, value in read(written(list(enumerate(values))))]
        assert back == values
        assert list(map(type, back)) == list(map(type, values))


def test_numpy_scalars_are_written_as_their_writables():
    data = written([(np.int32(1), np.float32(0.5))])
    assert (reader(data).key.type, reader(data).value.type, read(data)) == (int, float, [(1, 0.5)])


def test_times_of_numpy_and_pandas():
    times = [np.datetime64("2020-01-02T03:04"), pd.NaT, np.datetime64("NaT"), pd.NA]
    assert taggedjson.loads(taggedjson.dumps(times)) == [datetime(2020, 1, 2, 3, 4), None, None, None]
    with pytest.raises(MrlabError, match="nanoseconds"):
        taggedjson.dumps(pd.Timestamp(1))


def test_an_object_is_refused_by_its_class():
    with pytest.raises(MrlabError, match="a Random cannot be saved"):
        written([(1, [random.Random()])])


def test_ranges_give_each_record_once(shared, monkeypatch):
    monkeypatch.setattr(writing, "BLOCK_SIZE", 200)
    files = [(shared / "sequencefiles" / name).read_bytes() for name in ("numbers.seq", "faq-wordcount.seq")]
    for data in [*files, written([(n, str(n)) for n in range(100)])]:
        for size in 61, 500, 2003:
            ranges = (reader(data).pairs(start, start + size) for start in range(0, len(data), size))
            assert [pair for pairs in ranges for pair in pairs] == read(data)


def test_a_file_cut_anywhere_inside_its_block_or_header_is_named():
    data = written([("a", 1), ("b", 2)])
    for length in set(range(len(data))) - {data.index(b"\xff" * 4)}:
        with pytest.raises(MrlabError, match=r"f\.seq: .* cut off"):
            read(data[:length])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (by_hand("org.apache.mahout.math.VectorWritable", b""), "value class 'org.apache.mahout.math.VectorWritable'"),
        (by_hand(IO + "Text", b"", codec="Lz4Codec"), "codec '.*Lz4Codec'"),
        (by_hand(IO + "Text", b"\0", metadata=("mrlab.value.encoding", "json-2")), "'json-2' is unknown; upgrade"),
        (by_hand(IO + "Text", b"\1\xff"), "not valid UTF-8"),
        (by_hand(IO + "IntWritable", bytes(5)), "longer than its class allows"),
        (by_hand(IO + "BytesWritable", b"\x7f\xff\xff\xff"), "more than the limit"),
        (by_hand(IO + "Text", b"junk", codec="GzipCodec"), "corrupt"),
        (by_hand(IO + "Text", bytes.fromhex("0100000000000004ffffff07"), codec="SnappyCodec"), "more than it can hold"),
        (b"SEQ\4", "version 4"),
        (b"plain text", "not a SequenceFile"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(MrlabError, match=message):
        read(data)


def test_a_bomb_stops_at_the_limit():
    packer = zlib.compressobj(1)
    bomb = b"".join(packer.compress(bytes(1 << 20)) for _ in range((LARGEST >> 20) + 1)) + packer.flush()
    with pytest.raises(MrlabError, match="more than the limit"):
        read(by_hand(IO + "Text", bomb, codec="DefaultCodec"))
