"""Puts local files, and mrlab's code, where tasks can read them. Each is named by what it holds, and goes once."""

import hashlib
import io
import os
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import mrlab
from mrlab.errors import MrlabError, at
from mrlab.formats.hdfs import CHUNK
from mrlab.formats.storage import InputFile, is_hdfs
from mrlab.formats.streams import open_stored
from mrlab.runners.hadoop import task
from mrlab.runners.hadoop.workspace import DAY_MS, Workspace
from mrlab.runners.progress import progress

# A file costs HDFS as much time as several megabytes do, so small ones are joined.
PACK_BYTES = 128 * 2**20
ARCHIVE_SUFFIXES = (".tar.gz", ".tgz", ".tar", ".zip")


class Uploads:
    def __init__(self, space: Workspace, quiet: bool) -> None:
        self.space, self.quiet = space, quiet

    def stage(self, files: Sequence[InputFile]) -> list[InputFile]:
        """The same files, each now a stretch of a pack in HDFS."""
        local = [file for file in files if not is_hdfs(file.location)]
        staged = {}
        with progress("uploading", sum(file.size for file in local) // CHUNK, self.quiet, "MB") as advance:
            for pack in _packs(local):
                location, offset = self._upload_pack(pack), 0
                for file in pack:
                    staged[file] = file._replace(location=location, offset=offset)
                    offset += file.size
                advance(offset // CHUNK)
        return [staged.get(file, file) for file in files]

    def file(self, path: str | Path, suffix: str = "") -> str:
        """The URL of one file by itself."""
        if is_hdfs(path):
            return str(path)
        local = Path(path).expanduser().absolute()
        if not local.is_file():
            raise MrlabError(f"{path}: no such file; check the path")
        return self._upload_pack([InputFile(str(path), str(local), local.stat().st_size)], suffix)

    def archive(self, path: str) -> str:
        """YARN knows how to unpack an archive by the end of its name."""
        suffix = next(filter(path.lower().endswith, ARCHIVE_SUFFIXES), None)
        if not suffix:
            raise MrlabError(f"{path}: YARN cannot unpack this; give a {', '.join(ARCHIVE_SUFFIXES)} file")
        return self.file(path, suffix)

    @cached_property
    def code(self) -> tuple[str, str]:
        """The URL and the fingerprint of a zip of mrlab that Python can run."""
        files = task.package_files(Path(mrlab.__file__).parent)
        fingerprint = task.fingerprint(files)
        return self._upload(f"{self.space.uploads}/mrlab-{fingerprint}.zip", lambda: [_zip(files)]), fingerprint

    def _upload_pack(self, pack: list[InputFile], suffix: str = "") -> str:
        version = _version(pack)

        def content() -> Iterator[bytes]:
            for file in pack:
                with open_stored(file) as stream:
                    yield from iter(lambda: stream.read(CHUNK), b"")
            if _version(pack) != version:
                raise at(pack[0].name, None, "the input changed while it was uploaded; run again when it is complete")

        # A scratch copy, as of standard input, would never be asked for again.
        scratch = str(Path(tempfile.gettempdir(), "mrlab-"))
        folder = self.space.work if pack[0].location.startswith(scratch) else self.space.uploads
        return self._upload(f"{folder}/{version}{suffix}", content)

    def _upload(self, path: str, content: Callable[[], Iterable[bytes]]) -> str:
        client = self.space.client
        found = client.stat(path)
        if not found:
            # If another run was quicker, its copy stays: YARN fails a job whose files change under it.
            client.put(path, content, via=self.space.work, replace=False)
        elif time.time() * 1000 - found["accessTime"] > DAY_MS:
            client.touch(path)
        return self.space.url(path)


def _packs(files: Iterable[InputFile]) -> list[list[InputFile]]:
    packs: list[list[InputFile]] = []
    room = -1
    for file in files:
        if file.size > room:
            packs.append([])
            room = PACK_BYTES
        packs[-1].append(file)
        room -= file.size
    return packs


def _version(pack: list[InputFile]) -> str:
    """Changes whenever a file does. The change time moves even where a tool puts the modification time back."""
    digest = hashlib.sha256()
    for file in pack:
        try:
            found = os.stat(file.location)  # noqa: PTH116 (a Path per file is slow for a large folder)
        except OSError as error:
            raise at(file.name, None, f"cannot be read ({error.strerror}); check that it is there") from None
        identity = file.location, file.offset, file.size, found.st_ino, found.st_mtime_ns, found.st_ctime_ns
        digest.update(ascii(identity).encode())
    return digest.hexdigest()[:32]


def _zip(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("__main__.py", Path(task.__file__).read_bytes())
        for name, content in files.items():
            archive.writestr(f"mrlab/{name}", content)
    return packed.getvalue()
