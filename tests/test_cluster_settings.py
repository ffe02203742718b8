"""What can be checked without starting Hadoop: its configuration, its prerequisites and its block files."""

import os
import sys
from dataclasses import replace

import pytest

from hadoop_cluster import write_site
from mrlab import cluster
from mrlab.cli import main
from mrlab.cluster import blocks, install, settings
from mrlab.errors import MrlabError
from mrlab.options import RunOptions
from mrlab.runners.context import open_context
from mrlab.runners.hadoop.client import Transcript
from mrlab.runners.hadoop.sizing import Containers

unix = pytest.mark.skipif(os.name != "posix", reason="Hadoop does not run on Windows")


@pytest.fixture(autouse=True)
def no_cluster(tmp_path, monkeypatch):
    monkeypatch.setenv("MRLAB_CLUSTER_DIR", str(tmp_path / "cluster"))
    for name in ("HADOOP_HOME", "HADOOP_CONF_DIR", "MRLAB_CLUSTER_PORT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def site(tmp_path, monkeypatch):
    def write(properties):
        write_site(tmp_path, properties)
        monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path))
        return cluster.find_site()

    return write


def test_servers_on_every_interface_are_reached_at_their_rpc_host(site):
    found = site(
        {
            "fs.defaultFS": "hdfs://master:9000",
            "dfs.namenode.http-address": "0.0.0.0:50070",
            "yarn.resourcemanager.hostname": "boss",
        }
    )
    assert (found.namenodes, found.resourcemanagers) == (["http://master:50070"], ["http://boss:8088"])
    assert not found.own


def test_high_availability_and_https(site):
    found = site(
        {
            "fs.defaultFS": "hdfs://prod",
            "domain": "example.org",
            "dfs.http.policy": "HTTPS_ONLY",
            "dfs.ha.namenodes.prod": "a, b",
            "dfs.namenode.https-address.prod.a": "a.${domain}:1",
            "dfs.namenode.rpc-address.prod.b": "b.${domain}:8020",
            "yarn.http.policy": "HTTPS_ONLY",
            "yarn.resourcemanager.ha.enabled": "true",
            "yarn.resourcemanager.ha.rm-ids": "x,y",
            "yarn.resourcemanager.hostname.x": "x",
            "yarn.resourcemanager.webapp.https.address.y": "y:2",
        }
    )
    assert found.namenodes == ["https://a.example.org:1", "https://b.example.org:9871"]
    assert found.resourcemanagers == ["https://x:8090", "https://y:2"]


def test_a_name_service_may_be_written_with_a_port(site):
    found = site(
        {"fs.defaultFS": "hdfs://prod:8020", "dfs.ha.namenodes.prod": "a", "dfs.namenode.rpc-address.prod.a": "x:1"}
    )
    assert found.namenodes == ["http://x:9870"]


def test_settings_in_short_form_and_empty_ones(site, tmp_path):
    found = site({"yarn.scheduler.maximum-allocation-mb": ""})
    (tmp_path / "hdfs-site.xml").write_text('<configuration><property name="a" value="1"/></configuration>')
    assert (found.get("a"), found.get("yarn.scheduler.maximum-allocation-mb", "8192")) == ("1", "8192")


@pytest.mark.parametrize(("umask", "mode"), [("", 0o755), ("0077", 0o700), ("002", 0o775), ("u=rwx,g=rx,o=", 0o750)])
def test_the_umask_is_octal_or_symbolic(site, umask, mode):
    assert site({"fs.permissions.umask-mode": umask}).folder_mode == mode


@unix
@pytest.mark.parametrize(
    ("properties", "cause"),
    [
        ({"fs.defaultFS": "hdfs://unused.invalid", "hadoop.security.authentication": "kerberos"}, "Kerberos"),
        ({}, "needs an hdfs:// file system"),
        ({"broken": "<"}, "cannot be read"),
    ],
)
def test_a_cluster_that_mrlab_cannot_use_is_refused(site, properties, cause):
    site(properties)
    with pytest.raises(MrlabError, match=cause):
        open_context(RunOptions(runner="hadoop"))


@unix
def test_no_cluster(capsys):
    assert cluster.status() is None
    assert main(["cluster", "status"]) == 1
    assert main(["cluster", "down"]) == 0
    with pytest.raises(MrlabError, match="mrlab cluster up"):
        open_context(RunOptions(runner="hadoop"))


