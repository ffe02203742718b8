"""People you may know: pairs with a common friend, less those who are friends already; then the top ten."""

from collections.abc import Iterator
from itertools import combinations

from mrjob.job import MRJob
from mrjob.step import MRStep

from mrlab.textbook.parsing import by_value, count, is_integer, links

ALREADY_FRIENDS = 0


class MRFriends(MRJob):
    def configure_args(self) -> None:
        super().configure_args()
        self.add_passthru_arg("--top-k", type=count, default=10, help="recommendations for each user")
        self.add_passthru_arg("--text-ids", action="store_true", help="break ties by text, even between integers")

    def steps(self) -> list[MRStep]:
        return [
            MRStep(mapper=self.emit_both_ways, reducer=self.pair_friends),
            MRStep(reducer=self.count_mutual),
            MRStep(reducer=self.keep_best),
        ]

    def emit_both_ways(self, _: None, line: str) -> Iterator[tuple]:
        """line → (user, friend) and (friend, user): a friendship counts if either side lists it"""
        if users := links(line):
            user, *friends = users
            for friend in friends:
                yield user, friend
                yield friend, user

    def pair_friends(self, user: str, listed: Iterator[str]) -> Iterator[tuple]:
        """(user, friends) → ((a, b), 1) for every two friends, and ((user, friend), ALREADY_FRIENDS)"""
        friends = sorted(set(listed) - {user})
        for friend in friends:
            if user < friend:
                yield (user, friend), ALREADY_FRIENDS
        for pair in combinations(friends, 2):
            yield pair, 1

    def count_mutual(self, pair: list[str], values: Iterator[int]) -> Iterator[tuple]:
        """((a, b), marks) → (a, (b, mutual)) and (b, (a, mutual))"""
        a, b = pair
        marks = list(values)
        if ALREADY_FRIENDS not in marks:
            yield a, (b, len(marks))
            yield b, (a, len(marks))

    def keep_best(self, user: str, candidates: Iterator[list]) -> Iterator[tuple]:
        """(user, (candidate, mutual)) → (user, the best of them, ties by ascending id)"""
        mutual = dict(candidates)
        order = str if self.options.text_ids or not all(map(is_integer, mutual)) else by_value
        best = sorted(mutual, key=lambda other: (-mutual[other], order(other)))[: self.options.top_k]
        yield user, [(other, mutual[other]) for other in best]


if __name__ == "__main__":
    MRFriends.run()
