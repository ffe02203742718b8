"""Whom might each user know? Those with whom they have the most friends in common."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from mrjob.step import MRStep

from mrlab.errors import MrlabError, excerpt
from mrlab.formats.blocks import Block, tag_of
from mrlab.formats.graph.adjacency import Adjacency
from mrlab.formats.labels import Labels
from mrlab.jobs.base import GraphJob, Output
from mrlab.jobs.driver import Destination, driving, totals, with_options
from mrlab.jobs.suggestions import suggestions
from mrlab.kernels.compile import Array
from mrlab.kernels.lists import holds_any
from mrlab.result import Result
from mrlab.runners.blockjob import Records


class MRFriends(GraphJob):
    """Stripes: a friend list goes once to each partition that has one of those friends, not as all its pairs."""

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.list_both_sides, reducer=self.share_lists), MRStep(reducer=self.keep_best)]

    def list_both_sides(self, _: None, split: Any) -> Records:
        """split -> (user, friends) and each (friend, user), by the first: either side's word makes a friendship"""
        for links in self.read_links(split):
            friends = links["targets"]
            yield from links.scatter_by("node", self.plan.partitions)
            back = links.retagged("back", node=friends.flat(), targets=links["node"].repeat(friends.lengths))
            yield from back.scatter_by("node", self.plan.partitions)

    def share_lists(self, partition: int, blocks: Iterator[Block]) -> Records:
        """all that is known of some users -> (user, friends), to its own partition and to those of its friends"""
        graph = Adjacency.of(blocks).without_repeats(drops_loops=True)
        homes, is_asked = graph.ids.partitions(self.plan.partitions), self.is_asked(graph.ids, partition)
        is_own = homes == partition
        facts = {"kind": graph.kind, "users": int(is_own.sum()), "listed": len(graph.targets)}
        self.store.put(f"counts/{partition}", [Block("", facts)])
        for receiver in range(self.plan.partitions):
            is_there = (homes == receiver) & is_asked
            is_sent = is_own & (holds_any(graph.starts, graph.targets, is_there) | is_there)
            stripes = Block(tag_of("stripes", partition), facts, node=graph.ids[is_sent], targets=graph.lists(is_sent))
            if self.choices.score == "jaccard":  # it needs the degree of users whose lists are not sent
                stripes = stripes.plus(everyone=graph.ids[is_own], degree=graph.degrees[is_own])
            yield receiver, stripes

    def keep_best(self, partition: int, blocks: Iterator[Block]) -> Output:
        """the lists of some users and of their friends -> (user, position, recommended, mutual)"""
        degrees: list[tuple[Labels, Array]] = []
        graph = Adjacency.of(_noting_degrees(blocks, degrees))
        is_own = graph.ids.partitions(self.plan.partitions) == partition
        users = np.flatnonzero(is_own & self.is_asked(graph.ids, None)).astype(np.int32)
        for number, rows in enumerate(
            self.watched(suggestions(graph, users, degrees, self.choices, self.plan.task_memory))
        ):
            without = int((rows["mutual"] == 0).sum())
            yield self.write_run(
                f"{partition}-{number}", rows, rows=len(rows) - without, users_without_candidates=without
            )

    def is_asked(self, ids: Labels, partition: int | None) -> Array:
        """Which users get recommendations. A partition that is given knows all its users, and refuses a stranger."""
        if self.choices.users is None:
            return np.ones(len(ids), np.bool_)
        asked = Labels.each(pl.Series(self.choices.users))
        rows = ids.find(asked)
        if (is_missing := (rows < 0) & (asked.partitions(self.plan.partitions) == partition)).any():
            raise MrlabError(
                f"--users: {excerpt(asked.text()[int(is_missing.argmax())])} is neither a user nor a file; check its spelling"
            )
        return np.isin(np.arange(len(ids)), rows)


def _noting_degrees(blocks: Iterator[Block], degrees: list[tuple[Labels, Array]]) -> Iterator[Block]:
    for block in blocks:
        degrees += [(block["everyone"], block["degree"])] if "degree" in block.columns else []
        yield block


@with_options
def friends(source: Any, output: Destination = None, **options: Any) -> Result:
    """Recommend to each user the ten others with the most mutual friends who are not friends yet; ties go by id.

    The table has `user, position, recommended, mutual`, sorted by user, then position. A source may also be a networkx
    graph or a SciPy sparse matrix.
    """
    with driving("friends", source, output, options) as driver:
        partitions = driver.context.partition_count(driver.size, expansion=4)
        records = driver.run(MRFriends, driver.graph_splits(), partitions=partitions)
        counts = totals(driver.side_facts("counts"), "users", "listed")
        driver.check_graph(counts["users"])
        facts = {"users": counts["users"], "friendships": counts["listed"] // 2}
        return driver.finish(driver.answer(records), facts | totals(records, "users_without_candidates"), Result)
