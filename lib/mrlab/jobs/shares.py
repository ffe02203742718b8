"""One Jaccard reducer's share of the documents, as an index that all documents are matched against."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from mrlab.errors import too_many_pairs
from mrlab.formats.blocks import Block
from mrlab.formats.labels import Labels
from mrlab.formats.text.counts import distinct_names
from mrlab.formats.vocabulary import Vocabulary, padded
from mrlab.kernels.arrays import inverse
from mrlab.kernels.compile import Array
from mrlab.kernels.set_index import Pairs, SetIndex, Sets
from mrlab.runners.blockjob import BlockJob
from mrlab.runners.memory import refuse_too_large

BYTES_PER_DOCUMENT = 110  # every reducer has the names of all
DOCUMENTS, TERMS = "1-documents", "2-terms"  # the roles of its blocks


class Share:
    """A document's number is its place among all `names`, so numbers compare as names do, in every reducer."""

    def __init__(self, job: BlockJob, blocks: Iterator[Block]) -> None:
        self._job, options = job, job.choices
        rosters: list[Block] = []
        own: list[Sets] = []
        self._vocabulary = Vocabulary()
        for block in blocks:
            if block.role == DOCUMENTS:
                rosters.append(block)
                continue
            if not own:
                count = sum(map(len, rosters))
                refuse_too_large(options, count * BYTES_PER_DOCUMENT, f"the names of {count:,} documents")
                self.names, self._numbers = _numbered(rosters)
                rosters.clear()
            own.append(self._sets(block, add=True))
        sets = Sets(*map(np.concatenate, zip(*own, strict=True)))
        del own, block
        if options.groups:
            sets = _without_copies(sets, len(self._vocabulary))
        self.index = SetIndex(sets, len(self._vocabulary), options.min_similarity, both_ways=bool(options.top_k))
        self.numbers = self.index.sets.numbers  # of the index's rows
        if not options.groups:
            self._refuse_large_answer()

    def _sets(self, block: Block, add: bool) -> Sets:
        numbers = self._numbers[tuple(block.origin)][block["row"]]
        return Sets(numbers, block["terms"].lengths, self._vocabulary.code_labels(block["terms"].flat(), add))

    def _refuse_large_answer(self) -> None:
        options, count = self._job.choices, len(self.names)
        most = count * min(options.top_k, count - 1) if options.top_k else count * (count - 1) // 2
        if (
            most > options.max_pairs
            and (rows := most * (1 if options.top_k else self.index.share_of_pairs())) > options.max_pairs
        ):
            raise too_many_pairs(
                f"{count:,} documents", rows, "--min-similarity, --top-k or --groups", options.max_pairs
            )

    def pairs(self) -> Iterator[Pairs]:
        store = self._job.store
        for name in store.names("sets") if len(self.numbers) else ():
            yield from self._job.watched(self.index.matches(self._sets(next(store.get(name)), add=False)))

    def named(self, numbers: Array) -> Labels:
        return Labels(numbers, self.names)

    def key(self, numbers: Array, within: Array) -> Array:
        """One integer that orders rows by a document, then by something less than the number of documents."""
        return numbers.astype(np.int64) * len(self.names) + within


def _numbered(rosters: list[Block]) -> tuple[pl.Series, dict[tuple[int, ...], Array]]:
    """All names in order and, by each roster's origin, the places of its own among them."""
    names = distinct_names(rosters)
    order = names.arg_sort()
    parts = np.split(inverse(order.to_numpy().astype(np.int32)), np.cumsum(list(map(len, rosters)))[:-1])
    return names.gather(order), {tuple(roster.origin): part for roster, part in zip(rosters, parts, strict=True)}


def _without_copies(sets: Sets, term_count: int) -> Sets:
    """Of equal sets only the first is indexed. The others find it, so n copies make n pairs and not n²."""
    sets = sets.take(sets.numbers.argsort()).sorted(term_count)
    bounds = sets.starts.astype(np.int64) * sets.terms.itemsize
    _, firsts = np.unique(
        Vocabulary().code_spans(padded(sets.terms.view(np.uint8)), bounds[:-1], bounds[1:]), return_index=True
    )
    return sets.take(firsts)
