"""Starts and ends Hadoop's processes."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from mrlab.cluster import settings
from mrlab.cluster.home import Home, mark
from mrlab.errors import MrlabError

MAIN_CLASSES = {
    "namenode": "org.apache.hadoop.hdfs.server.namenode.NameNode",
    "datanode": "org.apache.hadoop.hdfs.server.datanode.DataNode",
    "resourcemanager": "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager",
    "nodemanager": "org.apache.hadoop.yarn.server.nodemanager.NodeManager",
}
NAME = "-Dmrlab.daemon="


@dataclass(frozen=True)
class Daemon:
    name: str
    process: subprocess.Popen[bytes]
    log: Path

    def check(self) -> None:
        """Raise if it has ended. It says why only in its log."""
        if self.process.poll() is not None:
            causes = re.findall(r"^.*(?:Exception|Error)\b.*$", self.log.read_text("utf-8", "replace"), re.MULTILINE)
            cause = causes[-1].strip() if causes else f"exit status {self.process.returncode}"
            raise MrlabError(f"Hadoop's {self.name} stopped ({cause}); see {self.log}")


def start_master(home: Home, role: str) -> Daemon:
    if role == "namenode" and not (home.folder / "hdfs" / "name").exists():
        _format(home)
    return _start(home, role, role, [])


def start_worker(home: Home, role: str, number: int, host: str) -> Daemon:
    own = [f"-D{name}={value}" for name, value in settings.node(home.alias, number, host).items()]
    return _start(home, role, f"{role}-{number}", own)


def _format(home: Home) -> None:
    """Make an empty HDFS. It gets its name only when complete, so that a half-made one is never taken for data."""
    fresh = home.alias / "hdfs" / "name.part"
    shutil.rmtree(fresh, ignore_errors=True)
    arguments = [f"-Ddfs.namenode.name.dir={fresh.as_uri()}", "-format", "-nonInteractive"]
    formatter = _start(home, "namenode", "format", arguments)
    if formatter.process.wait() != 0:
        formatter.check()
    fresh.rename(fresh.with_name("name"))


def _start(home: Home, role: str, name: str, arguments: list[str]) -> Daemon:
    installation, log = home.installation, home.log(name)
    command = [str(installation.java), mark(home.folder), NAME + name, *home.jvm_options(home.alias)]
    command += ["-Xmx1g", "-Xms64m", "-Dmrlab.log.level=WARN", f"-Djava.io.tmpdir={home.alias}/run/tmp"]
    command += [f"-Dhadoop.log.dir={home.alias}/run/logs"]
    if not installation.class_archive.exists():
        command.append(f"-XX:DumpLoadedClassList={log.with_suffix('.classes')}")
    command += ["-cp", f"{home.jars}:{home.conf}:{home.alias}/hadoop/dist/web", MAIN_CLASSES[role], *arguments]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("HADOOP_", "YARN_"))}
    environment |= {"JAVA_HOME": str(installation.java_home), "HADOOP_CONF_DIR": str(home.conf)}
    if sys.platform == "linux":
        environment["LC_ALL"] = "C.UTF-8"  # or Java cannot name a file with an accent
    with log.open("ab") as output:
        process = subprocess.Popen(
            command,
            cwd=home.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    return Daemon(name, process, log)


def running(folder: Path) -> dict[psutil.Process, str | None]:
    """The JVMs of a folder's cluster, each with its daemon's name, or None for a container.

    They are known by their mark: after a crash, a remembered process id could be anyone's.
    """
    wanted, found = mark(folder), {}
    for process in psutil.process_iter(["cmdline"]):
        command = process.info["cmdline"] or []
        if wanted in command and Path(command[0]).name == "java":
            found[process] = next((word.removeprefix(NAME) for word in command if word.startswith(NAME)), None)
    return found


def stop_all(folder: Path) -> None:
    """YARN keeps nothing and takes long to leave politely, so it is killed. HDFS gets time to close its files."""
    while found := running(folder):
        hdfs = [process for process, name in found.items() if name and name.startswith(("namenode", "datanode"))]
        stop([process for process in found if process not in hdfs], patience=0)
        stop(hdfs, patience=10)


def stop(processes: Iterable[psutil.Process], patience: float) -> None:
    """End processes and all that they started, by force after `patience` seconds."""
    family = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            family += [process, *process.children(recursive=True)]
            process.terminate()
    deadline = time.monotonic() + patience
    while family := [process for process in family if _alive(process)]:
        for process in family if time.monotonic() >= deadline else []:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        time.sleep(0.05)


def _alive(process: psutil.Process) -> bool:
    try:
        # A JVM's main thread turns zombie before its other threads have let go of the ports.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.NoSuchProcess:
        return False
