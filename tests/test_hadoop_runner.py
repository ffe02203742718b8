"""Streaming on a real cluster: what comes back from tasks, interruptions, and a cluster that is someone else's."""

import shutil
import signal
import subprocess
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest

from hadoop_cluster import eventually, free_ports, get, put, write_site
from hadoop_jobs import Gather, echo
from mrlab.cluster import find_site, inspect
from mrlab.cluster.report import Yarn
from mrlab.errors import MrlabError, TaskError
from mrlab.formats.hdfs import connect
from mrlab.options import RunOptions
from mrlab.runners.context import open_context

pytestmark = [pytest.mark.hadoop, pytest.mark.usefixtures("cluster")]

SLEEPER = """
from hadoop_jobs import echo
from mrlab.options import RunOptions
from mrlab.runners.context import open_context
with open_context(RunOptions(runner="hadoop")) as context:
    print(context.work, flush=True)
    echo(context, "sleep", uber=True)
"""


def hadoop(**options):
    return open_context(RunOptions(runner="hadoop", **options))


def application(identifier):
    return Yarn(find_site()).ask(f"apps/{identifier}")["app"]


def test_counters_come_back_and_uber_mode_is_reported():
    with hadoop() as context:
        assert echo(context, "a", "b", "a", uber=True) == '"a"\t2\n"b"\t1\n'
    [step] = context.steps
    assert step.uber
    assert step.counters["own"] == {"debt": -9, "lines": 3}


def test_a_failing_task_shows_its_traceback_and_interpreter():
    with hadoop(jobconf={"mapreduce.map.maxattempts": "1"}) as context, pytest.raises(TaskError) as caught:
        echo(context, "divide")
    for part in ("yield line, 1 / 0", "ZeroDivisionError", sys.executable):
        assert part in str(caught.value)
    assert connect().stat(context.work) is None


def test_an_interpreter_that_lacks_a_module_is_named_with_it(tmp_path):
    venv.create(tmp_path / "bare env", symlinks=True)
    python = str(tmp_path / "bare env" / "bin" / "python")
    [packages] = tmp_path.glob("bare env/lib/python*/site-packages")
    (packages / "jobs.pth").write_text(str(Path(__file__).parent))
    with hadoop(task_python=python) as context, pytest.raises(MrlabError) as caught:
        echo(context, "a")
    assert python in str(caught.value)
    assert "has no module named 'numpy'" in str(caught.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"task_python": "/no/python"}, "cannot run /no/python.*--task-python"),
        ({"queue": "gold"}, "unknown queue: gold"),
    ],
)
def test_what_hadoop_cannot_start_is_one_line(options, cause):
    with hadoop(**options) as context, pytest.raises(MrlabError, match=cause):
        echo(context, "a", uber=True)


@pytest.mark.parametrize("interruption", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_is_cleared_at_once_or_by_the_next(interruption):
    driver = subprocess.Popen(
        [sys.executable, "-c", SLEEPER], cwd=Path(__file__).parent, stdout=subprocess.PIPE, text=True
    )
    with driver:
        work = driver.stdout.readline().strip()
        [running] = eventually(
            lambda: [
                a
                for a in Yarn(find_site()).applications()
                if a["state"] == "RUNNING" and work[-32:] in a["applicationTags"]
            ]
        )
        driver.send_signal(getattr(signal, interruption))
    if interruption == "SIGKILL":
        assert connect().stat(work)
        hadoop().close()
    eventually(lambda: application(running["id"])["state"] == "KILLED", seconds=10)
    assert connect().stat(work) is None


@pytest.fixture
def stranger(tmp_path, monkeypatch):
    """Another user, who has only a Hadoop installation and a copy of the cluster's settings."""
    own, client = find_site(), connect().client
    for folder in ("/user/alice", "/staging/alice"):
        client.make_folder(folder)
        client.set_owner(folder, "alice")
    client.set_permission("/staging", "777")
    shutil.copytree(own.conf, tmp_path / "conf")
    monkeypatch.setenv("HADOOP_HOME", str(own.home))
    monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path / "conf"))
    monkeypatch.setenv("HADOOP_USER_NAME", "alice")
    monkeypatch.setenv("MRLAB_CLUSTER_DIR", str(tmp_path / "none"))
    return tmp_path / "conf"


