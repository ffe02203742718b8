"""How often does each word occur?"""

from collections.abc import Iterator
from typing import Any

import polars as pl
from mrjob.step import MRStep

from mrlab.formats.blocks import Block
from mrlab.formats.labels import Labels
from mrlab.formats.vocabulary import Tally
from mrlab.jobs.base import Output, TextJob
from mrlab.jobs.driver import Destination, driving, totals
from mrlab.jobs.planning import TextInput
from mrlab.jobs.signatures import with_options
from mrlab.result import Result
from mrlab.runners.blockjob import Records


class MRWordCount(TextJob):
    """In-mapper combining: a mapper sends each distinct word of its split once, with its count.

    As in all these jobs, a record's key is a partition and its value a block of many rows. `choices` are the user's
    options, and `plan` is what the driver adds.
    """

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.count_words, reducer=self.add_counts)]

    def count_words(self, _: None, split: Any) -> Records:
        """split -> (word, count), partitioned by word"""
        for counts in self.read_word_counts(split):
            yield from counts.scatter_by("word", self.plan.partitions)

    def add_counts(self, partition: int, blocks: Iterator[Block]) -> Output:
        """(word, count) from every mapper -> (word, total), most frequent first"""
        tally = Tally()
        for block in blocks:
            tally.add(block["word"], block["count"])
        words = pl.DataFrame({"word": tally.names(), "count": tally.totals})
        kept = words.filter(pl.col("count") >= self.choices.min_count)
        kept = kept.sort("count", "word", descending=[True, False])[: self.choices.top_k]
        rows = Block(word=Labels.each(kept["word"]), count=kept["count"].to_numpy())
        yield self.write_run(partition, rows, distinct_words=len(words))


@with_options
def wordcount(source: Any, output: Destination = None, **options: Any) -> Result:
    """Count each word. The table has `word, count`, most frequent first, ties by word."""
    with driving("wordcount", source, output, options) as driver:
        texts = TextInput(driver, needs_ids=False)
        records = driver.run(MRWordCount, texts.splits(), partitions=texts.partitions(expansion=0.25))
        counts = driver.reading.counts
        if not counts["has_text"]:
            raise texts.empty("text")
        facts = {"documents": counts["documents"], "words": counts["words"], **totals(records, "distinct_words")}
        return driver.finish(driver.answer(records, driver.options.top_k), facts, Result)