def test_windows_is_pointed_to_wsl(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(MrlabError, match=r"WSL.*docker compose"):
        cluster.up()


def java_that_says(folder, version):
    java = folder / "bin" / "java"
    java.parent.mkdir()
    lines = f"  java.home = {folder}\\n  java.specification.version = {version}\\n  java.runtime.version = {version}\\n"
    java.write_text(f"#!/bin/sh\nprintf '{lines}' >&2\n")
    java.chmod(0o755)


@unix
@pytest.mark.parametrize(
    ("version", "cause"), [(None, "none in JAVA_HOME"), ("1.8", "is Java 8"), ("25", "is Java 25"), ("17", "`mvn`")]
)
def test_a_missing_prerequisite_is_named_with_its_remedy(tmp_path, monkeypatch, version, cause):
    if version:
        java_that_says(tmp_path, version)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(install, "cache_folder", lambda: tmp_path)
    with pytest.raises(MrlabError, match=f"{cause}.*conda install"):
        cluster.up()


@unix
def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "cluster" / "run").mkdir(parents=True)
    with pytest.raises(MrlabError, match="holds other files"):
        cluster.up()
    assert [path.name for path in (tmp_path / "cluster").iterdir()] == ["run"]


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "mrlab-format").write_text("2")
    with pytest.raises(MrlabError, match="newer mrlab"):
        blocks.check_format(tmp_path)


@pytest.mark.parametrize(("gigabytes", "nodes"), [(4, 1), (8, 1), (8, 3), (16, 3), (24, 3), (64, 8)])
def test_nodes_fit_the_machine_and_hold_a_master_and_a_task(monkeypatch, gigabytes, nodes):
    monkeypatch.setattr(settings, "memory", lambda: gigabytes * 2**30)
    sized = settings.capacity(nodes)
    node, task = sized["yarn.nodemanager.resource.memory-mb"], sized["mapreduce.map.memory.mb"]
    assert nodes * node <= gigabytes * 1024 * 0.75
    assert task + sized["yarn.app.mapreduce.am.resource.mb"] <= node
    assert task <= 2048


def test_too_many_nodes_are_refused(monkeypatch):
    monkeypatch.setattr(settings, "memory", lambda: 8 * 2**30)
    with pytest.raises(MrlabError, match="at most 6"):
        settings.capacity(50)


def test_containers_follow_the_memory_option_and_fit_a_node(site):
    found = site({})
    status = cluster.Status(False, "3", 2, 2, 8192, 8, 4096, [], "", "", "", "", [])
    usual = Containers.plan(RunOptions(), found, status)
    assert (usual.megabytes, usual.slots) == (2048, 3)
    assert Containers.plan(RunOptions(memory=500 * 10**6), found, status).task_memory <= 250 * 10**6
    assert Containers.plan(RunOptions(memory=10**12), found, status).megabytes == 4096
    with pytest.raises(MrlabError, match="room for 512 MB"):
        Containers.plan(RunOptions(), found, replace(status, memory_mb=2048))


def test_an_heir_keeps_the_later_generation_of_each_block(tmp_path):
    def node(name, files):
        pool = tmp_path / name / "current" / "BP-1" / "current"
        folder = pool / "finalized" / "subdir0" / "subdir0"
        folder.mkdir(parents=True)
        for listing in ("VERSION", "replicas"):
            (pool / listing).touch()
        for block, generation in files.items():
            (folder / f"blk_{block}").write_text(name)
            (folder / f"blk_{block}_{generation}.meta").touch()
        return folder

    kept = node("heir", {1: 9, 2: 11})
    node("gone", {1: 10, 2: 10, 3: 10})
    blocks.inherit(tmp_path / "heir", tmp_path / "gone")
    assert [(kept / f"blk_{block}").read_text() for block in (1, 2, 3)] == ["gone", "heir", "gone"]
    assert sorted(path.name for path in kept.glob("*.meta")) == ["blk_1_10.meta", "blk_2_11.meta", "blk_3_10.meta"]
    assert not (tmp_path / "gone").exists()
    assert not list(tmp_path.rglob("replicas"))


def test_the_transcript_reads_what_mrjob_would_lose():
    transcript = Transcript()
    for line in [
        "2027-01-02 10:42:33,543 INFO impl.YarnClientImpl: Submitted application application_17_12345",
        "2027-01-02 10:42:38,354 INFO mapreduce.Job:  map 100% reduce 50%",
        "2027-01-02 10:42:38,912 INFO mapreduce.Job: Counters: 3",
        "\tJob Counters ",
        "\t\tShuffled Maps =1",
        "\ta=1",
        "\t\tdebt=-3",
        "\t\tx=y=2",
    ]:
        transcript.read(line)
    assert (transcript.application_id, transcript.percent) == ("application_17_12345", 75)
    assert transcript.counters == {"Job Counters": {"Shuffled Maps": 1}, "a=1": {"debt": -3, "x=y": 2}}
