"""Starts, resizes and stops mrlab's own cluster: two masters and some nodes, all on this machine."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from mrlab.cluster import blocks, roles
from mrlab.cluster.home import Home, remove_alias
from mrlab.cluster.install import install
from mrlab.cluster.report import Status, inspect
from mrlab.cluster.settings import JVM_OPTIONS, LOOPBACK, Network, capacity
from mrlab.errors import MrlabError
from mrlab.formats.hdfs_site import own_folder, own_site
from mrlab.formats.hdfs_web import Unreachable

START_SECONDS = 180
SAFE_MODE_SECONDS = 30


def status() -> Status | None:
    """What mrlab's own cluster says of itself, or None if it is stopped."""
    return inspect(own_site()) if roles.running(own_folder()) else None


def up(nodes: int | None = None, settings: Mapping[str, object] | None = None) -> Status:
    """Start the cluster, or resize or mend a running one, and return when it can run a job.

    Without `nodes`, a running cluster keeps its size and a stopped one gets one node. `settings` are Hadoop
    properties that replace mrlab's until the cluster next starts.
    """
    if nodes is not None and nodes < 1:
        raise MrlabError(f"a cluster cannot have {nodes} nodes; ask for 1 or more")
    folder = claim_folder()
    with FileLock(folder / "control.lock"):
        daemons = [name for name in roles.running(folder).values() if name]
        nodes = nodes or max((int(name.split("-")[1]) for name in daemons if "-" in name), default=1)
        if len(daemons) == 2 + 2 * nodes and not settings:
            with suppress(Unreachable):
                if _is_ready(found := inspect(own_site()), nodes):
                    return found
        network = Network()
        chosen = network.settings() | capacity(nodes) | dict(settings or {})
        installation = install()
        with _lock_use(folder, alone=bool(daemons)):
            _stop(folder)
        _check_ports(network)
        return _start(Home.prepare(folder, installation, chosen), nodes)


def down() -> None:
    """Stop the cluster and its jobs. HDFS keeps its contents."""
    folder = own_folder()
    if not folder.is_dir():
        return roles.stop_all(folder)
    with FileLock(folder / "control.lock"):
        _stop(folder)


@contextmanager
def in_use() -> Iterator[None]:
    """While this is held, `up` refuses to restart the cluster."""
    with _lock_use(own_folder(), alone=False):
        yield


def refuse_windows() -> None:
    if sys.platform == "win32":
        raise MrlabError("Hadoop does not run on Windows itself; use WSL, or `docker compose up`")


def claim_folder() -> Path:
    """The cluster's folder, made if need be. A start clears parts of it, so it must not be someone else's."""
    refuse_windows()
    folder = own_folder()
    if "'" in str(folder):
        raise MrlabError(
            f"{folder}: Hadoop fails on an apostrophe in its path; set MRLAB_CLUSTER_DIR to another folder"
        )
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (folder / "hdfs" / "mrlab-format").exists() and {entry.name for entry in folder.iterdir()} - {"hdfs"}:
            raise MrlabError(f"{folder} holds other files; set MRLAB_CLUSTER_DIR to an empty folder")
        blocks.check_format(folder / "hdfs")
        (folder / "use.lock").touch()
    except OSError as error:
        raise MrlabError(f"{folder}: {error.strerror}; set MRLAB_CLUSTER_DIR to a folder that you can write") from None
    return folder


