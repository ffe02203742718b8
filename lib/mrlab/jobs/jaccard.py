"""Which documents share most of their words?"""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from mrjob.step import MRStep

from mrlab.formats.blocks import Block, concat, sort_by
from mrlab.formats.labels import Labels, together
from mrlab.formats.text.counts import roster_of
from mrlab.jobs.base import Output, TextJob
from mrlab.jobs.driver import Destination, driving, totals
from mrlab.jobs.planning import TextInput
from mrlab.jobs.shares import BYTES_PER_DOCUMENT, DOCUMENTS, TERMS, Share
from mrlab.jobs.signatures import with_options
from mrlab.kernels.similarity import keep_nearest, roots, unite
from mrlab.result import Result
from mrlab.runners.blockjob import Records

BYTES_PER_NEIGHBOUR = 100  # with --top-k, a reducer holds all of its share's at once


class MRJaccard(TextJob):
    """Each reducer builds an inverted index of its share of the documents, and streams all documents past it.

    Shared terms are counted in a kernel, so no pair crosses the shuffle, and only similar ones are ever built.
    """

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.find_terms, reducer=self.score_pairs)]

    def find_terms(self, _: None, split: Any) -> Records:
        """split -> all names, to every partition; (document, its set of terms), by document and as a side file"""
        return chain.from_iterable(map(self._share_out, self.read_documents(split)))

    def _share_out(self, documents: Block) -> Records:
        partitions = self.plan.partitions
        sets = documents.retagged(TERMS, row=np.arange(len(documents), dtype=np.int32), terms=documents["terms"])
        self.store.put(f"sets/{sets.tag}", [sets])
        roster = roster_of(documents, DOCUMENTS)
        yield from ((partition, roster) for partition in range(partitions))
        homes = documents["document"].partitions(partitions)
        if len(documents) < partitions:  # long ones, of which a hash could put several in one share
            split, block = documents.origin
            homes = (sets["row"] + 31 * split + block * len(documents)) % partitions
        yield from sets.scatter(homes, partitions)

    def score_pairs(self, partition: int, blocks: Iterator[Block]) -> Output:
        """a share of the documents -> (a, b, shared, similarity) for the pairs whose shorter document is in it"""
        share = Share(self, blocks)

        def rows() -> Iterator[Block]:
            for pairs in share.pairs():
                own = share.numbers[pairs.rows]
                a, b = np.minimum(own, pairs.others), np.maximum(own, pairs.others)
                yield Block(a=a, b=b, shared=pairs.shared, similarity=pairs.similarity)

        for held in self.buffered(rows()):
            pairs = concat(held)
            pairs = sort_by(pairs.plus(a=share.named(pairs["a"]), b=share.named(pairs["b"])), "a", "b")
            yield self.write_run(partition, pairs.plus(key=share.key(pairs["a"].codes, pairs["b"].codes)))


class MRNearest(MRJaccard):
    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.find_terms, reducer=self.keep_nearest)]

    def keep_nearest(self, partition: int, blocks: Iterator[Block]) -> Output:
        """a share of the documents -> (a, b, shared, similarity) for the k nearest b of each a in the share"""
        share = Share(self, blocks)
        shape = len(share.numbers), min(self.choices.top_k, len(share.names))
        best, shared, similarity = np.zeros(shape, np.int32), np.zeros(shape, np.int32), np.zeros(shape)
        for pairs in share.pairs():
            keep_nearest(*pairs, best, shared, similarity)
            np.maximum(share.index.floors, similarity[:, -1], out=share.index.floors)
        order = share.numbers.argsort()
        rows, places = np.nonzero(shared[order])
        rows = order[rows]
        a, at = share.numbers[rows], (rows, places)
        nearest = Block(a=share.named(a), b=share.named(best[at]), shared=shared[at], similarity=similarity[at])
        yield self.write_run(partition, nearest.plus(key=share.key(a, places)))


class MRGroups(MRJaccard):
    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.find_terms, reducer=self.link_similar), MRStep(reducer=self.join_groups)]

    def link_similar(self, _: int, blocks: Iterator[Block]) -> Records:
        """a share of the documents -> (document, group) by its pairs: a link per document, however many pairs"""
        share = Share(self, blocks)
        parents = np.arange(len(share.names), dtype=np.int32)
        for pairs in share.pairs():
            unite(parents, share.numbers[pairs.rows], pairs.others)
        members = np.flatnonzero(roots(parents) != np.arange(len(parents))).astype(np.int32)
        yield 0, Block(document=share.named(members), group=share.named(parents[members]))

    def join_groups(self, _: int, blocks: Iterator[Block]) -> Output:
        """every share's links -> (document, group), where a group is named after its first document"""
        links = concat(blocks)
        documents, groups = together(links["document"], links["group"])
        parents = np.arange(len(documents.distinct()), dtype=np.int32)
        unite(parents, documents.codes, groups.codes)
        rows = Block(document=documents.distinct(), group=Labels(roots(parents), documents.names))
        rows = sort_by(rows, "group", "document").plus(key=np.arange(len(parents)))
        yield self.write_run(0, rows, groups=len(np.unique(parents)))


@with_options
def jaccard(source: Any, output: Destination = None, **options: Any) -> Result:
    """Find the pairs of documents that share terms, with shared terms over all terms of the two as their similarity.

    The table has `a, b, shared, similarity`, with a < b as text and sorted by both. With `top_k`, `b` is one of the
    nearest to `a`, the nearest first. With `groups`, the table has `document, group` for each document in a pair.
    """
    with driving("jaccard", source, output, options) as driver:
        chosen = driver.options
        job = MRGroups if chosen.groups else MRNearest if chosen.top_k else MRJaccard
        texts = TextInput(driver, needs_ids=True)
        if texts.size // 4 * BYTES_PER_DOCUMENT > driver.context.task_memory:  # else even the shortest lines fit
            driver.context.make_room(texts.estimate.documents * BYTES_PER_DOCUMENT)
        nearest = texts.estimate.documents * min(chosen.top_k, texts.estimate.documents) if chosen.top_k else 0
        partitions = texts.partitions(expansion=8, held=min(nearest, chosen.max_pairs) * BYTES_PER_NEIGHBOUR)
        records = driver.run(job, texts.splits(), partitions=partitions)
        facts = texts.document_counts() | (totals(records, "groups") if chosen.groups else {})
        return driver.finish(driver.answer(records), facts, Result)
