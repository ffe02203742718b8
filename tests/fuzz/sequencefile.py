"""Fuzzes the SequenceFile reader: any bytes give pairs or an MrlabError, in bounded time and memory.

pip install atheris
python tests/fuzz/sequencefile.py CORPUS_FOLDER [FOLDER_OF_SAMPLES] -max_total_time=600 -rss_limit_mb=2048
"""

import sys
from contextlib import suppress
from io import BytesIO
from itertools import islice

import atheris

with atheris.instrument_imports(include=["mrlab"]):
    from mrlab import MrlabError
    from mrlab.formats.sequencefile import Reader


def read(data):
    with suppress(MrlabError):
        reader = Reader("fuzz", lambda: BytesIO(data))
        for start, end in (0, len(data) // 2), (len(data) // 2, None):
            list(islice(reader.pairs(start, end), 10_000))


if __name__ == "__main__":
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
