"""Word count: a 1 per word, a combiner, a sum."""

from collections.abc import Iterator

from mrjob.job import MRJob
from mrjob.step import MRStep

from mrlab.textbook.parsing import words


class MRWordCount(MRJob):
    def steps(self) -> list[MRStep]:
        # Addition gives the same total in any grouping, so the reducer can serve as the combiner.
        return [MRStep(mapper=self.emit_ones, combiner=self.add_up, reducer=self.add_up)]

    def emit_ones(self, _: None, line: str) -> Iterator[tuple[str, int]]:
        """line → (word, 1)"""
        for word in words(line):
            yield word, 1

    def add_up(self, word: str, counts: Iterator[int]) -> Iterator[tuple[str, int]]:
        """(word, counts) → (word, count)"""
        yield word, sum(counts)


if __name__ == "__main__":
    MRWordCount.run()
