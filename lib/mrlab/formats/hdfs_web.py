"""WebHDFS, through the `hdfs` package, with the time-outs, retries and whole-file writes that it lacks."""

import io
import os
import posixpath
import socket
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
import urllib3
from hdfs import HdfsError, InsecureClient

from mrlab.errors import MrlabError

T = TypeVar("T")
FileStatus = dict[str, Any]

TIMEOUT = (4, 120)
READ_AHEAD = 4 * 2**20
LARGEST_READ = 16 * 2**20
# Until a NameNode misses a dead DataNode, it goes on sending a share of all transfers there.
RETRY_SECONDS = 10
NETWORK_ERRORS = (requests.RequestException, urllib3.exceptions.HTTPError)
# An error names only its own class, so each kind of IOException stands for itself.
PASSING_FAULTS = {
    "BlockMissingException",
    "ConnectException",
    "ConnectTimeoutException",
    "EOFException",
    "IOException",
    "NoRouteToHostException",
    "RetriableException",
    "SocketException",
    "SocketTimeoutException",
    "StandbyException",
}


class Unreachable(MrlabError):
    """A server of the cluster did not answer. Another attempt may succeed."""

    @classmethod
    def at(cls, what: str, urls: Iterable[str], error: BaseException, remedy: str | None = None) -> "Unreachable":
        remedy = remedy or "check that it runs, and that this machine can reach that address"
        if isinstance(error, requests.exceptions.SSLError):
            remedy = "set REQUESTS_CA_BUNDLE to the cluster's certificate"
        while deeper := error.__cause__ or error.__context__:
            error = deeper
        addresses = ", ".join(urlsplit(url).netloc for url in urls)
        return cls(f"cannot reach {what} at {addresses} ({getattr(error, 'strerror', None) or error}); {remedy}")


def new_session() -> requests.Session:
    session = requests.Session()
    session.trust_env = False  # like Hadoop's own client, send no data through a web proxy
    session.verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
    return session


