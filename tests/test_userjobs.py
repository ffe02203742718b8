import gzip
import os
import random
import signal
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
from mrjob.job import MRJob
from mrjob.protocol import JSONProtocol, JSONValueProtocol, PickleProtocol, ReprProtocol, TextProtocol
from mrjob.step import JarStep, MRStep, SparkStep

import mrlab
from mrlab import MrlabError
from mrlab.cli import main
from mrlab.errors import TaskError
from mrlab.runners.records.protocols import encoded
from mrlab.textbook import solve

EXAMPLES = {
    "mr_word_freq_count": "MRWordFreqCount",
    "mr_most_used_word": "MRMostUsedWord",
    "mr_next_word_stats": "MRNextWordStats",
    "mr_wc": "MRWordCountUtility",
    "mr_count_lines_by_file": "MRCountLinesByFile",
}


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    rng, folder = random.Random(2), tmp_path_factory.mktemp("texts")
    words = ["the", "The", "it's", "naïve", "東京", *(f"w{n}" for n in range(400))]
    for name, lines in ("a.txt", 1500), ("b.txt", 40), ("c.txt.gz", 40):
        text = "".join(" ".join(rng.choices(words, k=rng.randrange(12))) + "\n" for _ in range(lines)).encode()
        (folder / name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    return folder


@pytest.fixture
def oak(tmp_path):
    (tmp_path / "oak.txt").write_text("Oak oak\nOAK elm\n")
    return tmp_path / "oak.txt"


def inline(job, *args):
    with job(["--no-conf", "-r", "inline", *map(str, args)]).make_runner() as runner:
        runner.run()
        return b"".join(runner.cat_output()).splitlines()


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_give_what_the_inline_runner_gives(name, texts):
    module = import_module(f"mrjob.examples.{name}")
    result = mrlab.run(module.__file__, texts, workers=2, split_size="20kB", partitions=3, memory="1MB")
    assert sorted(result.lines()) == sorted(inline(getattr(module, EXAMPLES[name]), texts))


def test_output_is_the_same_bytes_whatever_the_options(texts):
    script = import_module("mrjob.examples.mr_next_word_stats").__file__
    plain = mrlab.run(script, texts, workers=1)
    spilled = mrlab.run(script, texts, workers=1, partitions=7, memory="1MB")
    assert list(plain.lines()) == list(spilled.lines())
    assert list(spilled.steps.reduce_tasks) == [7, 7]
    assert spilled.steps.records[0] > plain.steps.records[0]  # the combiner saw less at a time


def test_the_quick_json_path_writes_mrjobs_bytes():
    values = ['é\t"', 1, True, -0.0, 1e300, float("nan"), None, (1, ["a"]), {"k": {2: 3}}, 10**30]
    pairs = [(key, value) for key in values for value in values]
    write = JSONProtocol().write
    assert [key + value for key, value in encoded(pairs, write)] == [write(*pair) for pair in pairs]


@pytest.mark.parametrize("protocol", [PickleProtocol, ReprProtocol, TextProtocol])
def test_a_class_from_a_notebook_with_protocols_options_and_counters(protocol, oak, capfd):
    class Longest(MRJob):
        INTERNAL_PROTOCOL, OUTPUT_PROTOCOL = protocol, JSONValueProtocol

        def configure_args(self):
            super().configure_args()
            self.add_passthru_arg("--least", type=int)

        def mapper(self, _, line):
            print("debugging")
            for word in line.split():
                self.increment_counter("words", "seen")
                yield word.lower(), "x"

        def reducer_init(self):
            self.found = []

        def reducer(self, word, marks):
            self.found += [word] * (len(list(marks)) >= self.options.least)

        def reducer_final(self):
            yield None, self.found

    result = mrlab.run(Longest, oak, ["--least", 1], split_size=4, workers=1)
    assert list(result) == [(None, ["elm", "oak"])]
    assert result.counters == {"words": {"seen": 4}}
    assert capfd.readouterr() == ("", "debugging\n" * 2)


def test_whole_files_side_files_and_a_step_without_a_reducer(texts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("job").mkdir()
    Path("job/helper.py").write_text("UNIT = 'lines'")
    Path("job/beside.txt").write_text("beside")
    Path("given.txt").write_text("given")
    Path("job/count.py").write_text(
        "from mrjob.job import MRJob\n"
        "from helper import UNIT\n"
        "class Base(MRJob):\n"
        "    FILES = ['beside.txt']\n"
        "    def configure_args(self):\n"
        "        super().configure_args()\n"
        "        self.add_file_arg('--note')\n"
        "class Count(Base):\n"
        "    def mapper_raw(self, path, uri):\n"
        "        notes = [open(name).read() for name in ('beside.txt', self.options.note)]\n"
        "        yield uri.split('/')[-1], [len(open(path, 'rb').readlines()), UNIT, *notes]\n"
        "Count.run()\n"
    )
    assert main(["run", "job/count.py", "--note", "given.txt", str(texts), "-o", "out.txt", "--split-size=1kB"]) == 0
    expected = [("a.txt", 1500), ("b.txt", 40), ("c.txt.gz", 40)]
    assert Path("out.txt").read_text() == "".join(f'"{n}"\t[{c}, "lines", "beside", "given"]\n' for n, c in expected)


def test_textbook_job_by_name_keeps_its_steps(oak, tmp_path, capsys):
    assert main(["run", "wordcount", str(oak), "--keep-steps", str(tmp_path / "steps")]) == 0
    printed = capsys.readouterr()
    assert printed.out == '"elm"\t1\n"oak"\t3\n'
    assert "step 1 (emit_ones, add_up)" in printed.err
    assert {path.name: path.read_text() for path in (tmp_path / "steps").glob("*.txt")} == {
        "step-001.1-map.emit_ones.txt": '"oak"\t1\n' * 3 + '"elm"\t1\n',
        "step-001.2-combine.add_up.txt": printed.out,
        "step-001.3-reduce.add_up.txt": printed.out,
    }


def test_textbook_jobs_take_the_input_of_the_fast_ones(tmp_path):
    documents = {"a b.txt": "tea\nmilk", "c.txt": "tea", "empty.txt": ""}
    for name, text in documents.items():
        (tmp_path / name).write_text(text)
    scores = sorted([*key, *value] for key, value in mrlab.run("tfidf", tmp_path, workers=1))
    assert scores == sorted(solve("tfidf", documents).table.values.tolist())
    (tmp_path / "edges.csv").write_text("source,target\ns,t\n")
    ranks = mrlab.run("pagerank", tmp_path / "edges.csv", "--tolerance 1e-3", workers=1)
    assert {node: state["rank"] for node, state in ranks} == pytest.approx({"s": 20 / 57, "t": 37 / 57}, abs=1e-3)


def test_tables_as_output(tmp_path, oak):
    class Formulas(MRJob):
        def mapper(self, _, line):
            yield f"={line}", line.split()

    result = mrlab.run(Formulas, oak, output=tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").values.tolist()[0] == ["'=Oak oak", '["Oak", "oak"]']
    result.write(tmp_path / "out.parquet")
    assert list(pd.read_parquet(tmp_path / "out.parquet").key) == list(result.table.key) == ["=Oak oak", "=OAK elm"]


def test_a_reducer_may_change_its_key(tmp_path):
    class Changing(MRJob):
        def mapper(self, _, line):
            yield [line], 1

        def reducer(self, key, ones):
            key.append("total")
            yield key, sum(ones)

    (tmp_path / "a.txt").write_text("a\n" * 5000)
    assert list(mrlab.run(Changing, tmp_path / "a.txt")) == [(["a", "total"], 5000)]


def test_records_written_past_the_protocol_are_refused_and_not_lost(oak):
    class Writing(MRJob):
        def mapper(self, _, line):
            self.stdout.write(line.encode())

    with pytest.raises(MrlabError, match=r"writes to self\.stdout"):
        mrlab.run(Writing, oak)


def test_a_combiner_that_changes_its_key_is_refused(oak, tmp_path):
    class Folding(MRJob):
        def steps(self):
            return [MRStep(mapper=self.split, combiner=self.lower_case, reducer=self.lower_case)]

        def split(self, _, line):
            return ((word, 1) for word in line.split())

        def lower_case(self, word, counts):
            yield word.lower(), sum(counts)

    (tmp_path / "out.txt").write_text("earlier")
    with pytest.raises(MrlabError, match="the combiner lower_case was given the key 'OAK' and yielded 'oak'"):
        mrlab.run(Folding, oak, output=tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == "earlier"


@pytest.mark.parametrize(
    ("role", "first_line"),
    [
        ("mapper", "step 1: the mapper mapper failed on the record (None, 'OAK elm'), from oak.txt, line 2"),
        ("reducer", "step 1: the reducer reducer failed on the key 'OAK elm'"),
    ],
)
def test_a_failure_shows_the_method_and_the_record(oak, role, first_line):
    class Failing(MRJob):
        def mapper(self, _, line):
            yield line, 1 / (role != "mapper" or "elm" not in line)

        def reducer(self, line, values):
            yield sum(values), 1 / ("elm" not in line)

    with pytest.raises(TaskError) as raised:
        mrlab.run(Failing, oak, split_size=5, workers=1)
    lines = str(raised.value).splitlines()
    assert lines[0] == first_line
    assert [line.split('"')[1] for line in lines if "File" in line] == [__file__]
    assert lines[-1] == "ZeroDivisionError: division by zero"


@pytest.mark.parametrize(
    ("step", "name"),
    [
        (SparkStep(print), "SparkStep"),
        (JarStep("a.jar"), "JarStep"),
        (MRStep(mapper_cmd="cat"), "mapper_cmd"),
        (MRStep(reducer=print, reducer_pre_filter="grep a"), "reducer_pre_filter"),
    ],
)
def test_steps_that_are_not_python_are_refused_by_name(oak, step, name):
    job = type("Mixed", (MRJob,), {"steps": lambda _: [MRStep(mapper=print), step]})
    with pytest.raises(MrlabError, match=f"step 2 of Mixed uses {name},"):
        mrlab.run(job, oak)


HEAD = "from mrjob.job import MRJob\n"
JOB = "class {}(MRJob):\n    def mapper(self, key, value): yield key, value\n"


@pytest.mark.parametrize(
    ("script", "args", "message"),
    [
        ("x = 1", [], "it defines no MRJob"),
        ("def (", [], "job.py, line 1: invalid syntax"),
        (HEAD + JOB.format("A") + JOB.format("B"), [], "name one, as in job.py:A"),
        (HEAD + JOB.format("A"), ["--colour"], "unrecognized arguments: --colour"),
        (HEAD + JOB.format("A"), ["-r", "emr"], "-r is an option of mrjob's own runners"),
        (HEAD + JOB.format("A") + "    FILES = ['gone.txt']", [], "gone.txt: the job needs this file"),
        (HEAD + JOB.format("A") + "    HADOOP_INPUT_FORMAT = 'x'", [], "needs Java"),
        (HEAD + JOB.format("A"), ["-D", "mapreduce.partition.keycomparator.options=-nr"], "only Hadoop can obey"),
    ],
)
def test_mistakes_get_one_line(oak, tmp_path, capsys, script, args, message):
    (tmp_path / "job.py").write_text(script)
    assert main(["run", str(tmp_path / "job.py"), str(oak), *args]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_the_output_cannot_replace_the_input_or_the_script(oak, tmp_path):
    (script := tmp_path / "job.py").write_text(HEAD + JOB.format("A"))
    for output in oak, script:
        with pytest.raises(MrlabError, match="it would overwrite the input"):
            mrlab.run(script, oak, output=output)


def test_help_lists_only_the_options_of_the_job(capsys):
    assert main(["run", "jaccard", "--", "--help"]) == 0
    assert [word for word in capsys.readouterr().out.split() if word.startswith("--")] == ["--min-similarity"]


@pytest.mark.skipif(os.name != "posix", reason="sends Unix signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_workers_end_with_their_driver(oak, tmp_path, name):
    (tmp_path / "scratch").mkdir()
    (tmp_path / "job.py").write_text(
        f"{HEAD}class Stuck(MRJob):\n    def mapper(self, *_):\n        print('working')\n        while True: pass\n"
    )
    command = [sys.executable, "-m", "mrlab", "run", tmp_path / "job.py", oak]
    environment = os.environ | {"TMPDIR": str(tmp_path / "scratch")}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as driver:
        assert driver.stderr.readline() == "working\n"
        driver.send_signal(getattr(signal, name))
        said = driver.communicate(timeout=30)[1]  # it ends only when the worker, which holds the pipe too, has
    if name == "SIGINT":
        assert (driver.returncode, said, list((tmp_path / "scratch").iterdir())) == (130, "mrlab: interrupted\n", [])
