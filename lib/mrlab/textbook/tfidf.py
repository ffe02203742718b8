"""TF-IDF, with no step holding more than one record.

A total must reach a reducer before the records that need it (order inversion). `SORT_VALUES` arranges that.
"""

from collections.abc import Iterator
from math import log

from mrjob.job import MRJob
from mrjob.step import MRStep

from mrlab.textbook.parsing import document, words

EVERYWHERE = ""  # a term given to every document, so that its df is N, the number of documents
CEILING = 2 * 10**12  # values sort as text: CEILING - count has a fixed width, and falls as the count rises


class MRTfIdf(MRJob):
    SORT_VALUES = True

    def steps(self) -> list[MRStep]:
        return [
            MRStep(mapper=self.emit_terms, combiner=self.add_up, reducer=self.count_terms),
            MRStep(reducer=self.number_documents),
            MRStep(reducer=self.attach_df),
            MRStep(reducer=self.score),
        ]

    def emit_terms(self, _: None, line: str) -> Iterator[tuple]:
        """line → ((term, document), 1)"""
        name, text = document(line)
        if name:
            for term in [EVERYWHERE, *words(text)]:
                yield (term, name), 1

    def add_up(self, key: list[str], counts: Iterator[int]) -> Iterator[tuple]:
        """((term, document), counts) → ((term, document), count)"""
        yield key, sum(counts)

    def count_terms(self, key: list[str], counts: Iterator[int]) -> Iterator[tuple]:
        """((term, document), counts) → (term, (document, tf))"""
        term, name = key
        yield term, (name, sum(counts))

    def number_documents(self, term: str, postings: Iterator[list]) -> Iterator[tuple]:
        """(term, (document, tf)) → (term, (CEILING - running count, document, tf)); the last count is df"""
        for count, (name, tf) in enumerate(postings, start=1):
            yield term, (CEILING - count, name, tf)

    def attach_df(self, term: str, postings: Iterator[list]) -> Iterator[tuple]:
        """(term, postings, highest count first) → (document, (term, tf, df))"""
        df = 0
        for countdown, name, tf in postings:
            df = df or CEILING - countdown
            yield name, (term, tf, df)

    def score(self, name: str, terms: Iterator[list]) -> Iterator[tuple]:
        """(document, terms, EVERYWHERE first) → ((document, term), (tf, df, tfidf))"""
        _, _, n = next(terms)
        for term, tf, df in terms:
            yield (name, term), (tf, df, tf * log(n / df))


if __name__ == "__main__":
    MRTfIdf.run()
