"""Downloads and unpacks files within limits of time and size, and checks what came."""

import shutil
import time
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import requests
import urllib3
from tqdm.auto import tqdm

from mrlab import __version__
from mrlab.catalog.shelf import sha256
from mrlab.errors import MrlabError, excerpt, unknown
from mrlab.formats.lines import Lines, Piece
from mrlab.formats.storage import InputFile

SILENCE_SECONDS = 30.0
TOTAL_SECONDS = 3600.0
MAX_MEMBERS = 200_000
BY_HAND = "try again, or fetch it yourself and name it with `path` in the catalog"


def download(url: str, out: Path, limit: int) -> None:
    headers = {"User-Agent": f"mrlab/{__version__}", "Accept-Encoding": "identity"}
    try:
        with requests.get(url, headers=headers, stream=True, timeout=SILENCE_SECONDS) as response:
            _check_response(response, out)
            _receive(response, out, limit)
    except MrlabError as error:
        raise MrlabError(f"{_public(url)}: {error}") from None
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise MrlabError(f"{_public(url)}: {_cause(error)}; {BY_HAND}") from None


def _check_response(response: requests.Response, out: Path) -> None:
    if response.status_code != requests.codes.ok:
        raise MrlabError(f"the server answered {response.status_code} {response.reason}; {BY_HAND}")
    # Log-in portals and file hosts answer 200 with a page of their own, whose words would be counted as the data's.
    if response.headers.get("Content-Type", "").startswith("text/html") and out.suffix not in (".html", ".htm"):
        raise MrlabError("the server sent a web page in place of the file; give the address of the file itself")


def _receive(response: requests.Response, out: Path, limit: int) -> None:
    announced = response.raw.length_remaining
    _check_size(announced or 0, limit)
    deadline = time.monotonic() + TOTAL_SECONDS
    # Some servers call a .gz file's own compression a transfer encoding; the file must keep it.
    decode = out.suffix != ".gz"
    bar = tqdm(desc=out.name, total=announced, unit="B", unit_scale=True, leave=False, disable=None, delay=1)
    with out.open("wb") as file, bar:
        while chunk := response.raw.read1(1 << 20, decode_content=decode):
            bar.update(file.write(chunk))
            _check_size(file.tell(), limit)
            if time.monotonic() > deadline:
                raise MrlabError(f"not finished after {TOTAL_SECONDS:g} s; {BY_HAND}")


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise MrlabError("larger than its entry allows; raise `max_megabytes` in the catalog")


def _public(url: str) -> str:
    """An address without its password or token, for messages that end up in reports."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _cause(error: Exception) -> str:
    if isinstance(error, requests.Timeout | urllib3.exceptions.TimeoutError):
        return f"no answer for {SILENCE_SECONDS:g} s"
    if isinstance(error, requests.exceptions.SSLError):
        return "no trusted connection could be made"
    if isinstance(error, requests.ConnectionError):
        return "cannot connect"
    return f"the transfer broke off ({type(error).__name__})"


def unzip(archive: Path, out: Path, limit: int, member: str | None) -> None:
    """Unpack one member to the file `out`, or all to the folder `out`. Links become plain files."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = [info for info in zipped.infolist() if not info.is_dir() and not _is_metadata(info.filename)]
            if len(members) > MAX_MEMBERS:
                raise MrlabError(f"the archive has over {MAX_MEMBERS:,} files; unpack it yourself and use `path`")
            targets = {_pick(members, member): out} if member else {info: out / _inside(info) for info in members}
            # zipfile never yields more than a member's declared size.
            _check_size(sum(info.file_size for info in targets), limit)
            for info, target in targets.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                with zipped.open(info) as source, target.open("xb") as file:
                    shutil.copyfileobj(source, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, FileExistsError) as error:
        raise MrlabError(f"cannot unpack the archive ({error}); {BY_HAND}") from None


def _is_metadata(name: str) -> bool:
    return name.startswith("__MACOSX/")


def _pick(members: list[zipfile.ZipInfo], name: str) -> zipfile.ZipInfo:
    """The member at that path or, failing that, the only one whose path ends so."""
    exact = [info for info in members if info.filename == name]
    found = exact or [info for info in members if info.filename.endswith(f"/{name}")]
    if len(found) != 1:
        raise unknown("member of the archive", name, [info.filename for info in found or members[:20]])
    return found[0]


def _inside(info: zipfile.ZipInfo) -> PurePosixPath:
    path = PurePosixPath(info.filename.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or ":" in info.filename:
        raise MrlabError(f"the archive's member {excerpt(info.filename)} points outside its folder; do not use it")
    return path


def check_digest(path: Path, expected: str) -> None:
    if (found := sha256(path)) != expected.lower():
        raise MrlabError(f"the download's sha256 is {found}, not {expected}; check the address and the catalog")


def check_counts(path: Path, nodes: int | None, edges: int | None) -> None:
    """Compare a graph with its published size."""
    names, links = set(), 0
    for chunk in Lines(Piece.whole(InputFile(path.name, str(path), path.stat().st_size, 0))):
        for line in chunk.splitlines():
            if not line.startswith(b"#") and (ids := line.replace(b",", b" ").split()):
                names.update(ids)
                links += len(ids) - 1
    for what, found, published in (("nodes", len(names), nodes), ("edges", links, edges)):
        if published not in (None, found):
            raise MrlabError(f"the download has {found:,} {what}, not {published:,}; check the address and the catalog")
