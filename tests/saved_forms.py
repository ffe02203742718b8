"""The ways in which people save and pack any text file. Each takes the text and a path, and gives the path to read."""

import bz2
import gzip
import lzma
import zipfile

from mrlab import inputs
from mrlab.formats.streams import zstd


def _saved(encode, extension=""):
    def save(text, path):
        path = path.with_name(path.name + extension)
        path.write_bytes(encode(text))
        return path

    return save


def _zipped(text, path):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(path.name, text)
        archive.writestr(f"__MACOSX/._{path.name}", b"\0\5\26\7")
    return path.with_suffix(".zip")


CONTAINERS = {
    "plain": _saved(str.encode),
    "crlf": _saved(lambda text: text.replace("\n", "\r\n").encode()),
    "cr": _saved(lambda text: text.replace("\n", "\r").encode()),
    "bom": _saved(lambda text: text.encode("utf-8-sig")),
    "utf-16": _saved(lambda text: text.replace("\n", "\r\n").encode("utf-16")),
    "cp1252": _saved(lambda text: text.encode("cp1252")),
    "no final newline": _saved(lambda text: text.rstrip("\n").encode()),
    "blank lines": _saved(lambda text: ("\n" + text.replace("\n", "\n\n  \n")).encode()),
    "trailing spaces": _saved(lambda text: text.replace("\n", "  \n").encode()),
    "gzip": _saved(lambda text: gzip.compress(text.encode()), ".gz"),
    "bzip2": _saved(lambda text: bz2.compress(text.encode()), ".bz2"),
    "xz": _saved(lambda text: lzma.compress(text.encode()), ".xz"),
    "zstd": _saved(lambda text: zstd.compress(text.encode()), ".zst"),
    "zip": _zipped,
    "odd name": lambda text, path: CONTAINERS["plain"](text, path.with_stem("my dätä [1] (copy)")),
}


def edges(source, **options):
    """A graph as mrlab reads it."""
    return [row for frame in inputs.edges(source, **options) for row in frame.rows()]
