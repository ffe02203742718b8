"""How the polars and SciPy rivals read text. `real` text may be Windows-1252, and needs the whole word rule."""

from pathlib import Path

import polars as pl

PLAIN_WORD = r"[\p{L}\p{N}]+"
REAL_WORD = r"\p{Ideographic}|[\p{L}\p{N}--\p{Ideographic}][\p{L}\p{N}\p{M}--\p{Ideographic}]*"
INVISIBLE = r"[\u00ad\u200c\u200d\u2060\p{Variation_Selector}]"


def decode(content: bytes, real: bool) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError:
        if not real:
            raise
        return content.decode("cp1252")


def files(folder: Path) -> list[Path]:
    return sorted(folder.iterdir())


def documents(source: Path, real: bool = False) -> pl.DataFrame:
    """`document, text`: the files of a folder, or the `id text` lines of a file."""
    if source.is_dir():
        paths = files(source)
        texts = [decode(path.read_bytes(), real) for path in paths]
        return pl.DataFrame({"document": [path.name for path in paths], "text": texts})
    lines = pl.Series(decode(source.read_bytes(), real).splitlines())
    return lines.str.splitn(" ", 2).struct.rename_fields(["document", "text"]).struct.unnest()


def words(text: pl.Expr, real: bool = False) -> pl.Expr:
    if real:
        return text.str.replace_all(INVISIBLE, "").str.normalize("NFKC").str.to_lowercase().str.extract_all(REAL_WORD)
    return text.str.to_lowercase().str.extract_all(PLAIN_WORD)


def weigh(counts: pl.LazyFrame, documents: int) -> pl.LazyFrame:
    """From `document, term, tf` to the whole TF-IDF table."""
    with_df = counts.with_columns(df=pl.len().over("term"))
    return with_df.with_columns(tfidf=pl.col("tf") * (documents / pl.col("df")).log())
