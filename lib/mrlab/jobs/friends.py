"""Whom might each user know? Those with whom they have the most friends in common."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from mrjob.step import MRStep

from mrlab.formats.blocks import Block, tag_of
from mrlab.formats.labels import Labels
from mrlab.jobs import friend_sizes, suggestions
from mrlab.jobs.base import BYTES_PER_HUB_LINK, GraphJob, Output
from mrlab.jobs.driver import Destination, driving, totals
from mrlab.jobs.planning import GraphInput
from mrlab.jobs.signatures import with_options
from mrlab.kernels.lists import holds
from mrlab.result import Result
from mrlab.runners.blockjob import Records


class MRFriendLists(GraphJob):
    """Either side's word makes a friendship."""

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.list_both_sides, reducer=self.store_lists)]

    def list_both_sides(self, _: None, split: Any) -> Records:
        """split -> (user, friends) and each (friend, user), by the first"""
        for links in self.read_links(split):
            friends = links["targets"]
            yield from links.scatter_by("node", self.plan.partitions)
            back = links.retagged("back", node=friends.flat(), targets=links["node"].repeat(friends.lengths))
            yield from back.scatter_by("node", self.plan.partitions)

    def store_lists(self, partition: int, blocks: Iterator[Block]) -> Output:
        """all that is known of some users -> a side file of (user, friends), and how long those lists are"""
        graph = self.adjacency(blocks).without_repeats(drops_loops=True)
        is_own = graph.ids.partitions(self.plan.partitions) == partition
        self.refuse_strangers("users", "user", graph.ids, partition, Labels.partitions)
        self.store.put(f"lists/{partition}", [Block(node=graph.ids[is_own], targets=graph.lists(is_own))])
        degrees = friend_sizes.degree_histogram(graph.degrees)
        names = 0 if graph.ids.names is None else len(graph.ids)
        counts = {"users": int(is_own.sum()), "listed": len(graph.targets), "names": names}
        yield None, counts | {"degrees": degrees, "longest": int(graph.degrees.max(initial=0))}


class MRFriends(GraphJob):
    """Stripes: a friend list goes once to each partition that has one of those friends, not as all its pairs."""

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.share_lists, reducer=self.keep_best)]

    def share_lists(self, _: None, part: int) -> Records:
        """a side file of lists -> (user, friends), to the user's partition and to those of the friends"""
        lists, count = self.load(f"lists/{part}"), self.plan.partitions
        lists = Block(tag_of("stripes", part), {"kind": self.plan.kind}, **lists.columns)
        friends = lists["targets"]
        homes, friends_homes = (
            suggestions.homes(ids, self.choices.users, count) for ids in (lists["node"], friends.items)
        )
        for partition in range(count):
            is_sent = (homes == partition) | holds(friends.starts, friends.lengths, friends_homes, partition)
            # Picking out nearly all lists would cost more than the few that are not needed.
            stripes = (
                lists if friends.lengths[is_sent].sum() > 0.9 * len(friends.items) else lists.take(is_sent).packed()
            )
            if self.choices.score == "jaccard":  # it also needs the degree of users whose lists are not sent
                stripes = stripes.plus(everyone=lists["node"], degree=friends.lengths)
            yield partition, stripes

    def keep_best(self, partition: int, blocks: Iterator[Block]) -> Output:
        """the lists of some users and of their friends -> (user, position, recommended, mutual)"""
        graph, degrees = suggestions.gather(blocks)
        homes = suggestions.homes(graph.ids, self.choices.users, self.plan.partitions)
        users = np.flatnonzero(homes == partition).astype(np.int32)
        friend_sizes.refuse_large_answer(graph, users, self.plan.users, self.choices)
        for alike, places in friend_sizes.by_places(graph, users, self.choices.top_k):
            choices = replace(self.choices, top_k=places)
            for rows in self.watched(suggestions.best(graph, alike, degrees, choices, self.plan.task_memory)):
                without = int((rows["mutual"] == 0).sum())
                yield self.write_run(partition, rows, hidden=without, users_without_candidates=without)


@with_options
def friends(source: Any, output: Destination = None, **options: Any) -> Result:
    """Recommend to each user the ten others with the most mutual friends who are not friends yet; ties go by id.

    The table has `user, position, recommended, mutual`, sorted by user, then position. A source may also be a networkx
    graph or a SciPy sparse matrix.
    """
    with driving("friends", source, output, options) as driver:
        graph = GraphInput(driver)
        parts = friend_sizes.list_partitions(graph)
        lists = driver.run(MRFriendLists, graph.splits(), partitions=parts)
        counts = totals(lists, "users", "listed")
        graph.check(counts["users"])
        driver.context.make_room(max(part["longest"] for part in lists) * BYTES_PER_HUB_LINK)
        plan = {"kind": driver.reading.kind, "users": counts["users"]}
        records = driver.run(MRFriends, range(parts), partitions=friend_sizes.stripe_partitions(graph, lists), **plan)
        facts = {"users": counts["users"], "friendships": counts["listed"] // 2}
        return driver.finish(driver.answer(records), facts | totals(records, "users_without_candidates"), Result)
