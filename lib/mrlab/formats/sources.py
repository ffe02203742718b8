"""Finds the files that users mean by a file, folder, glob, archive or `-`."""

import glob
import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from mrlab.errors import MrlabError, at
from mrlab.formats.storage import Entry, InputFile, base_name, filesystem, is_hdfs
from mrlab.formats.streams import check_expansion, open_stored
from mrlab.scratch import Scratch, writing

if TYPE_CHECKING:
    import zipfile

# Hidden files, Hadoop's markers, and what Windows, macOS and Office leave behind.
HIDDEN = re.compile(r"\..*|_(SUCCESS|MRLAB|temporary|logs|(common_)?metadata|started_\d+|committed_\d+)|__MACOSX|~\$.*"
                    r"|(?i:Thumbs\.db|desktop\.ini)", re.DOTALL)  # fmt: skip


@dataclass
class Found:
    files: list[InputFile] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    is_single: bool = False  # one file, named by itself and not found in a folder or by a glob
    scratch: Scratch = field(default_factory=Scratch)  # copies of standard input and of archives' members
    copies: int = 0

    def new_copy(self) -> Path:
        self.copies += 1
        return self.scratch.path / str(self.copies)

    def copy(self, name: str, stream: BinaryIO) -> InputFile:
        path = self.new_copy()
        with writing(path.parent), path.open("wb") as file:
            shutil.copyfileobj(stream, file)
        return local_file(name, path)


def local_file(name: str, path: Path) -> InputFile:
    found = path.stat()
    return InputFile(name, str(path), found.st_size, found.st_mtime_ns)


def find_files(inputs: Sequence[str | os.PathLike[str]]) -> Found:
    """The files of all inputs, in order, each once. Keep the result for as long as they are read."""
    found = Found()
    roots = [(name, *_matches(name)) for name in (os.fspath(given) for given in inputs)]
    base = _common_folder([folder for _, folder, _ in roots])
    seen: set[str] = set()
    for name, _, entries in roots:
        if not entries:
            found.files += _unzipped(_spooled(name, found), found, alone=len(inputs) == 1)
        for entry in entries:
            for item in _walk(entry, base, found) if entry.is_folder else [entry]:
                if item.location not in seen:
                    seen.add(item.location)
                    file = InputFile(_relative(item.location, base), item.location, item.size, item.modified)
                    is_zip = file.name.lower().endswith(".zip")
                    found.files += _unzipped(file, found, len(inputs) == 1 and item is entry) if is_zip else [file]
    if not found.files:
        raise MrlabError(f"{', '.join(name for name, _, _ in roots) or 'the input'}: no files to read; name some")
    name, _, entries = roots[0]
    is_named = not entries or (entries[0].location == _absolute(name) and not entries[0].is_folder)
    found.is_single = len(found.files) == 1 and is_named
    return found


def _absolute(name: str) -> str:
    return name.rstrip("/") if is_hdfs(name) else os.path.abspath(Path(name).expanduser())  # noqa: PTH100


def _parent(location: str) -> str:
    return location.removesuffix(base_name(location))


def _matches(name: str) -> tuple[str | None, list[Entry]]:
    """The folder that names are relative to, and what the input matches. A stream has neither."""
    if not name:
        raise MrlabError("an input's name is empty; give a file, folder, glob or dataset")
    location = _absolute(name)
    files = filesystem(location)
    entry = None if name == "-" else files.stat(location)
    if name == "-" or (entry and not (is_hdfs(name) or entry.is_folder or Path(location).is_file())):
        return None, []
    if entry:
        return (location + "/" if entry.is_folder else _parent(location)), [entry._replace(location=location)]
    folder = re.sub(r"[^/\\]*[*?[].*", "", name)
    if folder != name:
        pattern, folder = name.removeprefix(folder), _absolute(folder or ".")
        if matched := _glob(folder, pattern):
            return folder + "/", matched
    shown = name if len(name) < 200 and name.isprintable() else repr(name[:60])
    raise MrlabError(f"{shown}: no such file, folder or dataset; check the path, or see `mrlab datasets list`")


