"""HDFS as a `FileSystem`. A location is `hdfs:///path`, or `hdfs://namenode:port/path` on the same cluster."""

import json
import os
import posixpath
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import BinaryIO, cast

from mrlab.errors import MrlabError
from mrlab.formats.hdfs_site import Site, find_site
from mrlab.formats.hdfs_web import FileStatus, WebHdfs
from mrlab.formats.storage import Entry
from mrlab.scratch import writing

# Tasks learn of the cluster from their driver, in this variable, rather than from the files of their node.
ADDRESS_VARIABLE = "MRLAB_TASK_HDFS"
CHUNK = 2**20
SPOOL = 64 * 2**20


def connect(location: str = "hdfs:///") -> "Hdfs":
    """The file system of the cluster that jobs would use, if the location is on it."""
    address = os.environ.get(ADDRESS_VARIABLE)
    if address:
        return _connection(address)
    site = find_site()
    named = _split(location)[0]
    if named and not _same_namenode(named, site.authority):
        raise MrlabError(
            f"{location}: this cluster's file system is hdfs://{site.authority}; "
            "write hdfs:///PATH, or name the other cluster with HADOOP_CONF_DIR"
        )
    return _connection(address_of(site))


def address_of(site: Site) -> str:
    """All that a process needs to reach a cluster's HDFS."""
    return json.dumps(
        {"urls": site.namenodes, "user": site.user, "folder_mode": site.folder_mode, "remedy": site.remedy}
    )


def path_of(location: str) -> str:
    return _split(location)[1]


class Hdfs:
    def __init__(self, client: WebHdfs) -> None:
        self.client = client

    def stat(self, location: str) -> Entry | None:
        status = self.client.stat(path_of(location))
        return _entry(location, status) if status else None

    def entries(self, folder: str) -> list[Entry]:
        children = self.client.children(path_of(folder))
        return [_entry(f"{folder.removesuffix('/')}/{name}", status) for name, status in children.items()]

    def open(self, location: str) -> BinaryIO:
        return self.client.open(path_of(location))

    @contextmanager
    def create(self, location: str) -> Iterator[BinaryIO]:
        # The bytes are kept until all have arrived: a DataNode may die, and the transfer start again.
        with tempfile.SpooledTemporaryFile(SPOOL) as spool:
            with writing(tempfile.gettempdir()):
                yield cast(BinaryIO, spool)

            def chunks() -> Iterator[bytes]:
                spool.seek(0)
                return iter(lambda: spool.read(CHUNK), b"")

            self.client.put(path_of(location), chunks)

    def rename(self, source: str, target: str) -> None:
        self.client.make_folder(posixpath.dirname(path_of(target)))
        self.client.move(path_of(source), path_of(target))

    def remove(self, location: str) -> None:
        self.client.remove(path_of(location))


@cache
def _connection(address: str) -> Hdfs:
    return Hdfs(WebHdfs(**json.loads(address)))


def _split(location: str) -> tuple[str, str]:
    """Not `urlsplit`: as in Hadoop, `#`, `?` and `%` are part of a name."""
    authority, _, path = location.removeprefix("hdfs://").partition("/")
    return authority, f"/{path.lstrip('/')}"


def _same_namenode(first: str, second: str) -> bool:
    (host, _, port), (other_host, _, other_port) = first.partition(":"), second.partition(":")
    if port and port != (other_port or "8020"):
        return False
    with suppress(OSError, UnicodeError):
        return host == other_host or socket.gethostbyname(host) == socket.gethostbyname(other_host)
    return False


def _entry(location: str, status: FileStatus) -> Entry:
    return Entry(location, status["type"] == "DIRECTORY", status["length"], status["modificationTime"] * 10**6)