def test_a_strangers_job_brings_its_code_and_a_packed_environment(stranger, tmp_path):
    # It has mrlab's libraries and these tests' jobs, but a different mrlab, which must not be used.
    venv.create(tmp_path / "env", symlinks=True)
    [packages] = tmp_path.glob("env/lib/python*/site-packages")
    (packages / "libraries.pth").write_text(f"{sysconfig.get_path('purelib')}\n{Path(__file__).parent}\n")
    (packages / "mrlab").mkdir()
    (packages / "mrlab" / "__init__.py").write_text("raise SystemExit('the wrong mrlab')")
    with tarfile.open(tmp_path / "env.tar.gz", "w:gz") as packed:
        packed.add(tmp_path / "env", ".")
    jobconf = {"mapreduce.job.name": "two words", "yarn.app.mapreduce.am.staging-dir": "/staging"}
    options = {"task_environment": str(tmp_path / "env.tar.gz"), "queue": "default", "jobconf": jobconf}
    with hadoop(cluster_size=3, **options) as context:
        assert sorted(context.run(Gather, [3, 1, 2], partitions=2)) == [[0, [1, 2, 3]], [1, [1, 2, 3]]]
    found = application(context.steps[0].application_id)
    assert (found["user"], found["name"], found["queue"]) == ("alice", "two words", "root.default")
    assert not (tmp_path / "none").exists()


def test_a_strangers_cluster_is_never_resized_and_keeps_uploads_private(stranger, monkeypatch):
    with pytest.raises(MrlabError, match="--cluster-size is 2, but the cluster has 3 live nodes"):
        hadoop(cluster_size=2)
    with hadoop() as context:
        secret = put(f"{context.work}/secret", b"1")
        monkeypatch.setenv("HADOOP_USER_NAME", "bob")
        with pytest.raises(MrlabError, match="Permission denied"):
            get(secret)
        with pytest.raises(MrlabError, match="ask for a home folder"):
            hadoop()


def test_the_live_one_of_two_masters_is_found(stranger, cluster):
    dead = f"127.0.0.1:{free_ports(1)}"
    properties = {
        "fs.defaultFS": "hdfs://prod",
        "dfs.ha.namenodes.prod": "a,b",
        "dfs.namenode.http-address.prod.a": dead,
        "dfs.namenode.http-address.prod.b": cluster.hdfs_web.removeprefix("http://"),
        "yarn.resourcemanager.ha.enabled": "true",
        "yarn.resourcemanager.ha.rm-ids": "a,b",
        "yarn.resourcemanager.webapp.address.a": dead,
        "yarn.resourcemanager.webapp.address.b": cluster.yarn_web.removeprefix("http://"),
    }
    write_site(stranger, properties)
    assert inspect(find_site()).nodes == 3
    assert get(put("hdfs://prod/user/alice/ha", b"1")) == b"1"


def test_new_files_follow_the_clusters_umask(stranger, cluster):
    properties = {
        "fs.defaultFS": cluster.hdfs,
        "dfs.namenode.http-address": cluster.hdfs_web.removeprefix("http://"),
        "fs.permissions.umask-mode": "027",
    }
    write_site(stranger, properties)
    connect().rename(put("hdfs:///user/alice/masked", b"1"), "hdfs:///user/alice/new/masked")
    found = [connect().client.stat(f"/user/alice/{name}")["permission"] for name in ("new", "new/masked")]
    assert found == ["750", "640"]


def test_yarns_refusal_is_not_taken_for_silence():
    with pytest.raises(MrlabError, match=r"refused .*application_1_0001 not found"):
        application("application_1_0001")