class WebHdfs(InsecureClient):
    """Paths are absolute, and mean what they say. The methods here may be called from several threads."""

    def __init__(self, urls: list[str], user: str, folder_mode: int, remedy: str | None = None) -> None:
        super().__init__(";".join(urls), user=user, timeout=TIMEOUT, session=new_session())
        self._folder_mode = folder_mode  # WebHDFS leaves the umask to its clients
        self._remedy = remedy  # for a NameNode that does not answer
        self._ahead: tuple[object, int, bytes] = None, 0, b""
        self._avoided: frozenset[str] = frozenset()

    def resolve(self, hdfs_path: str) -> str:
        return posixpath.normpath(hdfs_path)

    def stat(self, path: str) -> FileStatus | None:
        with suppress(FileNotFoundError):
            return self.retried(path, lambda: self.status(path))
        return None

    def children(self, folder: str) -> dict[str, FileStatus]:
        """By name. A missing folder has none."""
        with suppress(FileNotFoundError):
            listing = self.retried(folder, lambda: self._list_status(folder).json())
            return {status["pathSuffix"]: status for status in listing["FileStatuses"]["FileStatus"]}
        return {}

    def make_folder(self, path: str, permission: str | None = None) -> None:
        self.retried(path, lambda: self.makedirs(path, permission or f"{self._folder_mode:o}"))

    def remove(self, path: str) -> None:
        self.retried(path, lambda: self.delete(path, recursive=True))

    def move(self, source: str, target: str, replace: bool = False) -> None:
        """One atomic step. It never moves `source` into a folder at `target`, as a plain rename would."""
        mode = "OVERWRITE" if replace else "NONE"
        passing = PASSING_FAULTS - {"IOException"}  # here it means a folder in the way, which stays
        self.retried(target, lambda: self._rename(source, destination=target, renameoptions=mode), passing)

    def touch(self, path: str) -> None:
        self.retried(path, lambda: self.set_times(path, access_time=int(time.time() * 1000)))

    def put(
        self, path: str, content: bytes | Callable[[], Iterable[bytes]], via: str | None = None, replace: bool = True
    ) -> None:
        """Write a file that appears whole or not at all, through a hidden one in the folder `via`, or beside it.

        A function as `content` is called anew for each attempt. Without `replace`, a file that is there stays.
        """

        def attempt() -> str:
            partial = posixpath.join(via or posixpath.dirname(path), f".{uuid.uuid4().hex}.part")
            try:
                data = content if isinstance(content, bytes) else iter(content())
                self.write(partial, data, permission=f"{self._folder_mode & 0o666:o}")
            except BaseException:
                with suppress(HdfsError, *NETWORK_ERRORS):
                    self.delete(partial)
                raise
            return partial

        partial = self.retried(path, attempt)
        try:
            self.move(partial, path, replace)
        except MrlabError:
            self.remove(partial)
            if replace or not self.stat(path):
                raise

    def get(self, path: str) -> bytes:
        return self.retried(path, lambda: self._open(path).content)

    def open(self, path: str) -> io.BufferedReader:
        return io.BufferedReader(_Download(self, path, self.retried(path, lambda: self.status(path))), 2**16)

    def read_some(self, path: str, status: FileStatus, position: int, count: int) -> memoryview:
        """At most `count` bytes. It reads ahead, so that neighbours in a pack of small files share a request."""
        version, start, data = self._ahead
        if position >= status["length"]:
            return memoryview(b"")
        if version != (path, status.get("fileId"), status["modificationTime"]) or not 0 <= position - start < len(data):
            version, start = (path, status.get("fileId"), status["modificationTime"]), position
            length = min(max(count, READ_AHEAD), status["length"] - position)
            data = self.retried(path, lambda: self._read_exactly(path, position, length))
            self._ahead = version, start, data
        return memoryview(data)[position - start : position - start + count]

    def _read_exactly(self, path: str, offset: int, length: int) -> bytes:
        with self.read(path, offset, length) as stream:
            data = stream.read()
        if len(data) != length:
            raise urllib3.exceptions.ProtocolError("the file ended early")
        return data

    def retried(self, path: str, action: Callable[[], T], passing_faults: set[str] = PASSING_FAULTS) -> T:
        """Repeat an action past the faults that pass; turn the others into one line."""
        deadline, pause = None, 0.01
        while True:
            try:
                return action()
            except (HdfsError, *NETWORK_ERRORS) as error:
                if isinstance(error, HdfsError) and self._avoided:  # perhaps no other DataNode can serve
                    self._avoid(frozenset())
                    continue
                problem, passing = self._explain(path, error, passing_faults)
                self._avoid_datanode_of(error)
            except KeyError as error:  # the `hdfs` package, on an answer that is not WebHDFS's
                raise MrlabError(f"{self.url} answered without {error}; check that it is the NameNode") from None
            deadline = deadline or time.monotonic() + RETRY_SECONDS
            if not passing or time.monotonic() > deadline:
                raise problem
            time.sleep(pause)
            pause = min(2 * pause, 0.5)

    def _avoid_datanode_of(self, error: Exception) -> None:
        """The NameNode would send each attempt to the nearest DataNode again. It knows them by IP address."""
        if (url := _url_of(error)) and not self._is_namenode(url):
            with suppress(OSError):
                self._avoid(self._avoided | {socket.gethostbyname(urlsplit(url).hostname or "")})

    def _avoid(self, addresses: frozenset[str]) -> None:
        self._avoided = addresses
        self._session.params = self._session.params | {"excludedatanodes": ",".join(addresses) or None}

    def _is_namenode(self, url: str) -> bool:
        return any(url.startswith(f"{namenode.lower()}/") for namenode in self.urls)

    def _explain(self, path: str, error: Exception, passing_faults: set[str]) -> tuple[Exception, bool]:
        """The error to raise, and whether another attempt may help."""
        if isinstance(error, HdfsError):
            if isinstance(error.message, bytes):  # a web page, and not WebHDFS's JSON
                return MrlabError(f"{self.url} does not answer as WebHDFS; check the NameNode's web address"), False
            reason = (error.message or error.exception).partition("\n")[0]
            if error.exception == "FileNotFoundException":
                return FileNotFoundError(2, "No such file or folder", f"hdfs://{path}"), False
            passing = error.exception in passing_faults
            return (Unreachable if passing else MrlabError)(f"hdfs://{path}: {reason}"), passing
        if not (url := _url_of(error)):
            return Unreachable(f"hdfs://{path}: the transfer broke off ({error}); check the DataNodes"), True
        if self._is_namenode(url):
            return Unreachable.at("the NameNode", self.urls, error, self._remedy), len(self.urls) > 1
        return Unreachable.at(f"the DataNode for hdfs://{path}", [url], error), True


def _url_of(error: Exception) -> str | None:
    return getattr(getattr(error, "request", None), "url", None)


class _Download(io.RawIOBase):
    def __init__(self, client: WebHdfs, path: str, status: FileStatus) -> None:
        self._client, self._path, self._status = client, path, status
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._status["length"])[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._client.read_some(self._path, self._status, self._position, min(len(buffer), LARGEST_READ))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