@contextmanager
def _lock_use(folder: Path, alone: bool) -> Iterator[None]:
    import fcntl  # not on Windows, where this module must still load

    with (folder / "use.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
        except BlockingIOError:
            raise MrlabError(
                "another run is using the cluster, and a restart would end it; wait, or run `mrlab cluster down`"
            ) from None
        yield


def _stop(folder: Path) -> None:
    roles.stop_all(folder)
    remove_alias(folder)
    # Without its addresses, nothing is sent to whatever takes these ports next.
    for settings in own_site().conf.glob("*-site.xml"):
        settings.unlink()
    for working_files in folder.glob("run/node-*/local"):
        shutil.rmtree(working_files, ignore_errors=True)


def _check_ports(network: Network) -> None:
    for port in network.ports.values():
        try:
            socket.create_server((LOOPBACK, port)).close()
        except OSError:
            raise MrlabError(
                f"port {port} is taken; stop what uses it, or set MRLAB_CLUSTER_PORT to the first of six free ports"
            ) from None


def _start(home: Home, nodes: int) -> Status:
    hdfs = home.folder / "hdfs"
    for number, retired in blocks.node_folders(hdfs).items():
        if number > nodes:
            blocks.inherit(hdfs / "node-1", retired)
    try:
        daemons = [roles.start_master(home, role) for role in ("resourcemanager", "namenode")]
        for number in range(1, nodes + 1):
            daemons += [roles.start_worker(home, role, number, LOOPBACK) for role in ("datanode", "nodemanager")]
        found = _await(daemons, nodes)
        if not found.obstacle and not home.installation.class_archive.exists():
            _rehearse(home)
    except BaseException:
        _stop(home.folder)
        raise
    if found.obstacle:
        raise MrlabError(found.obstacle)  # left running, so that it can be looked into
    return found


def _is_ready(found: Status, nodes: int) -> bool:
    return found.nodes == found.datanodes == nodes and not found.obstacle


def _await(daemons: list[roles.Daemon], nodes: int) -> Status:
    """Wait until the cluster is ready, or has shown that it will not be."""
    site, started = own_site(), time.monotonic()
    incomplete = started
    while time.monotonic() < started + START_SECONDS:
        time.sleep(0.25)
        for daemon in daemons:
            daemon.check()
        try:
            found = inspect(site)
        except Unreachable:
            continue
        if found.datanodes < nodes:
            incomplete = time.monotonic()
        stuck = found.safe_mode and time.monotonic() > incomplete + SAFE_MODE_SECONDS
        if _is_ready(found, nodes) or stuck or (found.unhealthy and not found.nodes):
            return found
    raise MrlabError(f"the cluster did not start within {START_SECONDS} s; see the logs in {daemons[0].log.parent}")


def _rehearse(home: Home) -> None:
    """Run a tiny job and archive the classes that it loads. Every later JVM then starts in about half the time."""
    print("Running a first job, to make later ones start faster (once)", file=sys.stderr)
    logs, work = home.alias / "run" / "logs", "/tmp/mrlab-rehearsal"
    record = f"-XX:DumpLoadedClassList={logs}/{{}}.classes".format
    [jar] = home.alias.glob("hadoop/share/hadoop/tools/lib/*.jar")
    job = [
        *("jar", str(jar), f"-Dyarn.app.mapreduce.am.command-opts=-Xmx400m {record('master')}"),
        *(f"-Dmapreduce.{task}.java.opts={record(task)}" for task in ("map", "reduce")),
        *(f"-Dyarn.app.mapreduce.am.staging-dir={work}", "-Dmapreduce.job.maps=1"),
        *("-input", (home.conf / "log4j.properties").as_uri(), "-output", f"{work}/{time.time_ns()}"),
        *("-mapper", "cat", "-reducer", "cat"),
    ]
    with home.log("rehearsal").open("wb") as log:
        for arguments in (job, ["fs", "-rm", "-r", work]):
            command = [str(home.folder / "hadoop" / "bin" / "hadoop"), *arguments]
            environment = os.environ | {"HADOOP_CONF_DIR": str(home.conf), "HADOOP_CLIENT_OPTS": record(arguments[0])}
            try:
                subprocess.run(command, env=environment, stdout=log, stderr=log, timeout=START_SECONDS, check=True)
            except subprocess.SubprocessError:
                raise MrlabError(f"the cluster started, but could not run a job; see {log.name}") from None
    home.installation.archive_classes(sorted(logs.glob("*.classes")), JVM_OPTIONS)
