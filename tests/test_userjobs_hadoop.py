import json
import os
import random
import subprocess
from importlib import import_module
from operator import add

import pytest
from mrjob.job import MRJob

import mrlab
import mrlab.cluster
from mrlab import Dataset, MrlabError
from mrlab.cli import main
from mrlab.errors import TaskError
from mrlab.textbook import solve

pytestmark = [pytest.mark.hadoop, pytest.mark.usefixtures("cluster")]


def hadoop_text(*paths):
    command = [mrlab.cluster.find_site().home / "bin" / "hadoop", "fs", "-text", *paths]
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    return subprocess.run(command, capture_output=True, check=True, env=environment).stdout.decode().splitlines()


@pytest.fixture
def documents(tmp_path):
    rng = random.Random(4)
    documents = {f"d{n}": " ".join(rng.choices([f"é{w}" for w in range(90)], k=30)) for n in range(120)}
    (tmp_path / "documents.txt").write_text("".join(f"{name} {text}\n" for name, text in documents.items()), "utf-8")
    return documents


def test_a_chain_with_a_join_gives_the_local_pairs_in_the_local_order(documents, tmp_path):
    def chain(**options):
        lines = Dataset.read_text(tmp_path / "documents.txt", **options)
        counts = lines.flat_map(lambda _, line: ((word, 1) for word in line.split()[1:])).reduce_by_key(add)
        numbers = Dataset.from_pairs((number, number**2) for number in range(0, 100, 3))
        return counts.map(lambda word, count: (float(word[1:]), count)).join(numbers)

    on_hadoop = chain(runner="hadoop", partitions=2, split_size="10kB").cache()
    pairs = on_hadoop.collect()
    assert pairs == chain().collect()
    assert dict(pairs)[9] == (" ".join(documents.values()).split().count("é9"), 81)
    assert list(on_hadoop.steps.reduce_tasks) == [2, 2] and on_hadoop.steps.application_id.notna().all()

    on_hadoop.save("hdfs:///saved/joined")
    assert sorted(Dataset.load("hdfs:///saved/joined")) == sorted(pairs)
    assert f'9.0\t{{"$tuple":[{dict(pairs)[9][0]},81]}}' in hadoop_text("/saved/joined/part-*")


def test_hadoop_reads_each_writable_that_save_writes():
    for name, pair in {"a": ("é\tx", -(2**63)), "b": (0.25, True), "c": (b"\0\xff", None)}.items():
        Dataset.from_pairs([pair]).save(f"hdfs:///writables/{name}")
    assert hadoop_text("/writables/*/part-*") == [f"é\tx\t{-(2**63)}", "0.25\ttrue", "00 ff\t(null)"]


def test_textbook_tfidf(documents, tmp_path):
    options = ["--runner=hadoop", "-o", "hdfs:///scores", "--keep-steps", str(tmp_path / "steps")]
    assert main(["run", "tfidf", str(tmp_path / "documents.txt"), *options]) == 0
    rows = [[cell for half in line.split("\t") for cell in json.loads(half)] for line in hadoop_text("/scores/part-*")]
    assert sorted(rows) == sorted(solve("tfidf", documents).table.values.tolist())
    kept = [len(path.read_text().splitlines()) for path in sorted((tmp_path / "steps").glob("*.txt"))]
    assert kept == [120 * 31] + [len(rows) + 120] * 4 + [len(rows)]


JOB = """
from mrjob.compat import jobconf_from_env
from mrjob.job import MRJob
from mrjob.protocol import TextProtocol, TextValueProtocol
import helper_of_job

class Job(MRJob):
    FILES, SORT_VALUES, INTERNAL_PROTOCOL, OUTPUT_PROTOCOL = ["beside.txt"], True, TextProtocol, TextValueProtocol

    def mapper(self, _, line):
        print("debugging")
        self.increment_counter("lines", "seen")
        yield jobconf_from_env("mapreduce.map.input.file") + open("beside.txt").read(), helper_of_job.name(line)
        if line.startswith("d0 "):
            yield from [("no value", None), ("empty", ""), ("tabs", "a\\tb\\t")]

    def reducer(self, file, names):
        yield None, repr((file, list(names)))
"""


def test_a_script_with_files_a_helper_and_sorted_values(documents, tmp_path):
    (tmp_path / "job.py").write_text(JOB)
    (tmp_path / "beside.txt").write_text("!")
    (tmp_path / "helper_of_job.py").write_text("def name(line): return line.split()[0]")
    result = mrlab.run(tmp_path / "job.py", tmp_path / "documents.txt", runner="hadoop", split_size="10kB")
    groups = {
        "empty": [""],
        f"file://{tmp_path}/documents.txt!": sorted(documents),
        "no value": [None],
        "tabs": ["a\tb\t"],
    }
    assert sorted(line for _, line in result) == list(map(repr, groups.items()))
    assert result.counters["lines"] == {"seen": 120}


def test_a_combiner_that_changes_its_key_is_refused(documents, tmp_path):
    class Shouting(import_module("mrjob.examples.mr_word_freq_count").MRWordFreqCount):
        def combiner(self, word, counts):
            yield word.upper(), sum(counts)

    with pytest.raises(MrlabError, match="the combiner combiner was given the key"):
        mrlab.run(Shouting, tmp_path / "documents.txt", runner="hadoop")


def test_a_failure_in_a_module_that_only_the_driver_has(tmp_path):
    (tmp_path / "arithmetic_of_mine.py").write_text("def invert(value): return 1 / value")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        invert = import_module("arithmetic_of_mine").invert
    dataset = Dataset.from_pairs([("b", 0)], runner="hadoop", jobconf={"mapreduce.map.maxattempts": 1})
    with pytest.raises(TaskError, match=r"(?s)record \('b', 0\).*invert\(-value\).*1 / value.*ZeroDivisionError"):
        dataset.map_values(lambda value: invert(-value)).collect()


def test_a_reducer_without_records_keeps_its_final_output(documents, tmp_path):
    class MRMatches(MRJob):
        def mapper(self, _, line):
            yield from [("match", 1)] * ("absent" in line)

        def reducer_init(self):
            self.total = 0

        def reducer(self, _, ones):
            self.total += sum(ones)

        def reducer_final(self):
            yield "total", self.total

    mrlab.run(MRMatches, tmp_path / "documents.txt", output=tmp_path / "out.txt", runner="hadoop")
    assert (tmp_path / "out.txt").read_text() == '"total"\t0\n'
