"""The three topical corpora of a well-known Hadoop course project on Jaccard similarity."""

import math
import random
from pathlib import Path

from mrlab.errors import unknown

SEED = 6190
TOPICS = 8
SIZES = {"small": (50, 200, 500), "medium": (100, 400, 1500), "large": (150, 800, 3000)}


def jaccard(out: Path, size: str = "small") -> None:
    """Lines of `DocumentN w407 w382 ...`, each drawing 70% of its words from one topic."""
    if size not in SIZES:
        raise unknown("size", size, SIZES)
    # One random stream serves the sizes in order, so each depends on those before it.
    stream = random.Random(SEED)
    corpora = {name: _corpus(stream, *shape) for name, shape in SIZES.items()}
    out.write_bytes(corpora[size].encode())


def _corpus(stream: random.Random, documents: int, tokens: int, vocabulary: int) -> str:
    words = [f"w{number:0{len(str(vocabulary))}}" for number in range(1, vocabulary + 1)]
    return "".join(f"Document{n} {' '.join(_document(stream, words, tokens))}\n" for n in range(1, documents + 1))


def _document(stream: random.Random, words: list[str], tokens: int) -> list[str]:
    width = math.ceil(len(words) / TOPICS)
    start = stream.randrange(TOPICS) * width
    topic, topical = words[start : start + width], int(0.7 * tokens)
    drawn = [stream.choice(topic if position < topical else words) for position in range(tokens)]
    stream.shuffle(drawn)
    return drawn