def _glob(folder: str, pattern: str) -> list[Entry]:
    files = filesystem(folder)
    if is_hdfs(folder):
        entries = [entry] if (entry := files.stat(folder + "/")) else []
        for part in pattern.strip("/").split("/"):
            inside = [child for entry in entries if entry.is_folder for child in files.entries(entry.location)]
            entries = [child for child in inside if fnmatchcase(base_name(child.location), part)]
    else:
        paths = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (Path.glob takes hidden folders)
        entries = [entry for path in paths if (entry := files.stat(str(Path(folder, path))))]
    return sorted(entry for entry in entries if not HIDDEN.fullmatch(base_name(entry.location)))


def _common_folder(folders: list[str | None]) -> str:
    common = os.path.commonprefix([folder.replace(os.sep, "/") for folder in folders if folder])  # noqa: RUF071 (for URLs too)
    return common[: common.rfind("/") + 1].rstrip("/") + "/" if "/" in common else ""


def _relative(location: str, base: str) -> str:
    # A name that is not valid UTF-8 could not be written into a table.
    return location[len(base) :].replace(os.sep, "/").encode(errors="backslashreplace").decode()


def _walk(folder: Entry, base: str, found: Found, above: tuple[str, ...] = ()) -> Iterator[Entry]:
    real = folder.location if is_hdfs(folder.location) else os.path.realpath(folder.location)
    if real in above:  # a link back to a folder that holds it
        found.left_out.append(_relative(folder.location, base))
        return
    for entry in sorted(filesystem(folder.location).entries(folder.location)):
        if HIDDEN.fullmatch(base_name(entry.location)):
            found.left_out.append(_relative(entry.location, base))
        elif entry.is_folder:
            yield from _walk(entry, base, found, (*above, real))
        else:
            yield entry


def _spooled(name: str, found: Found) -> InputFile:
    """A copy of a stream, since tasks read their input more than once and in any order."""
    if name == "-":
        return found.copy("standard input", sys.stdin.buffer)
    with Path(name).open("rb") as stream:
        return found.copy(name, stream)


def _document_kind(archive: "zipfile.ZipFile") -> str | None:
    """Office documents are zip files too: a workbook's extension, or "" for another kind."""
    names = archive.namelist()
    if names[:1] == ["mimetype"]:
        with archive.open("mimetype") as mark:
            return ".ods" if mark.read(100).endswith(b".spreadsheet") else ""
    if "[Content_Types].xml" in names:
        return ".xlsx" if "xl/workbook.xml" in names else ""
    return None


def _unzipped(file: InputFile, found: Found, alone: bool) -> list[InputFile]:
    """An archive's members, as if it were a folder. Any other file stays as it is."""
    import lzma
    import zipfile
    import zlib

    with open_stored(file) as stream:
        if stream.read(2) != b"PK" or not (file.name.lower().endswith(".zip") or stream.read(2) == b"\3\4"):
            return [file]
        try:
            with zipfile.ZipFile(stream) as archive:
                if (kind := _document_kind(archive)) is not None:
                    return [file._replace(format=kind)]
                members = sorted((item for item in archive.infolist() if not item.is_dir()), key=lambda m: m.filename)
                check_expansion(file.name, file.size, sum(member.file_size for member in members))
                copies = []
                for member in members:
                    name = member.filename if alone else f"{file.name}/{member.filename}"
                    if any(map(HIDDEN.fullmatch, member.filename.removeprefix("./").split("/"))):
                        found.left_out.append(name)
                    else:
                        with archive.open(member) as content:
                            copies.append(found.copy(name, content))  # type: ignore[arg-type]
                return copies
        except MrlabError:
            raise
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError, ValueError, OSError) as error:
            raise at(file.name, None, f"cannot be unzipped ({error}); unpack it first, or get it again") from error
