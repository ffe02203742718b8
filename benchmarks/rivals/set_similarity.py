"""SetSimilaritySearch, on lines of lower-case words."""

from pathlib import Path

import polars as pl
from SetSimilaritySearch import all_pairs


def jaccard(source: Path, min_similarity: float, ngrams: int = 1, groups: bool = False) -> pl.DataFrame:
    names, sets = [], []
    with source.open(encoding="utf-8") as lines:
        for name, *words in map(str.split, lines):
            names.append(name)
            sets.append(set(words if ngrams == 1 else zip(*(words[start:] for start in range(ngrams)), strict=False)))
    pairs = [(*sorted([names[a], names[b]]), score) for a, b, score in all_pairs(sets, "jaccard", min_similarity)]
    table = pl.DataFrame(pairs, {"a": pl.String, "b": pl.String, "similarity": pl.Float64}, orient="row")
    return _components(names, table) if groups else table


def _components(names: list[str], pairs: pl.DataFrame) -> pl.DataFrame:
    from scipy.cluster.hierarchy import DisjointSet

    components = DisjointSet(names)
    for a, b, _ in pairs.iter_rows():
        components.merge(a, b)
    return pl.DataFrame({"document": names, "group": [components[name] for name in names]})
