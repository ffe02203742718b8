"""Jaccard similarity of every pair of documents that share a word: sizes, an inverted index, the score."""

from collections.abc import Iterator
from itertools import combinations

from mrjob.job import MRJob
from mrjob.step import MRStep

from mrlab.textbook.parsing import document, words
from mrlab.values import fraction


class MRJaccard(MRJob):
    def configure_args(self) -> None:
        super().configure_args()
        self.add_passthru_arg("--min-similarity", type=fraction, default=0.0, help="keep pairs at or above this")

    def steps(self) -> list[MRStep]:
        return [
            MRStep(mapper=self.emit_words, reducer=self.attach_size),
            MRStep(reducer=self.pair_documents),
            MRStep(reducer=self.score),
        ]

    def emit_words(self, _: None, line: str) -> Iterator[tuple]:
        """line → (document, words)"""
        name, text = document(line)
        yield name, sorted(set(words(text)))

    def attach_size(self, name: str, word_lists: Iterator[list[str]]) -> Iterator[tuple]:
        """(document, words) → (word, (document, size)); the size travels on, so the score needs no look-up"""
        distinct = {word for word_list in word_lists for word in word_list}
        for word in sorted(distinct):
            yield word, (name, len(distinct))

    def pair_documents(self, _: str, postings: Iterator[list]) -> Iterator[tuple]:
        """(word, (document, size)) → ((a, b, sum of their sizes), 1), for every two documents that have the word"""
        for (a, a_size), (b, b_size) in combinations(sorted(postings), 2):
            yield (a, b, a_size + b_size), 1

    def score(self, pair: list, ones: Iterator[int]) -> Iterator[tuple]:
        """((a, b, sum of sizes), ones) → ((a, b), (shared, similarity))"""
        a, b, sizes = pair
        shared = sum(ones)
        similarity = shared / (sizes - shared)
        if similarity >= self.options.min_similarity:
            yield (a, b), (shared, similarity)


if __name__ == "__main__":
    MRJaccard.run()
