"""Strings get the same code only if their bytes are the same."""

import random

import polars as pl
import pytest

from mrlab.formats.vocabulary import Vocabulary


@pytest.mark.parametrize("seed", range(3))
def test_codes_are_those_of_a_dict(seed):
    rng = random.Random(seed)
    vocabulary, codes = Vocabulary(), {}
    for _ in range(4):
        # Alike but for one byte or their size, on both sides of what a slot holds whole and of the sizes that it tells.
        sizes = rng.choices([*range(30), *range(250, 260)], k=3000)
        texts = ["\0" * size for size in sizes[:100]]
        texts += [("\0" * rng.randint(0, size) + rng.choice("abcdefg")).ljust(size, "\0") for size in sizes]
        known = [codes.get(text, -1) for text in texts]
        assert vocabulary.code_texts(pl.Series(texts), add=False).tolist() == known
        assert vocabulary.code_texts(pl.Series(texts)).tolist() == [codes.setdefault(t, len(codes)) for t in texts]
    assert vocabulary.names().to_list() == list(codes)
