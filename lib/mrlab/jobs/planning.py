"""A job's input as its driver sees it: how to divide it among tasks, and whether it held what the job needs."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from heapq import nlargest
from typing import Any

from mrlab.errors import MrlabError
from mrlab.formats.graph.reader import LinkReader
from mrlab.formats.lines import NotTextError, Piece, read_head
from mrlab.formats.splits import OPENING_COST, Split, content_size, plan_splits
from mrlab.formats.survey import Corpus, plain_size, survey_graph, survey_text
from mrlab.formats.text.documents import DocumentReader
from mrlab.formats.text.layout import is_by_rows
from mrlab.formats.text.tokenizer import memory_per_byte
from mrlab.jobs.driver import Driver

BYTES_PER_NAME = 400  # that a reducer takes for each distinct word or document
INPUT_PER_NODE = 100  # a node takes as much memory as the links in this many bytes of input
WEIGHED_FILES = 8  # among which the largest document is sought
NAMED_LINKS = 1.5  # times the memory of numbered ones, for each byte of input
RUNS_OF_WORDS = 30  # bytes of memory for each of input and each size of short n-gram, as they hardly repeat


class Input:
    def __init__(self, driver: Driver) -> None:
        self.driver, self.found, self.options, self.context = driver, driver.found, driver.options, driver.context
        self.pieces = [Piece.whole(file, self.options.encoding) for file in self.found.files]
        self.size = plain_size(self.found.files)

    def _splits(self, divisible: Callable[[Piece], Piece | None], expansion: float) -> list[Split]:
        """Planned where the files are, so that a mistake shows before anything is uploaded."""
        size = self.context.split_size(sum(content_size(file) + OPENING_COST for file in self.found.files), expansion)
        splits = plan_splits(self.pieces, size, divisible)
        if (copies := self.context.stage(self.found.files)) == self.found.files:
            return splits
        staged = dict(zip(self.found.files, copies, strict=True))
        return [Split(number, [p._replace(file=staged[p.file]) for p in pieces]) for number, pieces in splits]

    def empty(self, what: str) -> MrlabError:
        name, left_out = (
            self.found.files[0].name if len(self.found.files) == 1 else "the input",
            self.driver.reading.left_out,
        )
        binary = f" ({len(left_out)} of its files are not text)" if left_out else ""
        return MrlabError(f"{name}: it is empty, or has no {what}{binary}; check that it is the input you meant")


class TextInput(Input):
    def __init__(self, driver: Driver, needs_ids: bool) -> None:
        super().__init__(driver)
        self._reader = DocumentReader(self.options, self.found.is_single, needs_ids, self.context.task_memory)
        self.pieces = self._reader.plan_first(self.pieces)
        driver.plan["proven"] = self._reader.first_table or ()
        if needs_ids or self.options.strip_gutenberg:
            self.context.make_room(self._largest_document() * memory_per_byte(self.options))

    def _largest_document(self) -> float:
        """About how many bytes it has. Of rows, only the mean is known."""
        for file in nlargest(WEIGHED_FILES, self.found.files, key=content_size):
            if (size := plain_size([file])) * memory_per_byte(self.options) < self.context.task_memory:
                return size
            with suppress(NotTextError):  # a binary file will be left out
                if is_by_rows(file, self.options, self.found.is_single):
                    return self.size / self.estimate.documents if self.estimate.documents else 0
                read_head(file, self.options.encoding)
                return size
        return 0

    def splits(self) -> list[Split]:
        return self._splits(self._reader.divisible, expansion=2 if self._reader.needs_ids else 0.5)

    @cached_property
    def estimate(self) -> Corpus:
        return survey_text(self.found.files, self.options, self.found.is_single, self.size)

    def partitions(self, expansion: float, held: float = 0, most: int | None = None) -> int:
        """For reducers that take `expansion` bytes for each of ordinary prose, and `held` more among them."""
        shortest, longest = self.options.ngrams
        if not self.options.has_single_words:
            expansion = (expansion + RUNS_OF_WORDS + 5 * max(longest - 3, 0)) * (longest - shortest + 1)
        elif self.size // 4 * BYTES_PER_NAME > self.context.task_memory:  # else it fits even if no word repeats
            names = self.estimate.words + self.estimate.documents * self._reader.needs_ids
            expansion = max(expansion, names * BYTES_PER_NAME / self.size)
        return self.context.partition_count(self.size, expansion + held / max(self.size, 1), most)

    def document_counts(self) -> dict[str, Any]:
        """Once it has been read. Fewer than two documents are an error."""
        counts = self.driver.reading.counts
        if not counts["documents"]:
            raise self.empty("documents")
        if counts["documents"] == 1:
            raise MrlabError(
                f"{self.found.files[0].name}: {self.driver.job} compares documents, and this is only one; give more, "
                "or say with --documents files|lines what a document is"
            )
        return {name: counts[name] for name in ("documents", "documents_without_terms")}


class GraphInput(Input):
    """`weight` is the size of an ordinary edge list that takes as much memory."""

    def __init__(self, driver: Driver) -> None:
        super().__init__(driver)
        self._reader = LinkReader(self.options, self.found.is_single, self.context.task_memory)
        self.pieces = self._reader.plan_first(self.pieces)
        driver.plan["proven"] = self._reader.proven
        graph = survey_graph(self.pieces, self.options, self.found.is_single, self.size, self.context.task_memory)
        self.weight = int(max(self.size * (NAMED_LINKS if graph.has_names else 1), graph.nodes * INPUT_PER_NODE))

    def splits(self) -> list[Split]:
        return self._splits(self._reader.divisible, expansion=2)

    def check(self, nodes: int) -> None:
        """Once it has been read."""
        counts = self.driver.reading.counts
        if not nodes:
            raise self.empty("nodes")
        if counts.get("declared links", counts["links"]) != counts["links"]:
            problem = f"it declares {counts['declared links']:,} entries and has {counts['links']:,}"
            raise MrlabError(f"{self.found.files[0].name}: {problem}; get the whole matrix again")
