"""python -m benchmarks.user_programs FUNCTION INPUT OUTPUT [ARGUMENT...]: what users would write, with each tool."""

import os
import subprocess
import sys
from operator import add, itemgetter
from pathlib import Path

VALUES, PARTS = 50_000_000, 50


def write_counts(counts: list[tuple[str, int]], out: str) -> None:
    import polars as pl

    pl.DataFrame({"word": [word for word, _ in counts], "count": [count for _, count in counts]}).write_parquet(out)


def count_with_dataset(folder: str, out: str) -> None:
    from mrlab import Dataset

    ones = Dataset.read_text(folder).flat_map(lambda _, line: ((word, 1) for word in line.split()))
    write_counts(ones.reduce_by_key(add).collect(), out)


def count_with_dask(folder: str, out: str) -> None:
    import dask.bag

    lines = dask.bag.read_text(f"{folder}/*", files_per_partition=50)
    ones = lines.map(lambda line: ((word, 1) for word in line.split())).flatten()
    write_counts(ones.foldby(itemgetter(0), lambda total, pair: total + pair[1], 0, add, 0).compute(), out)


def count_with_spark(folder: str, out: str) -> None:
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    spark = SparkSession.builder.master("local[*]").config("spark.ui.enabled", "false").getOrCreate().sparkContext
    lines = spark.textFile(folder).coalesce(spark.defaultParallelism)
    write_counts(lines.flatMap(lambda line: ((word, 1) for word in line.split())).reduceByKey(add).collect(), out)


def run_with_mrjob(folder: str, out: str, script: str, runner: str) -> None:
    with Path(out).open("wb") as file:
        subprocess.run([sys.executable, script, "--no-conf", "--quiet", "-r", runner, folder], stdout=file, check=True)


def reduce_one_key(_: str, out: str, order: str) -> None:
    from mrlab import Dataset

    parts = Dataset.from_pairs(enumerate(range(PARTS)), memory="500MB")
    values = parts.flat_map(lambda _, part: (("all", n * 7919 % VALUES) for n in range(part, VALUES, PARTS)))
    total = values.reduce(lambda key, values: (key, sum(values)), sort_values=order == "sorted").collect()
    assert total == [("all", VALUES * (VALUES - 1) // 2)]
    Path(out).write_text(f"{total}\n")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
