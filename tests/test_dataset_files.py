import shutil
from datetime import date
from decimal import Decimal
from functools import reduce
from pathlib import Path

import pytest

from mrlab import Dataset, MrlabError
from mrlab.errors import TaskError

SAMPLE = Path(__file__).parent / "samples" / "dataset-1"


def test_public_files(shared):
    files = sorted((shared / "sequencefiles").iterdir())
    named = [Dataset.load(file, workers=1).map(lambda *pair, name=file.stem: (name, pair)) for file in files]
    found = dict(reduce(Dataset.union, named).reduce(lambda name, pairs: (name, list(pairs))))
    assert len(found) == 14
    numbers, faq = found.pop("numbers"), found.pop("faq-wordcount")
    assert [key for key, _ in numbers] == list(range(100, 0, -1))
    assert numbers[:2] == [(100, "One, two, buckle my shoe"), (99, "Three, four, shut the door")]
    assert (len(faq), sum(count for _, count in faq), faq[:3]) == (545, 4873, [("1", 1), ("100", 3), ("11", 1)])
    assert found.pop("cars-documents") == [
        ("Document 1", "I saw a yellow car and a green car."),
        ("Document 2", "You saw a red car."),
    ]
    assert dict(found.pop("cars-wordcount")) == {
        "car": 3,
        "green": 1,
        "i": 1,
        "red": 1,
        "saw": 2,
        "yellow": 1,
        "you": 1,
    }
    assert list(found.values()) == [[(n, f"\0{chr(65 + n)}") for n in range(26)]] * 10


def test_a_large_file_is_split(shared):
    dataset = Dataset.load(shared / "sequencefiles" / "faq-wordcount.seq", split_size="3kB", workers=1)
    assert (dataset.key_type, dataset.value_type, dataset.count()) == (str, int, 545)
    assert dataset.steps.map_tasks[0] == 5


def test_format_1_still_loads():
    assert Dataset.load(SAMPLE).collect() == [
        ("a", (1, [2.5, None], {"b": b"\xff"})),
        ("é", {1: {date(2020, 1, 2)}, "big": 2**70, "price": Decimal("1.10")}),
    ]


def test_all_parts_get_classes_that_fit_every_pair(tmp_path):
    pairs = [(str(n), n) for n in range(500)] + [("last", 0.5)]
    Dataset.from_pairs(pairs, workers=2).save(tmp_path / "saved [1]")
    headers = {part.read_bytes()[:56] for part in (tmp_path / "saved [1]").glob("part-*")}
    assert headers == {b"SEQ\6" + b"\x19org.apache.hadoop.io.Text" * 2}
    assert len(list((tmp_path / "saved [1]").glob("part-*"))) == 2
    assert Dataset.load(tmp_path / "saved [1]").collect() == pairs


def test_an_earlier_dataset_is_replaced_only_when_told_and_only_by_a_whole_one(tmp_path):
    target = Path(shutil.copytree(SAMPLE, tmp_path / "saved"))
    earlier = Dataset.load(target)
    with pytest.raises(MrlabError, match=r"it exists; .* overwrite=True"):
        earlier.save(target)
    with pytest.raises(TaskError):
        earlier.map_values(abs).save(target, overwrite=True)
    with pytest.raises(MrlabError, match="a range cannot be saved"):
        earlier.map_values(lambda _: range(2)).save(target, overwrite=True)
    assert (target / "part-00000").read_bytes() == (SAMPLE / "part-00000").read_bytes()
    earlier.filter(lambda *_: False).save(target, overwrite=True)
    assert Dataset.load(target).collect() == []
    assert list(tmp_path.iterdir()) == [target]
    with pytest.raises(MrlabError, match="it was replaced"):
        earlier.collect()


def test_a_folder_of_other_files_is_never_replaced(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(MrlabError, match="mrlab did not write it"):
        Dataset.from_pairs([(1, 2)]).save(tmp_path, overwrite=True)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("part-00000", None, "part-00000: .* is missing"),
        ("part-00000", b"SEQ", "part-00000: .* is cut off"),
        ("_mrlab-dataset.json", b'{"format": 2, "parts": {}}', "upgrade mrlab"),
        ("_mrlab-dataset.json", b"[", "damaged"),
        ("notes.txt", b"hello", "notes.txt: this is not a SequenceFile"),
    ],
)
def test_a_damaged_folder_is_refused(tmp_path, name, content, message):
    file = Path(shutil.copytree(SAMPLE, tmp_path / "saved"), name)
    file.unlink() if content is None else file.write_bytes(content)
    with pytest.raises(MrlabError, match=message):
        Dataset.load(file.parent)


def test_a_cut_off_file_is_named(shared, tmp_path):
    (tmp_path / "cut.seq").write_bytes((shared / "sequencefiles" / "numbers.seq").read_bytes()[:-5])
    with pytest.raises(MrlabError, match=r"cut\.seq: .* cut off"):
        Dataset.load(tmp_path / "cut.seq").collect()
