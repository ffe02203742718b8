"""A real three-node cluster for the tests, in a folder and on ports of its own."""

import os
import random
import shutil
import socket
import time
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest

import mrlab.cluster
from conftest import require
from mrlab.cluster import roles
from mrlab.formats.hdfs_site import own_folder
from mrlab.formats.storage import filesystem


def free_ports(count=6):
    """The first of some free ports in a row, below those that the system hands out."""
    while True:
        first = random.SystemRandom().randrange(22000, 32000)
        try:
            with ExitStack() as held:
                for port in range(first, first + count):
                    held.enter_context(socket.create_server(("127.0.0.1", port)))
        except OSError:
            continue
        return first


@contextmanager
def private_cluster(folder):
    """Point mrlab at a stopped cluster in `folder`, and stop it afterwards."""
    require(os.name == "posix" and shutil.which("java") and shutil.which("mvn"), "Hadoop needs Java and Maven")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MRLAB_CLUSTER_DIR", str(folder))
        patch.setenv("MRLAB_CLUSTER_PORT", str(free_ports()))
        for name in ("HADOOP_HOME", "HADOOP_CONF_DIR", "HADOOP_USER_NAME"):
            patch.delenv(name, raising=False)
        try:
            yield
        finally:
            mrlab.cluster.down()


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """The cluster's `Status` at its start. A test that resizes or harms it calls `mrlab.cluster.up(3)` afterwards."""
    with private_cluster(tmp_path_factory.mktemp("hadoop") / "a cluster"):
        yield mrlab.cluster.up(3)


def write_site(folder, properties):
    body = "".join(f"<property><name>{k}</name><value>{v}</value></property>" for k, v in properties.items())
    (folder / "core-site.xml").write_text(f"<configuration>{body}</configuration>")


def put(location, content):
    with filesystem(location).create(location) as file:
        file.write(content)
    return location


def get(location):
    with filesystem(location).open(location) as file:
        return file.read()


def eventually(condition, seconds=90):
    """The first true value of a function."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.2)
    return value


def kill_daemons(*names):
    """SIGKILL some daemons of the test's cluster with their containers, as when a machine loses power."""
    daemons = [process for process, name in roles.running(own_folder()).items() if name in names]
    assert len(daemons) == len(names)
    for process in [*daemons, *(child for daemon in daemons for child in daemon.children(recursive=True))]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
