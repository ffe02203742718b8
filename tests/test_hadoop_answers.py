"""The five jobs on three real nodes give the local runner's answers."""

import random
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

import mrlab
from hadoop_cluster import eventually, get, kill_daemons, put
from mrlab.cli import main
from mrlab.cluster import find_site, roles
from mrlab.cluster.report import Yarn
from mrlab.errors import MrlabError
from mrlab.formats.hdfs import connect
from mrlab.formats.hdfs_site import own_folder

pytestmark = [pytest.mark.hadoop, pytest.mark.usefixtures("cluster")]
SPREAD = {"runner": "hadoop", "cluster_size": 3, "partitions": 2, "split_size": 30_000}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("my inputs"), random.Random(4)
    words = [f"w{number}" for number in range(300)] + ["café", "東", "किताब"]
    texts = [" ".join(draw.choices(words, k=100)) for _ in range(120)]
    (folder / "lines.txt").write_text("".join(f"d{n} {text}\n" for n, text in enumerate(texts)), encoding="utf-8")
    (folder / "books").mkdir()
    for number in range(8):
        (folder / "books" / f"book [{number}].txt").write_text("\n".join(texts[number::8]), encoding="utf-8")
    (folder / "edges.txt").write_text("".join(f"{draw.randrange(900)} {draw.randrange(1000)}\n" for _ in range(7000)))
    return folder


def assert_spread_over_yarn(result):
    first = result.costs[0]
    assert first.map_tasks > 1
    assert all(step.reduce_tasks == 2 and not step.uber for step in result.costs)
    assert first.records > 0
    assert first.counters["Map-Reduce Framework"]["Shuffled Maps"] == first.map_tasks * 2
    for identifier in result.steps["application_id"]:
        found = Yarn(find_site()).ask(f"apps/{identifier}")["app"]
        assert (found["applicationType"], found["finalStatus"]) == ("MAPREDUCE", "SUCCEEDED")


@pytest.mark.parametrize(
    ("job", "source", "options"),
    [
        ("wordcount", "lines.txt", {}),
        ("tfidf", "books", {}),
        ("jaccard", "lines.txt", {"min_similarity": 0.2}),
        ("friends", "edges.txt", {}),
    ],
)
def test_a_job_writes_the_local_runners_bytes(inputs, tmp_path, job, source, options):
    run = getattr(mrlab, job)
    assert len(run(inputs / source, tmp_path / "local.csv", **options)) > 100
    assert_spread_over_yarn(run(inputs / source, tmp_path / "hadoop.csv", **options, **SPREAD))
    assert (tmp_path / "hadoop.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()


def test_pagerank_agrees_within_its_tolerance(inputs):
    exact = mrlab.pagerank(inputs / "edges.txt").table.set_index("node")
    # A round is a step of several seconds, so few are asked for.
    result = mrlab.pagerank(inputs / "edges.txt", tolerance=0.01, **SPREAD)
    local = mrlab.pagerank(inputs / "edges.txt", tolerance=0.01, partitions=2).table.set_index("node")
    assert_spread_over_yarn(result)
    found = result.table.set_index("node")
    assert (found["rank"] - exact["rank"]).abs().sum(skipna=False) < 0.01 / 0.15
    assert (found["rank"] - local["rank"]).abs().sum(skipna=False) < 1e-9
    assert found[["in_degree", "out_degree"]].sort_index().equals(exact[["in_degree", "out_degree"]].sort_index())


def test_a_wish_for_compressed_output_leaves_the_answer(tmp_path):
    (tmp_path / "a.txt").write_text("up up down\n")
    jobconf = {"mapreduce.output.fileoutputformat.compress": "true"}
    result = mrlab.wordcount(tmp_path / "a.txt", runner="hadoop", jobconf=jobconf)
    assert result.table.values.tolist() == [["up", 2], ["down", 1]]


def test_hdfs_in_and_out_replaces_only_its_own_output(capsys):
    put("hdfs:///io/in/a b.txt", b"up up down")
    put("hdfs:///io/theirs/notes", b"mine")
    command = ["wordcount", "hdfs:///io/in/*.txt", "--runner", "hadoop", "-o"]
    assert main([*command, "hdfs:///io/theirs"]) == 2
    assert "mrlab did not write it" in capsys.readouterr().err
    assert get("hdfs:///io/theirs/notes") == b"mine"

    put("hdfs:///io/out/_MRLAB", b"")
    put("hdfs:///io/out/part-00007", b"earlier")
    assert main([*command, "hdfs:///io/out"]) == 0
    assert get("hdfs:///io/out/part-00000") == b"up\t2\ndown\t1\n"
    assert connect().stat("hdfs:///io/out/part-00007") is None
    assert len(connect().entries("hdfs:///io")) == 3


def test_a_bad_line_is_reported_as_on_the_local_runner(inputs, tmp_path):
    lines = (inputs / "edges.txt").read_text().splitlines()
    weighted = [f"{line} {'heavy' if number == 6001 else 0.5}\n" for number, line in enumerate(lines, start=1)]
    (tmp_path / "bad.txt").write_text("".join(weighted))
    put("hdfs:///earlier/_MRLAB", b"")
    put("hdfs:///earlier/part-00000", b"earlier")
    with pytest.raises(MrlabError, match="line 6001") as local:
        mrlab.pagerank(tmp_path / "bad.txt", weighted=True)
    with pytest.raises(MrlabError) as hadoop:
        mrlab.pagerank(tmp_path / "bad.txt", "hdfs:///earlier", weighted=True, **SPREAD)
    assert str(hadoop.value) == str(local.value)
    assert get("hdfs:///earlier/part-00000") == b"earlier"


def test_two_runs_share_the_cluster_and_one_upload(tmp_path):
    (tmp_path / "new.txt").write_text("a up up down\nb up\n")
    with ThreadPoolExecutor(2) as pool:
        counts, pairs = (
            pool.submit(job, tmp_path / "new.txt", runner="hadoop") for job in (mrlab.wordcount, mrlab.jaccard)
        )
    assert counts.result().table.values.tolist() == [["up", 3], ["a", 1], ["b", 1], ["down", 1]]
    assert pairs.result().table.values.tolist() == [["a", "b", 1, 0.5]]


def test_a_job_outlives_a_node_that_is_killed_under_it(inputs):
    def busy_node():
        """The number of a node on which a map task is running."""
        for process in roles.running(own_folder()):
            with suppress(psutil.Error):
                if task := re.search(r"/node-(\d)/.*YarnChild.*_m_", " ".join(process.cmdline())):
                    return task[1]
        return None

    try:
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(mrlab.tfidf, inputs / "books", **SPREAD)
            node = eventually(busy_node)
            kill_daemons(f"datanode-{node}", f"nodemanager-{node}")
        assert running.result().table.equals(mrlab.tfidf(inputs / "books").table)
        assert mrlab.cluster.status().nodes == 2
    finally:
        mrlab.cluster.up(3)
