"""The three places that an entry's data can come from: the user's disk, a generator or the web."""

import glob
import math
import platform
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from mrlab import __version__
from mrlab.errors import MrlabError, unknown

COMMON_FIELDS = ("kind", "description", "options")


@dataclass(frozen=True)
class OwnPath:
    """A file, folder or glob of the user's, read where it lies."""

    path: str

    @classmethod
    def parse(cls, written: dict[str, Any]) -> Self:
        _allow(written, ["path"])
        path = _text(written, "path")
        if "://" in path:
            raise MrlabError("path is for the local disk; use `url` for a download, and give hdfs:// inputs directly")
        return cls(path)

    def exists(self, folder: Path) -> bool:
        path = Path(self.path).expanduser()
        return (folder / path).exists() or any(glob.iglob(str(path), root_dir=folder, recursive=True))  # noqa: PTH207

    def find(self, folder: Path) -> Path:
        path = folder / Path(self.path).expanduser()
        if not self.exists(folder):
            raise MrlabError(f"{path} does not exist; write its path relative to the catalog's folder, or in full")
        return path.resolve()


@dataclass(frozen=True)
class Generator:
    """The function of a generator's name, in `module`, writes a file with this suffix or, with none, a folder."""

    module: str
    suffix: str
    parameters: dict[str, type]


SEEDED: dict[str, type] = {"scale": float, "seed": int}
GENERATORS = {
    "jaccard": Generator("course", ".txt", {"size": str}),
    "books": Generator("texts", "", SEEDED | {"length": int, "alphabet": str}),
    "documents": Generator("texts", ".txt", SEEDED | {"alphabet": str}),
    "web": Generator("graphs", ".txt", SEEDED),
    "social": Generator("graphs", ".txt", SEEDED),
    "python_docs": Generator("stdlib", "", {}),
    "python_imports": Generator("stdlib", ".txt", {}),
}


@dataclass(frozen=True)
class Generated:
    generator: str
    parameters: dict[str, Any]

    @classmethod
    def parse(cls, written: dict[str, Any]) -> Self:
        name = _text(written, "generator")
        if name not in GENERATORS:
            raise unknown("generator", name, GENERATORS)
        types = GENERATORS[name].parameters
        _allow(written, ["generator", *types])
        return cls(name, _typed(written, types))

    @property
    def suffix(self) -> str:
        return GENERATORS[self.generator].suffix

    def recipe(self) -> dict[str, Any]:
        """All that the data depends on."""
        python = platform.python_version() if GENERATORS[self.generator].module == "stdlib" else None
        return asdict(self) | {"mrlab": __version__, "python": python}

    def make(self, out: Path) -> None:
        module = import_module(f"mrlab.catalog.{GENERATORS[self.generator].module}")
        getattr(module, self.generator)(out, **self.parameters)


@dataclass(frozen=True)
class Download:
    url: str | dict[str, str]
    """One address, or a folder's file names with the address of each."""
    member: str | None = None
    """The one file to take from a zip archive; without it, an archive becomes a folder."""
    sha256: str | None = None
    nodes: int | None = None
    edges: int | None = None
    max_megabytes: float = 2000

    @classmethod
    def parse(cls, written: dict[str, Any]) -> Self:
        types: dict[str, type] = {"member": str, "sha256": str, "nodes": int, "edges": int, "max_megabytes": float}
        url = written["url"]
        if isinstance(url, dict) and url:
            _allow(written, ["url", "max_megabytes"])
            url = {_file_name(name): _address(_text(url, name)) for name in url}
        else:
            _allow(written, ["url", *types])
            url = _address(_text(written, "url"))
        download = cls(url, **_typed(written, types))
        if not download.suffix and written.keys() & {"nodes", "edges"}:
            raise MrlabError("nodes and edges are counted in one file; name the archive's `member`")
        return download

    @property
    def is_archive(self) -> bool:
        return isinstance(self.url, str) and (bool(self.member) or urlsplit(self.url).path.lower().endswith(".zip"))

    @property
    def suffix(self) -> str:
        """The extensions that tell a reader the file's format and compression; none for a folder."""
        if isinstance(self.url, dict) or (self.is_archive and not self.member):
            return ""
        suffixes = PurePosixPath(self.member or unquote(urlsplit(self.url).path)).suffixes[-2:]
        return "".join(suffix for suffix in suffixes if suffix[1:].isalnum()) or ".txt"

    def recipe(self) -> dict[str, Any]:
        """All that the data depends on."""
        return asdict(self) | {"max_megabytes": None}

    def make(self, out: Path) -> None:
        from mrlab.catalog.download import download

        limit = int(self.max_megabytes * 1e6)
        if isinstance(self.url, dict):
            out.mkdir()
            for name, url in self.url.items():
                download(url, out / name, limit)
                limit -= (out / name).stat().st_size
        else:
            self._make_one(self.url, out, limit)

    def _make_one(self, url: str, out: Path, limit: int) -> None:
        from mrlab.catalog.download import check_counts, check_digest, download, unzip

        received = out.with_name("download.zip.part") if self.is_archive else out
        download(url, received, limit)
        if self.sha256:
            check_digest(received, self.sha256)
        if self.is_archive:
            unzip(received, out, limit, self.member)
        if self.nodes is not None or self.edges is not None:
            check_counts(out, self.nodes, self.edges)


def _allow(written: dict[str, Any], allowed: Iterable[str]) -> None:
    known = {*COMMON_FIELDS, *allowed}
    for key in written.keys() - known:
        raise unknown("field", key, known)


def _text(written: dict[str, Any], key: str) -> str:
    if not isinstance(written[key], str) or not written[key]:
        raise MrlabError(f"{key} must be one value; write it as `{key}: VALUE`")
    return written[key]


def _typed(written: dict[str, Any], types: dict[str, type]) -> dict[str, Any]:
    """The fields that are present, each as its type."""
    texts = {key: _text(written, key) for key in types if key in written}
    return {key: text if types[key] is str else _number(key, text, types[key]) for key, text in texts.items()}


def _number(key: str, text: str, kind: type) -> float:
    try:
        if 0 <= (number := kind(text)) < math.inf:
            return number
    except ValueError:
        pass
    raise MrlabError(f"{key} is {text!r}; give a {'whole ' if kind is int else ''}number, 0 or more")


def _address(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return url
    except ValueError:
        pass
    raise MrlabError("url must be an http:// or https:// address; use `path` for a local file")


def _file_name(name: str) -> str:
    if not name or name.startswith(".") or set(name) & set("/\\:"):
        raise MrlabError(f"{name!r} cannot name a downloaded file; give a plain name, such as book.txt")
    return name
