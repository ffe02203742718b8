"""Seeded graphs of any size, with the skewed degrees of real ones."""

import math
from pathlib import Path

import numpy as np
import polars as pl

# R-MAT with Graph500's weights: of 100 links, this many fall in each quadrant of the adjacency matrix.
QUADRANTS = np.repeat(np.arange(4, dtype=np.uint8), [57, 19, 19, 5])
RING = 10


def web(out: Path, scale: float = 1, seed: int = 0) -> None:
    """An edge list, `source<TAB>target`, of about 16 million × scale links."""
    rng = np.random.default_rng(seed)
    count = max(round(16e6 * scale), 100)
    bits = round(math.log2(count / 16e6)) + 20
    names = rng.permutation(1 << bits).astype(np.uint32)
    source, target = _rmat(rng, bits, count)
    links = _distinct(names[source], names[target])
    links.vstack(_traps(rng, 1 << bits, links["source"].to_numpy())).write_csv(
        out, separator="\t", include_header=False
    )


def social(out: Path, scale: float = 1, seed: int = 0) -> None:
    """Friend lists, `user<TAB>friend,friend`, of 500,000 × scale users. 70% of friendships are between neighbours."""
    rng = np.random.default_rng(seed)
    users = max(round(500_000 * scale), 2)
    invitations = (1 + 8 * rng.pareto(1.8, users)).clip(max=1500).astype(np.int64)
    host = np.arange(users).repeat(invitations)
    reach = np.where(rng.random(len(host)) < 0.7, 400, users)
    guest = (host + rng.integers(-reach, reach)) % users
    ends = rng.permutation(users).astype(np.uint32)[np.stack([host, guest])]
    friendships = _distinct(ends.ravel(), ends[::-1].ravel())
    lists = friendships.group_by("source", maintain_order=True).agg(pl.col("target").cast(pl.String).str.join(","))
    lists.write_csv(out, separator="\t", include_header=False, quote_style="never")


def _rmat(rng: np.random.Generator, bits: int, count: int) -> np.ndarray:
    """Sources and targets. Each choice of a quadrant gives one more bit of both."""
    ends = np.zeros((2, count), np.uint32)
    for _ in range(bits):
        quadrant = QUADRANTS[rng.integers(len(QUADRANTS), size=count, dtype=np.uint16)]
        ends <<= 1
        ends[0] |= quadrant >> 1
        ends[1] |= quadrant & 1
    return ends


def _traps(rng: np.random.Generator, first: int, pages: np.ndarray) -> pl.DataFrame:
    """Rings of new pages with a way in and none out. They make PageRank converge as slowly as on a real crawl."""
    rings = np.arange(first, first + first // 200 * RING, dtype=np.uint32).reshape(-1, RING)
    source = np.append(rings, rng.choice(pages, len(rings)))
    target = np.append(np.roll(rings, 1, axis=1), rings[:, 0])
    return pl.DataFrame({"source": source, "target": target})


def _distinct(source: np.ndarray, target: np.ndarray) -> pl.DataFrame:
    """The edges in order, without loops and repeats."""
    keys = np.sort((source.astype(np.uint64) << 32 | target)[source != target])
    first = np.ones(len(keys), bool)
    first[1:] = keys[1:] != keys[:-1]
    keys = keys[first]
    return pl.DataFrame({"source": (keys >> 32).astype(np.uint32), "target": keys.astype(np.uint32)})
