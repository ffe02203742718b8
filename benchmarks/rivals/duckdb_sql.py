"""One SQL query in DuckDB."""

from pathlib import Path

import duckdb


def wordcount(source: Path) -> duckdb.DuckDBPyRelation | None:
    return duckdb.sql(f"SELECT term AS word, count(*) AS count FROM {_terms(source)} GROUP BY term")


def tfidf(source: Path) -> duckdb.DuckDBPyRelation | None:
    return duckdb.sql(f"""
        WITH postings AS (SELECT file, term, count(*) AS tf FROM {_terms(source)} GROUP BY file, term)
        SELECT parse_filename(file) AS document, term, tf, df, tf * ln({len(list(source.iterdir()))} / df) AS tfidf
        FROM postings JOIN (SELECT term, count(*) AS df FROM postings GROUP BY term) USING (term)
    """)


def friends(source: Path) -> duckdb.DuckDBPyRelation | None:
    from benchmarks.rivals.graphs import friend_lists

    duckdb.register("knows", friend_lists(source))
    return duckdb.sql("""
        WITH candidates AS (
            SELECT one.target AS source, other.target AS target, count(*) AS mutual
            FROM knows one JOIN knows other ON one.source = other.source AND one.target != other.target
            GROUP BY ALL
        ), best AS (
            -- One number orders by falling count, then by rising id.
            SELECT source, min(target - (mutual << 32), 10) AS packed
            FROM candidates ANTI JOIN knows USING (source, target) GROUP BY source
        )
        SELECT source AS user, generate_subscripts(packed, 1) AS position,
               unnest(packed) & 4294967295 AS recommended, -(unnest(packed) >> 32) AS mutual
        FROM best
    """)


def _terms(folder: Path) -> str:
    pattern = str(folder / "*").replace("'", "''")
    return rf"""(SELECT filename AS file, unnest(regexp_extract_all(lower(content), '[\pL\pN]+')) AS term
                 FROM read_text('{pattern}'))"""
