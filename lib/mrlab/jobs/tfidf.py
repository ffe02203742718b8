"""Which terms set each document apart from the others?"""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import Any

from mrjob.step import MRStep

from mrlab.formats.blocks import Block, concat, sort_by
from mrlab.formats.labels import IdKind, Labels
from mrlab.formats.text.counts import distinct_names, roster_of
from mrlab.formats.vocabulary import Tally
from mrlab.jobs import weights
from mrlab.jobs.base import Output, TextJob
from mrlab.jobs.driver import Destination, driving, totals
from mrlab.jobs.planning import TextInput
from mrlab.jobs.results import TfIdfResult
from mrlab.jobs.signatures import with_options
from mrlab.runners.blockjob import Records

# Order inversion: blocks arrive in the order of these roles, so N and df are known before the first posting.
DOCUMENTS, FREQUENCIES, POSTINGS = "1-documents", "2-frequencies", "3-postings"
QUICKEST_REDUCER = 3 * 2**26  # bytes; a larger one sorts outside the processor's cache


class MRTfIdf(TextJob):
    """A reducer holds its share of the vocabulary and a buffer of rows, however many postings a term has."""

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.count_terms, reducer=self.weigh_and_sort)]

    def count_terms(self, _: None, split: Any) -> Records:
        """split -> its documents' names; (term, df) within it; (term, its documents with tf); the last two by term"""
        return chain.from_iterable(map(self._invert, self.read_documents(split)))

    def _invert(self, documents: Block) -> Records:
        partitions = self.plan.partitions
        roster = roster_of(documents, DOCUMENTS)
        roster.facts["documents"] = len(roster)  # every partition gets this count, and so can add up N
        yield from roster.scatter_by("document", partitions)
        for partition, index in weights.inverted_index(documents, self.choices).scatter_by("term", partitions):
            terms = Labels.each(index["term"].text())
            yield partition, documents.retagged(FREQUENCIES, term=terms, df=index["tf"].lengths)
            yield partition, documents.retagged(POSTINGS, **index.plus(term=terms).columns)

    def weigh(self, partition: int, blocks: Iterator[Block]) -> Iterator[Block]:
        """names, then (term, df), then (term, its documents with tf) -> (document, term, tf, df, tfidf)"""
        documents, frequencies, kind = 0, Tally(), IdKind.INTEGER
        for role, group in groupby(blocks, lambda block: block.role):
            if role == DOCUMENTS:
                rosters = list(group)
                documents, kind = sum(r.facts["documents"] for r in rosters), max(r.facts["kind"] for r in rosters)
                self.store.put(f"documents/{partition}", [Block(document=Labels.each(distinct_names(rosters)))])
            elif role == FREQUENCIES:
                for block in group:
                    frequencies.add(block["term"], block["df"])
            else:
                for block in group:
                    scored = weights.scored(block, frequencies.of(block["term"].names), documents, self.choices)
                    yield Block(block.tag, {"kind": kind}, **scored.columns)

    def sort_rows(self, partition: int, blocks: Iterable[Block]) -> Output:
        """scored rows -> runs sorted by term, then document"""
        terms = Tally()
        for held in self.buffered(blocks):
            rows = sort_by(concat(held, ids="document"), "term", "document")
            known = len(terms.totals)
            terms.add(rows["term"].distinct(), 1)
            yield self.write_run(partition, rows, terms=len(terms.totals) - known)

    def weigh_and_sort(self, partition: int, blocks: Iterator[Block]) -> Output:
        return self.sort_rows(partition, self.weigh(partition, blocks))


class MRTfIdfPerDocument(MRTfIdf):
    """A norm or a top k needs all scores of a document, so the rows go back to their documents on the way."""

    def steps(self) -> list[MRStep]:
        return [
            MRStep(mapper=self.count_terms, reducer=self.weigh_and_return),
            MRStep(reducer=self.finish_documents),
            MRStep(reducer=self.sort_rows),
        ]

    def weigh_and_return(self, partition: int, blocks: Iterator[Block]) -> Records:
        """postings -> scored rows, by the block that their documents came in, so that each document's stay together"""
        for scored in self.weigh(partition, blocks):
            yield sum(scored.origin) % self.plan.partitions, scored

    def finish_documents(self, _: int, blocks: Iterator[Block]) -> Records:
        """all scored rows of some documents -> the best of them, normalized, by term"""
        for _, group in groupby(blocks, lambda block: block.tag):
            rows = sort_by(concat(group), "document", "term")
            rows = weights.best_per_document(weights.normalized(rows, self.choices.norm), self.choices.top_k)
            yield from rows.scatter_by("term", self.plan.partitions)


@with_options
def tfidf(source: Any, output: Destination = None, **options: Any) -> TfIdfResult:
    """Score each term of each document, by default as tf × ln(N / df).

    The table has `document, term, tf, df, tfidf`, sorted by term, then document. `to_sparse()` gives a matrix.
    """
    with driving("tfidf", source, output, options) as driver:
        chosen = driver.options
        job = MRTfIdfPerDocument if chosen.norm != "none" or chosen.top_k else MRTfIdf
        texts = TextInput(driver, needs_ids=True)
        records = driver.run(job, texts.splits(), partitions=texts.partitions(expansion=4, most=QUICKEST_REDUCER))
        facts = texts.document_counts() | totals(records, "terms") | {"formula": weights.formula(chosen)}
        return driver.finish(driver.answer(records), facts, TfIdfResult, keep=driver.context.store.names("documents"))
