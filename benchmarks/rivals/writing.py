"""Writes a rival's answer in the format that the output's extension names."""

from pathlib import Path

import polars as pl


def write(answer: pl.LazyFrame, out: Path) -> None:
    if out.suffix == ".parquet":
        answer.sink_parquet(out)
    elif out.suffix == ".csv":
        answer.sink_csv(out)
    else:
        _laid_out(answer).sink_csv(out, separator="\t", include_header=False, quote_style="never")


def _laid_out(answer: pl.LazyFrame) -> pl.LazyFrame:
    """The fields of mrlab's `.txt` layout, where they are not simply the columns."""
    columns = answer.collect_schema().names()
    if "similarity" in columns:
        hundredths = (pl.col("similarity") * 100 + 0.5 + 1e-9).cast(pl.Int32)
        score = pl.format("Similarity: {}.{}", hundredths // 100, (hundredths % 100).cast(pl.String).str.zfill(2))
        return answer.select(pair=pl.format("{}, {}", "a", "b"), score=score)
    if "recommended" in columns:
        return answer.group_by("user").agg(pl.col("recommended").cast(pl.String).str.join(","))
    return answer
