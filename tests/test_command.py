"""The command as a process: what it prints, its exit status, and what it leaves when things go wrong."""

import gzip
import os
import signal
import subprocess
import sys
import time
import zipfile

import psutil
import pytest

import mrlab
from mrlab import MrlabError
from mrlab.cli import main
from mrlab.formats import streams
from mrlab.formats.lines import Lines, Piece
from mrlab.formats.sources import find_files
from mrlab.formats.storage import DISK, whole_folder

COMMAND = [sys.executable, "-m", "mrlab"]
SECONDS = 120  # a cap for hangs, with room for a first compilation on a busy machine
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture
def here(tmp_path, monkeypatch):
    """A working folder with its own folder for scratch files."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    (tmp_path / "docs.txt").write_text("a tea milk\nb tea lemon\n")
    return tmp_path


def capped(*arguments, memory=1.5e9, before=None, **options):
    """Run the command, and end it if it passes a cap on memory or time."""
    with open("stderr", "w+") as errors:  # noqa: PTH123
        process = psutil.Popen([*COMMAND, *arguments], stderr=errors, preexec_fn=before, **options)
        deadline, peak = time.monotonic() + SECONDS, 0
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            if peak > memory or time.monotonic() > deadline:
                process.kill()
                pytest.fail(f"stopped at {peak:,} bytes")
            time.sleep(0.01)
        errors.seek(0)
        lines = [line for line in errors.read().splitlines() if "compiling" not in line]
    return process.returncode, lines


def many_documents(path, count, words=30):
    lines = (f"d{n} " + " ".join(f"w{(n * 7 + i * i) % 5000}" for i in range(words)) + " the\n" for n in range(count))
    path.write_text("".join(lines))


def test_help_imports_no_numeric_library():
    code = "import sys; from mrlab.cli import build_parser; build_parser().format_help(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "mrlab.options" in modules
    assert not {"numpy", "polars", "numba", "pandas", "pyarrow"} & set(modules)


def test_standard_input_to_a_pipe_in_utf8(here):
    done = subprocess.run(
        [*COMMAND, "wordcount", "-", "--workers", "1"],
        input=gzip.compress("Été été 红\r\n".encode()),
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert (done.returncode, done.stdout) == (0, "été\t2\n红\t1\n".encode())
    assert b"2 rows" in done.stderr
    assert not list((here / "scratch").iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tfidf missing.txt", "missing.txt: no such file"),
        ("tfidf scratch", "no files to read"),
        ("wordcount empty.txt", "empty.txt: it is empty"),
        ("pagerank docs.txt --weighted", "docs.txt, line 1: 'milk': a weight must be"),
        ("jaccard docs.txt --min-similarity 2", "--min-similarity cannot be '2'; it takes a number from 0 to 1"),
        ("jaccard docs.txt --groups --top-k 2", "contradict each other"),
        ("tfidf docs.txt --min-df 3 --max-df 2", "contradict each other"),
        ("tfidf docs.txt --min-df 3", "leave no term"),
        ("tfidf docs.txt --workers 0", "a whole number from 1"),
        ("tfidf docs.txt --memory lots", "such as 500MB"),
        ("tfidf docs.txt --encoding klingon", "name of a text encoding"),
        ("tfidf docs.txt --stop-words englsh", "englsh: no such file"),
        ("tfidf docs.txt --top", "expected one argument"),
        ("tfidf docs.txt --damping 0.5", "unrecognized arguments"),
        ("pagerank docs.txt --damping 1", "need not converge"),
        ("wordcount python-docs", "both a dataset and a path"),
    ],
)
def test_a_mistake_is_one_line_and_loses_nothing(here, capsys, arguments, message):
    for name in ("empty.txt", "python-docs"):
        (here / name).touch()
    (here / "out.txt").write_text("earlier")
    job, *rest = arguments.split()
    assert main([job, "--quiet", "-o", "out.txt", *rest]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert (here / "out.txt").read_text() == "earlier"


def test_a_closed_pipe_ends_quietly(here):
    many_documents(here / "docs.txt", 5000)
    with subprocess.Popen([*COMMAND, "tfidf", "docs.txt", "--quiet"], stdout=-1, stderr=-1) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait(SECONDS)) == (b"", 0)


@posix
@pytest.mark.parametrize(("output", "memory"), [("out.txt", "2GB"), ("out.parquet", "2GB"), ("out.csv", "1MB")])
def test_a_full_disk(here, output, memory):
    import resource

    def fill():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    many_documents(here / "docs.txt", 5000)
    mrlab.tfidf("docs.txt", output, memory=memory)  # and so the kernels are on disk
    earlier = (here / output).read_bytes()
    status, (line,) = capped("tfidf", "docs.txt", "-o", output, "--memory", memory, before=fill)
    assert (status, "cannot write" in line) == (2, True)
    assert (here / output).read_bytes() == earlier
    assert sorted(path.name for path in here.rglob("*")) == ["docs.txt", output, "scratch", "stderr"]


@posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_run_leaves_no_output_and_no_scratch(here, stop):
    many_documents(here / "many.txt", 3000)
    with subprocess.Popen([*COMMAND, "jaccard", "many.txt", "-o", "out.txt", "--memory", "1MB"], stderr=-1) as process:
        while not list(here.glob(".mrlab-*")):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(getattr(signal, stop))
        assert b"Traceback" not in process.stderr.read()
        assert process.wait(SECONDS) == (-9 if stop == "SIGKILL" else 130)
    if stop == "SIGKILL":
        assert list((here / "scratch").iterdir())
        assert capped("wordcount", "docs.txt", "-o", "next.txt")[0] == 0
    assert {path.name for path in here.rglob("*")} - {"next.txt", "stderr"} == {"docs.txt", "many.txt", "scratch"}


def test_two_runs_at_once(here):
    many_documents(here / "many.txt", 3000)
    runs = [subprocess.Popen([*COMMAND, "tfidf", "many.txt", "-o", f"{n}.txt", "--memory", "1MB"]) for n in (1, 2)]
    mrlab.tfidf("many.txt", "expected.txt")
    assert [run.wait(SECONDS) for run in runs] == [0, 0]
    assert (here / "1.txt").read_bytes() == (here / "2.txt").read_bytes() == (here / "expected.txt").read_bytes()


def test_all_pairs_of_500_000_documents_are_refused(here):
    (here / "many.txt").write_text("".join(f"d{n} the w{n % 1000} v{n % 777}\n" for n in range(500_000)))
    status, (line,) = capped("jaccard", "many.txt", "-o", "out.txt")
    assert status == 2
    assert all(option in line for option in ("--min-similarity", "--top-k", "--groups", "--max-pairs"))


def test_max_pairs_counts_only_the_pairs_that_would_be_listed(here):
    corpus = {n: f"w{n // 2}" for n in range(400)}
    assert len(mrlab.jaccard(corpus, max_pairs=1000)) == 200
    with pytest.raises(MrlabError, match="raise --max-pairs from 1,000"):
        mrlab.jaccard(dict.fromkeys(corpus, "same"), max_pairs=1000)


@pytest.mark.parametrize(
    ("job", "dataset", "options"),
    [
        ("wordcount", "books", ["--ngrams", "2"]),
        ("tfidf", "documents", []),
        ("jaccard", "documents", ["--min-similarity", "0.5"]),
        ("friends", "social", []),
        ("pagerank", "web", []),
    ],
)
def test_the_memory_budget_holds(here, monkeypatch, job, dataset, options):
    monkeypatch.setenv("XDG_CACHE_HOME", str(here / "cache"))
    assert (
        capped(job, f"{dataset}-small", "--partitions", "2", "--memory", "1MB", "-o", "out.parquet", *options)[0] == 0
    )
    path = mrlab.catalog.get(f"{dataset}-large")
    assert capped(job, str(path), "--memory", "500MB", "-o", "out.parquet", *options, memory=500e6)[0] == 0


def test_a_bomb_is_refused(here, monkeypatch):
    monkeypatch.setattr(streams, "ALWAYS_UNPACKED", 2**20)
    content = b"a b\n" * 2**21
    (here / "bomb.gz").write_bytes(gzip.compress(content))
    with zipfile.ZipFile(here / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", content)
    for name in ("bomb.gz", "bomb.zip"):
        with pytest.raises(MrlabError, match="unpacks to over 200 times its size"):
            mrlab.wordcount(name)


def test_a_line_past_the_limit_is_refused(here):
    (here / "long.txt").write_bytes(b"short\n" + b"x " * 2**22)
    with pytest.raises(MrlabError, match="line 2: the line is over 4 MiB long"):
        list(Lines(Piece.whole(find_files(["long.txt"]).files[0]), longest=2**22))


def test_a_document_past_the_limit_is_refused(here):
    (here / "books").mkdir()
    (here / "books/huge.txt").write_bytes(b"some words\n" * 1_000_000)
    status, (line,) = capped("tfidf", "books", "--memory", "350MB", memory=350e6)
    assert (status, "huge.txt: one document of over 8 MiB" in line) == (2, True)


def test_nowhere_to_keep_compiled_code(here, monkeypatch):
    """numba is allowed only its home cache, and the home folder is a file, which not even root can write into."""
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(here / "docs.txt"))
    monkeypatch.setenv("NUMBA_CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator,UserWideCacheLocator")
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    assert capped("wordcount", "docs.txt", "-o", "out.txt")[0] == 0
    assert (here / "out.txt").read_text().startswith("tea\t2\n")
    assert not list((here / "scratch").iterdir())


@pytest.mark.parametrize("renames", [0, 1])
def test_a_folder_survives_a_kill_while_it_is_replaced(here, renames):
    def save(text):
        with whole_folder("out") as folder, DISK.create(f"{folder}/part") as file:
            file.write(text())

    save(lambda: b"earlier")
    killed = f"""if True:
        import os
        from mrlab.formats import storage
        left = iter([storage.DISK.rename] * {renames})
        storage.DISK.rename = lambda *names: next(left, lambda *_: os._exit(9))(*names)
        with storage.whole_folder("out"):
            pass"""
    assert subprocess.run([sys.executable, "-c", killed]).returncode == 9
    with pytest.raises(ZeroDivisionError):
        save(lambda: 1 / 0)
    assert (here / "out/part").read_bytes() == b"earlier"
    assert not list(here.glob(".*"))
