"""One role of the cluster as a container's main process: `python -m mrlab.cluster.container ROLE`.

ROLE is `namenode`, `resourcemanager`, `worker`, or `client` and a command to run with the cluster's settings.
"""

import itertools
import os
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import BaseFileLock, FileLock, Timeout

from mrlab.cluster import blocks, roles
from mrlab.cluster.control import claim_folder
from mrlab.cluster.home import Home
from mrlab.cluster.install import install
from mrlab.cluster.settings import USUAL_PORTS, Network, capacity
from mrlab.errors import MrlabError

# Long enough for every worker of one `docker compose up` to claim its folder.
ORPHAN_SECONDS = 20


def main(role: str, *command: str) -> None:
    network = Network("namenode", "resourcemanager", os.environ["MRLAB_CLUSTER_SUBNET"], USUAL_PORTS)
    settings = network.settings() | capacity(int(os.environ["MRLAB_CLUSTER_NODES"]))
    home = Home.prepare(claim_folder(), install(), settings)
    if role == "client":
        os.execvp(command[0], command)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        if role == "worker":
            _work(home, _own_address(network))
        else:
            master = roles.start_master(home, role)
            master.process.wait()
            master.check()
    finally:
        roles.stop(psutil.Process().children(), patience=5)


def _work(home: Home, address: str) -> None:
    """Be a node. Workers share one volume, where each locks a folder, and inherits any that nobody has locked."""
    hdfs = home.folder / "hdfs"
    number, _held = next((number, lock) for number in itertools.count(1) if (lock := _try_lock(hdfs, number)))
    datanode, nodemanager = (roles.start_worker(home, role, number, address) for role in ("datanode", "nodemanager"))
    for second in itertools.count(1):
        time.sleep(1)
        datanode.check()
        nodemanager.check()
        if second % ORPHAN_SECONDS == 0:
            for orphan in _orphans(hdfs, number):
                roles.stop([psutil.Process(datanode.process.pid)], patience=10)
                blocks.inherit(hdfs / f"node-{number}", orphan)
                datanode = roles.start_worker(home, "datanode", number, address)


def _orphans(hdfs: Path, own: int) -> Iterator[Path]:
    """The folders of workers that have gone, each locked while the caller has it."""
    for number, folder in blocks.node_folders(hdfs).items():
        if number != own and (lock := _try_lock(hdfs, number)):
            if folder.is_dir():
                yield folder
            lock.release()


def _try_lock(hdfs: Path, number: int) -> BaseFileLock | None:
    lock = FileLock(hdfs / f"node-{number}.lock")
    with suppress(Timeout):
        lock.acquire(timeout=0)
        return lock
    return None


def _own_address(network: Network) -> str:
    """This container's address on the network that the NameNode is on. Nothing is sent."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect((network.namenode, network.ports["hdfs"]))
        return probe.getsockname()[0]


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except MrlabError as error:
        sys.exit(f"mrlab: {error}")
