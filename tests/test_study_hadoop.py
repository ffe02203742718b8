"""A study on a real cluster."""

import pytest

import mrlab.cluster
from mrlab.study import report
from mrlab.study.outcome import Outcome, Place
from study_tools import visible_text, write_notebook, write_study

pytestmark = pytest.mark.hadoop


def test_a_study_sizes_the_cluster_says_what_it_was_and_puts_it_back(cluster, tmp_path):
    study = "runner: hadoop\ncluster_sizes: [1]\nruns: [{notebook: jaccard, datasets: [texts.txt]}]"
    (tmp_path / "texts.txt").write_text("a ash birch\nb ash fir\n")
    rendered = report(write_study(tmp_path, study))
    assert rendered.problems == []
    assert mrlab.cluster.status().nodes == cluster.nodes == 3
    (row,) = Outcome.load(rendered.index.parent).rows
    assert row.finished.keys() == {Place("local", 1), Place("hadoop", 1)}
    assert row.agreement.agreed
    assert "reported 1 live DataNode and 1 NodeManager" in visible_text(rendered.index.read_text(encoding="utf-8"))


def test_a_cluster_of_the_users_own_is_never_resized(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("HADOOP_HOME", str(mrlab.cluster.find_site().home))
    write_notebook(tmp_path / "mine.ipynb", "runner = 'local'\ncluster_size = 1")
    rendered = report(write_study(tmp_path, "runner: hadoop\ncluster_sizes: [2, 3]\nruns: [{notebook: mine}]"))
    (problem,) = rendered.problems
    assert problem.startswith("mine · 2 nodes failed: the cluster has 3 live nodes and is not mrlab's to resize")
    assert mrlab.cluster.status().nodes == 3
