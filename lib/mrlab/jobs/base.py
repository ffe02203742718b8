"""What the five MRJobs share: reading their splits, and leaving their rows as sorted runs."""

from collections.abc import Iterable, Iterator
from typing import Any

from mrlab.formats.answers import has_odd_names
from mrlab.formats.blocks import Block, tag_of
from mrlab.formats.graph.links import LinkReader
from mrlab.formats.labels import drain
from mrlab.formats.reading import Reading
from mrlab.formats.runs import in_batches
from mrlab.formats.splits import Split
from mrlab.formats.text.counts import count_documents, count_words
from mrlab.formats.text.documents import DocumentReader
from mrlab.runners.blockjob import BlockJob

MOST_BUFFERED = 2**22  # rows
Output = Iterator[tuple[None, dict[str, Any]]]


class SplitJob(BlockJob):
    def note(self, split: Split, reading: Reading) -> None:
        self.store.put(f"reading/{split.number:07}", [Block("", reading.to_json())])

    def write_run(self, name: object, block: Block, /, **facts: Any) -> tuple[None, dict[str, Any]]:
        """Leave sorted rows as a side file. The job's output record names it, with totals for the summary."""
        self.store.put(f"runs/{name}", in_batches(block, self.plan.partitions), is_read_once=True)
        return None, {"run": f"runs/{name}", "rows": len(block), "is_odd": has_odd_names(block)} | facts

    def buffered(self, blocks: Iterable[Block]) -> Iterator[Iterator[Block]]:
        """As many blocks at a time as a task can sort."""
        held, rows = [], 0
        for block in blocks:
            held.append(block)
            if (rows := rows + len(block)) >= min(self.plan.task_memory // 160, MOST_BUFFERED):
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


class TextJob(SplitJob):
    def read_word_counts(self, record: Any) -> Iterator[Block]:
        """Blocks of `word, count`."""
        return self._read(record, count_words, needs_ids=False)

    def read_documents(self, record: Any) -> Iterator[Block]:
        """Blocks of `document, terms, counts`, with the fact `kind` and what `refuse_repeats` needs."""
        return self._read(record, count_documents, needs_ids=True)

    def _read(self, record: Any, count: Any, needs_ids: bool) -> Iterator[Block]:
        split = Split.load(record)
        reader = DocumentReader(self.choices, self.plan.is_single, needs_ids, self.plan.task_memory)
        batches = self.watched(reader.read(split.pieces))
        for number, block in enumerate(count(batches, self.choices, self.plan.task_memory, reader.reading)):
            yield Block(tag_of("terms", split.number, number), block.facts, **block.columns)
        self.note(split, reader.reading)
