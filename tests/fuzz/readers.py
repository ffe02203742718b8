"""Fuzzes the graph or the text reader: any bytes must end in an answer or a one-line error.

    pip install atheris
    NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(mktemp -d) python tests/fuzz/readers.py graph|text CORPUS -max_total_time=600

An input's first two bytes choose the file's extension and the options. An empty CORPUS folder is seeded from the tests.
"""

import pkgutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import atheris

import mrlab.kernels

for kernels in pkgutil.iter_modules(mrlab.kernels.__path__):  # first, as numba cannot compile instrumented code
    import_module(f"mrlab.kernels.{kernels.name}")
with atheris.instrument_imports(include=["mrlab"]):
    from mrlab import inputs

EXTENSIONS = [".txt", ".csv", ".tsv", ".jsonl", ".json", ".zip"]
OPTIONS = {
    "graph": [
        *({}, {}, {"weighted": True}, {"format": "edges"}, {"format": "adjacency"}, {"header": True}),
        *({"header": False, "comments": False}, {"list_end": "-1"}, {"source_column": "2", "target_column": "1"}),
        *({"separator": ["tab", "comma"], "quotes": False}, {"encoding": "utf-16"}),
    ],
    "text": [
        *({}, {}, {"ids": "row"}, {"text_column": "2"}, {"header": True}, {"header": False, "quotes": False}),
        *({"strip_gutenberg": True}, {"ngrams": "1-2", "punctuation": "delete"}, {"analyzer": "char", "ngrams": 2}),
        *({"documents": "files", "strip_accents": True, "min_length": 2}, {"encoding": "cp932"}),
    ],
}


def read(data):
    if len(data) < 2:
        return
    path = Path(folder.name, "input" + EXTENSIONS[data[0] % len(EXTENSIONS)])
    path.write_bytes(data[2:])
    options = OPTIONS[kind][data[1] % len(OPTIONS[kind])] | {"workers": 1, "quiet": True}
    try:
        list((inputs.edges if kind == "graph" else inputs.documents)(path, **options))
        if data[0] > 200:  # whole jobs are slower, so they get a share of the runs
            options |= {"split_size": max(len(data) // 3, 1)}
            result = mrlab.pagerank(path, iterations=1, **options) if kind == "graph" else mrlab.tfidf(path, **options)
            list(result.batches())
    except mrlab.MrlabError as error:
        assert "\n" not in str(error)


def seed(corpus):
    sys.path.insert(0, str(Path(__file__).parents[1]))
    import test_graph_files
    import test_text_files

    graphs = [(name, write(test_graph_files.some_edges(0, names)[:5])) for name, write, names in test_graph_files.FORMS]
    graphs += [
        ("a.txt", "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 .5\n"),
        ("a.txt", "a\t0.5\tb,c\n"),
    ]
    texts = [(name, write({"a": "tea é", "b": '红 "x"'})) for name, write in test_text_files.FORMS.items()]
    for number, (name, text) in enumerate(graphs if kind == "graph" else texts):
        extension = EXTENSIONS.index(Path(name).suffix) + 240 * (number % 2)
        (corpus / str(number)).write_bytes(bytes([extension, 0]) + text.encode())


kind, folder = sys.argv.pop(1), tempfile.TemporaryDirectory()
if not any(Path(sys.argv[1]).iterdir()):
    seed(Path(sys.argv[1]))
atheris.Setup(sys.argv, read)
atheris.Fuzz()
