"""Seeded corpora of any size, in an invented language that follows Zipf's law."""

import math
import string
from pathlib import Path

import numpy as np
import polars as pl

VOCABULARY = 200_000
EXPONENT, OFFSET = 1.15, 2.7
SEPARATORS = {" ": 160, ", ": 14, "\n": 14, ".\n": 10, "’ ": 1, "—": 1}  # out of 200


def books(
    out: Path, scale: float = 1, seed: int = 0, length: int = 60_000, alphabet: str = string.ascii_lowercase
) -> None:
    """A folder of 500 × scale books of about `length` words, with capitals, punctuation and accents."""
    rng = np.random.default_rng(seed)
    spellings = [word + "é" if rank % 97 == 50 else word for rank, word in enumerate(_invent_words(rng, alphabet))]
    separators = [separator for separator, share in SEPARATORS.items() for _ in range(share)]
    pieces = pl.Series([*spellings, *map(str.capitalize, spellings), *separators])
    out.mkdir()
    for number, words in enumerate(_lengths(rng, round(500 * scale), length + 1, spread=0.6)):
        picks = np.empty((words, 2), np.uint32)  # a word, then what follows it
        picks[:, 0] = _draw_ranks(rng, words)
        picks[::13, 0] += VOCABULARY
        picks[:, 1] = 2 * VOCABULARY + rng.integers(len(separators), size=words, dtype=np.uint32)
        (out / f"book{number}.txt").write_bytes(pieces.gather(picks.ravel()).str.join("").item().encode())


def documents(out: Path, scale: float = 1, seed: int = 0, alphabet: str = string.ascii_lowercase) -> None:
    """20,000 × scale lines of `id words`. A tenth are copies of earlier lines, with up to 30% of the words changed."""
    rng = np.random.default_rng(seed)
    words = np.array(_invent_words(rng, alphabet), dtype=object)
    lengths = _lengths(rng, round(20_000 * scale), 148, spread=0.5) + 5
    texts = np.split(_draw_ranks(rng, lengths.sum()), lengths.cumsum())[:-1]
    for copy in np.flatnonzero(rng.random(len(texts)) < 0.1):
        original = texts[rng.integers(copy or 1)]
        kept = rng.random(len(original)) >= rng.uniform(0, 0.3)
        texts[copy] = np.where(kept, original, _draw_ranks(rng, len(original)))
    with out.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"Document{number} {' '.join(words[ranks])}\n" for number, ranks in enumerate(texts, 1))


def _invent_words(rng: np.random.Generator, alphabet: str) -> list[str]:
    """A spelling for each rank. As in real languages, frequent words are short."""
    longest = 18
    lengths = rng.normal(0.55 * np.log2(np.arange(VOCABULARY) + 4), 1.5).clip(2, longest).astype(int)
    letters = rng.choice(np.array([ord(letter) for letter in alphabet], np.uint32), (VOCABULARY, longest))
    letters[np.arange(longest) >= lengths[:, None]] = 0  # NumPy's strings end at their padding
    return letters.view(f"U{longest}").ravel().tolist()


def _draw_ranks(rng: np.random.Generator, count: int) -> np.ndarray:
    """Ranks r with probability near (r + OFFSET) ** -EXPONENT, by inverting that curve's integral."""
    start, power = OFFSET - 0.5, 1 - EXPONENT
    points = rng.uniform((start + VOCABULARY) ** power, start**power, count) ** (1 / power) - start
    return points.clip(0, VOCABULARY - 1).astype(np.uint32)


def _lengths(rng: np.random.Generator, count: int, median: int, spread: float) -> np.ndarray:
    return np.ceil(rng.lognormal(math.log(median), spread, count)).astype(np.int64)
