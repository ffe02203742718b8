"""A user's private folder in HDFS.

/user/NAME/.mrlab/uploads/   inputs and code, kept for later runs
/user/NAME/.mrlab/work/RUN/  one run's files, removed when it ends or, after a kill, by the next run
"""

import hashlib
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mrlab.cluster import Site, find_site
from mrlab.cluster.report import Yarn
from mrlab.errors import MrlabError
from mrlab.formats.hdfs import connect
from mrlab.formats.hdfs_web import Unreachable
from mrlab.machine import cache_folder

DAY_MS = 24 * 3600 * 1000
UPLOAD_DAYS = 30  # since its last use
WORK_DAYS = 7  # for runs from other machines, whose death cannot be seen from here
TAG = "mrlab"


class Workspace:
    """A run holds a lock on this machine for as long as it lives, and tags its YARN applications with its name."""

    def __init__(self, site: Site) -> None:
        self.site, self.yarn, self.client = site, Yarn(site), connect().client
        self.root = f"/user/{site.user}/.mrlab"
        self.uploads = f"{self.root}/uploads"
        self.name = uuid.uuid4().hex
        self.work = f"{self.root}/work/{self.name}"
        self._locks = cache_folder() / "runs" / hashlib.sha256(self.url(self.root).encode()).hexdigest()[:16]
        self._locks.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(self._locks / self.name, thread_local=False)
        self._has_killed = False

    def url(self, path: str) -> str:
        return f"hdfs://{self.site.authority}{path}"

    def open(self) -> None:
        self.sweep()
        self._lock.acquire()
        try:
            self.client.make_folder(self.root)  # 700 given here would go to /user too
            self.client.retried(self.root, lambda: self.client.set_permission(self.root, "700"))
        except Unreachable:
            raise
        except MrlabError as error:
            raise MrlabError(f"{error}; ask for a home folder in HDFS, or set HADOOP_USER_NAME") from None
        for folder in (self.uploads, self.work):
            self.client.make_folder(folder, "700")

    def kill_applications(self) -> None:
        self._has_killed = True
        self._kill(self.name)

    def _kill(self, tag: str) -> None:
        """A failure is only mentioned: it must not hide the error that ended the run."""
        try:
            self.yarn.kill(tag)
        except MrlabError as error:
            print(f"mrlab: a YARN application tagged {tag} may still run: {error}", file=sys.stderr)

    def close(self) -> None:
        """A lock file that stays tells the next run to clean up: a killed task may still write a last file."""
        is_clean = False
        with suppress(MrlabError):
            self.client.remove(self.work)
            is_clean = not self._has_killed
        self._lock.release()
        path = Path(self._lock.lock_file)
        path.unlink(missing_ok=True) if is_clean else path.touch()

    def sweep(self) -> int:
        """Remove what dead runs left, and uploads that nobody uses. Gives the number of live runs on this machine."""
        live = 0
        for path in self._locks.iterdir():
            try:
                with FileLock(path, timeout=0):
                    self._kill(path.name)
                    self.client.remove(f"{self.root}/work/{path.name}")
                    path.unlink(missing_ok=True)
            except Timeout:
                live += 1
        now = time.time() * 1000
        for folder, days in ((f"{self.root}/work", WORK_DAYS), (self.uploads, UPLOAD_DAYS)):
            for name, status in self.client.children(folder).items():
                if now - max(status["accessTime"], status["modificationTime"]) > days * DAY_MS:
                    self.client.remove(f"{folder}/{name}")
        return live


def remove_uploads() -> int:
    """Remove all that mrlab keeps for this user on the cluster, but for outputs. Gives the bytes freed."""
    space = Workspace(find_site())
    if space.sweep() or space.yarn.applications(applicationTags=TAG, user=space.site.user):
        raise MrlabError("one of your runs is using the uploads; wait for it to end")
    freed = sum(status["length"] for status in space.client.children(space.uploads).values())
    space.client.remove(space.root)
    return freed
