"""What the five MRJobs share: reading their splits, and leaving their rows as sorted runs."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import polars as pl

from mrlab.errors import MrlabError, excerpt
from mrlab.formats.answers import has_odd_names
from mrlab.formats.blocks import Block, tag_of
from mrlab.formats.graph.adjacency import Adjacency
from mrlab.formats.graph.reader import LinkReader
from mrlab.formats.labels import Labels, drain
from mrlab.formats.reading import Reading
from mrlab.formats.runs import in_batches
from mrlab.formats.splits import Split
from mrlab.formats.text.counts import count_documents, count_words
from mrlab.formats.text.documents import DocumentReader
from mrlab.runners.blockjob import BlockJob
from mrlab.runners.memory import refuse_too_large

MOST_BUFFERED = 2**22  # rows
BYTES_PER_HUB_LINK = 65  # in a list that no partitions can divide
BYTES_PER_ROW = 160  # while rows are sorted
Output = Iterator[tuple[None, dict[str, Any]]]


class SplitJob(BlockJob):
    _runs = 0  # that this task has written

    def note(self, split: Split, reading: Reading) -> None:
        self.store.put(f"reading/{split.number:07}", [Block("", reading.to_json())])

    def write_run(self, partition: int, block: Block, /, hidden: int = 0, **facts: Any) -> tuple[None, dict[str, Any]]:
        """Leave sorted rows as a side file. The job's output record names it, with totals for the summary.

        `hidden` rows are not in the table.
        """
        self._runs += 1
        name = f"runs/{partition}-{self._runs}"
        batches = in_batches(block, self.plan.partitions * self._runs, self.plan.task_memory)
        self.store.put(name, batches, is_read_once=True)
        return None, {"run": name, "rows": len(block) - hidden, "has_odd_names": has_odd_names(block)} | facts

    def buffered(self, blocks: Iterable[Block]) -> Iterator[Iterator[Block]]:
        """As many blocks at a time as a task can sort."""
        held, rows = [], 0
        for block in blocks:
            held.append(block)
            if (rows := rows + len(block)) >= min(self.plan.task_memory // BYTES_PER_ROW, MOST_BUFFERED):
                yield drain(held)
                held, rows = [], 0
        if rows:
            yield drain(held)


class GraphJob(SplitJob):
    def read_links(self, record: Any) -> Iterator[Block]:
        """Blocks of links, tagged by their origin, with the fact `kind` for the ids so far."""
        split = Split.load(record)
        reader = LinkReader(self.choices, self.plan.is_single, self.plan.task_memory, self.plan.proven)
        for number, links in enumerate(reader.read(split.pieces)):
            yield Block(tag_of("links", split.number, number), {"kind": reader.reading.kind}, **links.columns)
        self.note(split, reader.reading)

    def adjacency(self, blocks: Iterable[Block]) -> Adjacency:
        graph = Adjacency.of(blocks)
        most = int(graph.degrees.max(initial=0))
        refuse_too_large(self.choices, most * BYTES_PER_HUB_LINK, f"the {most:,} links of one node")
        return graph

    def refuse_strangers(self, option: str, what: str, ids: Labels, partition: int, homes: Callable[..., Any]) -> None:
        """Refuse a name in an option that belongs in this partition, and is not among its ids."""
        if names := list(getattr(self.choices, option) or ()):
            asked = Labels.each(pl.Series(names))
            is_missing = (ids.find(asked) < 0) & (homes(asked, self.plan.partitions) == partition)
            if is_missing.any():
                name = excerpt(names[is_missing.argmax()])
                raise MrlabError(f"--{option}: {name} is neither a {what} of the graph nor a file; check its spelling")


class TextJob(SplitJob):
    def read_word_counts(self, record: Any) -> Iterator[Block]:
        """Blocks of `word, count`."""
        return self._read(record, count_words, needs_ids=False)

    def read_documents(self, record: Any) -> Iterator[Block]:
        """Blocks of `document, terms, counts`, with the fact `kind` and what `refuse_repeats` needs."""
        return self._read(record, count_documents, needs_ids=True)

    def _read(self, record: Any, count: Any, needs_ids: bool) -> Iterator[Block]:
        split = Split.load(record)
        reader = DocumentReader(self.choices, self.plan.is_single, needs_ids, self.plan.task_memory, self.plan.proven)
        batches = self.watched(reader.read(split.pieces))
        blocks = count(batches, self.choices, self.plan.task_memory, reader.reading)
        tags = (tag_of("terms", split.number, number) for number in itertools.count())
        yield from map(lambda block, tag: Block(tag, block.facts, **block.columns), blocks, tags)
        self.note(split, reader.reading)
