"""`mrlab cluster` on real Hadoop, each test with a cluster of its own."""

import os
import random
import socket
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hadoop_cluster import eventually, free_ports, get, kill_daemons, private_cluster, put
from hadoop_jobs import Gather, echo
from mrlab import cluster
from mrlab.cli import main
from mrlab.cluster import home, install, roles, settings
from mrlab.cluster.report import Yarn
from mrlab.errors import MrlabError, TaskError
from mrlab.formats.hdfs import connect
from mrlab.options import RunOptions
from mrlab.runners.context import open_context

pytestmark = pytest.mark.hadoop
HADOOP = RunOptions(runner="hadoop")


@pytest.fixture
def folder(tmp_path):
    with private_cluster(tmp_path / "Zoë cluster, [new]"):
        yield tmp_path / "Zoë cluster, [new]"


def test_files_outlive_a_stop_and_a_shrink_and_a_job_runs_at_once(folder, capsys):
    assert main(["cluster", "up", "--nodes", "3"]) == 0
    assert "3 live (DataNodes: 3)" in capsys.readouterr().out
    # Each block is on two nodes of the three, so some of these are not on the first.
    files = {f"hdfs:///kept/{number}": random.Random(number).randbytes(100_000) for number in range(20)}
    for location, content in files.items():
        put(location, content)
    assert len(list(folder.glob("hdfs/node-1/**/blk_*.meta"))) < len(files)

    bystander = subprocess.Popen([sys.executable, "-c", "input()", str(folder), "NameNode"], stdin=subprocess.PIPE)
    started = roles.running(folder)
    cluster.down()
    assert len(started) >= 8
    assert not any(process.is_running() and process.status() != "zombie" for process in started)
    assert bystander.poll() is None
    bystander.communicate(b"\n")
    assert cluster.status() is None

    assert cluster.up(1).datanodes == 1
    with open_context(HADOOP) as context:
        assert echo(context, "a", "a", uber=True) == '"a"\t2\n'
    assert {location: get(location) for location in files} == files


def test_up_mends_a_crash_and_resizes_but_never_under_a_run(folder):
    cluster.up()
    before = set(roles.running(folder))
    assert cluster.up().nodes == 1
    assert set(roles.running(folder)) <= before
    put("hdfs:///kept", b"safe")
    with open_context(HADOOP), pytest.raises(MrlabError, match="another run is using the cluster"):
        cluster.up(2)

    kill_daemons("namenode", "datanode-1")
    with pytest.raises(MrlabError, match=r"cannot reach the NameNode.*mrlab cluster up"):
        open_context(HADOOP)
    with open_context(RunOptions(runner="hadoop", cluster_size=2)) as context:
        assert (context.status.nodes, context.status.datanodes) == (2, 2)
    assert get("hdfs:///kept") == b"safe"


def test_hdfs_of_format_1_still_opens(folder):
    with tarfile.open(Path(__file__).parent / "samples" / "hdfs-format-1.tar.gz") as stored:
        stored.extractall(folder, filter="data")
    cluster.up()
    assert get("hdfs:///greeting.txt") == b"written by mrlab 0.1\n"


def test_a_taken_port_is_named(folder):
    port = int(os.environ["MRLAB_CLUSTER_PORT"]) + 2
    with socket.create_server(("127.0.0.1", port)), pytest.raises(MrlabError, match=f"port {port} is taken"):
        cluster.up()
    assert not roles.running(folder)


def test_a_daemon_that_dies_at_the_start_says_why(folder):
    with pytest.raises(MrlabError, match=r"resourcemanager stopped .*Nonsense.*resourcemanager\.log"):
        cluster.up(settings={"yarn.resourcemanager.scheduler.class": "Nonsense"})
    assert not roles.running(folder)


def test_a_disk_over_the_health_threshold_gives_yarns_reason(folder):
    threshold = {"yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": 0.001}
    for attempt in (lambda: cluster.up(settings=threshold), lambda: open_context(HADOOP)):
        with pytest.raises(MrlabError, match=r"no node is healthy.*used space above threshold"):
            attempt()


def test_an_unreachable_datanode_is_named_and_leaves_no_partial_file(folder, tmp_path):
    # The NameNode goes on sending clients to the dead DataNode's address for as long as it thinks it alive.
    cluster.up(
        settings={"dfs.namenode.heartbeat.recheck-interval": 600_000, "dfs.namenode.stale.datanode.interval": 600_000}
    )
    kill_daemons("datanode-1")
    with pytest.raises(
        MrlabError, match=r"cannot reach the DataNode for hdfs:///new/file at (localhost|127.0.0.1):\d+"
    ):
        put("hdfs:///new/file", b"lost")
    assert connect().entries("hdfs:///new") == []


def test_a_small_machine_runs_jobs_and_a_run_ends_when_its_last_node_dies(folder, monkeypatch):
    monkeypatch.setattr(settings, "memory", lambda: 4 * 2**30)
    assert cluster.up().memory_mb == 2048
    with open_context(HADOOP) as context, ThreadPoolExecutor(1) as pool:
        assert echo(context, "a") == '"a"\t1\n'
        sleeping = pool.submit(echo, context, "sleep")
        eventually(lambda: any(found["progress"] for found in Yarn(cluster.find_site()).applications()))
        kill_daemons("nodemanager-1")
        with pytest.raises(MrlabError, match="0 live NodeManagers"):
            sleeping.result(timeout=120)


def test_a_cluster_that_speaks_only_https(folder, tmp_path, monkeypatch):
    keystore, certificate = tmp_path / "keys.jks", tmp_path / "certificate.pem"
    keytool = [install.find_java()[0] / "bin" / "keytool", "-keystore", keystore, "-storepass", "testing"]
    names = ["-dname", "CN=localhost", "-ext", "san=dns:localhost,ip:127.0.0.1"]
    subprocess.run([*keytool, "-genkeypair", "-keyalg", "RSA", *names], check=True)
    subprocess.run([*keytool, "-exportcert", "-rfc", "-file", certificate], check=True)
    monkeypatch.setattr(home, "FILE_OF_PREFIX", {"ssl.": "ssl-server"} | home.FILE_OF_PREFIX)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    port = free_ports(2)
    secure = {
        "ssl.server.keystore.location": keystore,
        "ssl.server.keystore.password": "testing",
        "ssl.server.keystore.keypassword": "testing",
        "dfs.http.policy": "HTTPS_ONLY",
        "yarn.http.policy": "HTTPS_ONLY",
        "dfs.namenode.https-address": f"127.0.0.1:{port}",
        "yarn.resourcemanager.webapp.https.address": f"127.0.0.1:{port + 1}",
        "dfs.datanode.https.address": "127.0.0.1:0",
        "yarn.nodemanager.webapp.https.address": "127.0.0.1:0",
    }
    assert cluster.up(settings=secure).hdfs_web == f"https://127.0.0.1:{port}"
    with open_context(HADOOP) as context:
        assert context.run(Gather, [7], partitions=1) == [[0, [7]]]
        with pytest.raises(TaskError, match="ZeroDivisionError"):
            echo(context, "divide", uber=True)
    monkeypatch.delenv("REQUESTS_CA_BUNDLE")
    with pytest.raises(MrlabError, match="REQUESTS_CA_BUNDLE"):
        cluster.status()
