"""Which nodes would a random surfer visit most?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from mrjob.step import MRStep

from mrlab.errors import MrlabError
from mrlab.formats.blocks import Block, tag_of
from mrlab.formats.graph.links import mirrored
from mrlab.formats.labels import drain
from mrlab.jobs import ranking, slots, surfer
from mrlab.jobs.base import GraphJob, Output
from mrlab.jobs.driver import Destination, Driver, driving, totals
from mrlab.jobs.extrapolation import Rounds
from mrlab.jobs.planning import GraphInput
from mrlab.jobs.results import PageRankResult
from mrlab.jobs.signatures import with_options
from mrlab.kernels.ranks import add_at, dot, total_size
from mrlab.runners.blockjob import Records


class MRPartitionGraph(GraphJob):
    """Schimmy: the graph is partitioned once, into side files. Partitions tell each other which nodes they link to,
    and from then on exchange only vectors in that order."""

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.read_graph, reducer=self.store_links), MRStep(reducer=self.store_nodes)]

    def read_graph(self, _: None, split: Any) -> Records:
        """split -> (node, targets), by node"""
        count = self.plan.partitions
        for links in self.read_links(split):
            if "rank" in links.columns:  # an earlier output, read as a warm start
                ranks = links.retagged("ranks", node=links["node"], rank=links["rank"])
                yield from ranks.scatter(slots.homes(links["node"], count), count)
            both = mirrored(links) if self.choices.undirected else links
            yield from links.retagged("links", **both.columns).scatter(slots.homes(both["node"], count), count)

    def store_links(self, partition: int, blocks: Iterator[Block]) -> Records:
        """(node, targets) -> a side file of links; (target, links to it), by target"""
        received = list(blocks)
        yield from ((partition, block) for block in received if block.role == "ranks")
        graph = self.adjacency(block for block in drain(received) if block.role == "links")
        graph = graph.without_repeats(drops_loops=False) if self.choices.duplicates == "merge" else graph
        links, targets = slots.arranged(graph, partition, self.plan.partitions, self.choices.damping)
        self.store.put(f"links/{partition}", [links])
        for receiver, nodes in targets:
            yield receiver, Block(tag_of("nodes", partition), {"kind": graph.kind}, **nodes.columns)

    def store_nodes(self, partition: int, blocks: Iterator[Block]) -> Output:
        """(target, links to it) from every partition -> a side file of this one's nodes, and their totals"""
        nodes = slots.own_nodes(list(blocks), partition, self.choices)
        self.refuse_strangers("personalize", "node", nodes["node"], partition, slots.homes)
        self.store.put(f"nodes/{partition}", [nodes])
        sums: dict[str, float] = {name: float(nodes[name].sum()) for name in ("jump", "start") if name in nodes.columns}
        yield None, {"nodes": len(nodes["node"]), **self.load(f"links/{partition}").facts["counts"], **sums}


class MRWholeGraph(MRPartitionGraph):
    """A lone partition has no other to tell, which saves a step."""

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.read_graph, reducer=self.store_graph)]

    def store_graph(self, partition: int, blocks: Iterator[Block]) -> Output:
        return self.store_nodes(partition, (block for _, block in self.store_links(partition, blocks)))


class MRRound(GraphJob):
    """One iteration. It leaves ranks x and their residual Px - x, where P is one step of the surfer."""

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.send_rank, reducer=self.add_rank)]

    def send_rank(self, _: None, partition: int) -> Records:
        """partition -> its new ranks, to itself; to each other one, what flows there, summed per target"""
        links, nodes = self.load(f"links/{partition}"), self.load(f"nodes/{partition}")
        earlier = (self.load(f"ranks{round}/{partition}") for round in self.plan.mixed)
        move = surfer.move(links, nodes, earlier, self.plan, self.choices)
        tag, facts = tag_of("flow", partition), {"mass": float(move.ranks.sum()), "jumping": move.jumping}
        for receiver, (start, end) in enumerate(links.facts["slots"]):
            is_own = receiver == partition
            columns = {"rank": move.ranks, "flow": move.local} if is_own else {"flow": move.sent[start:end].copy()}
            yield receiver, Block(tag, facts, **columns)

    def add_rank(self, partition: int, blocks: Iterator[Block]) -> Output:
        """ranks, and flows from every partition -> a side file of ranks and residuals, and the L1 change"""
        nodes, plan, received = self.load(f"nodes/{partition}"), self.plan, list(blocks)
        mass, jumping = (sum(block.facts[name] for block in received) for name in ("mass", "jumping"))
        stepped = np.zeros(len(nodes["node"]))  # Px: what flows in along links, and a share of all that jumps
        for sender, block in enumerate(received):
            if sender == partition:
                stepped += block["flow"]
            else:
                add_at(stepped, nodes[f"from{sender}"], block["flow"])
        stepped += surfer.jump(nodes, plan) * jumping
        stepped /= mass
        rank = received[partition]["rank"] / mass
        residual = stepped - rank
        state = Block(rank=rank, residual=residual)
        self.store.put(f"ranks{plan.round}/{partition}", [state])
        others = (self.load(f"ranks{round}/{partition}")["residual"] for round in plan.stored)
        products = [*(dot(residual, other) for other in others), dot(residual, residual)]
        yield None, {"partition": partition, "change": total_size(residual), "products": products}
        if plan.is_last:  # one more step, Px, is closer to the answer than x
            rows = ranking.ranked_rows(self.load(f"links/{partition}"), nodes, stepped, self.choices.top_k)
            yield self.write_run(partition, rows, top=ranking.highest(rows))


def iterate(driver: Driver) -> tuple[list[dict[str, Any]], list[float]]:
    """Run rounds until one changes the ranks by less than the tolerance. Gives its runs, and all changes."""
    rounds = Rounds(driver.options, driver.plan["nodes"])
    while True:
        records = driver.run(MRRound, range(driver.plan["partitions"]), **rounds.plan_next())
        measures = sorted((record for record in records if "change" in record), key=lambda record: record["partition"])
        forgotten = rounds.record(sum(m["change"] for m in measures), np.sum([m["products"] for m in measures], axis=0))
        if rounds.is_done:
            return [record for record in records if "run" in record], rounds.changes
        for round in forgotten:
            driver.context.store.drop(f"ranks{round}")


@with_options
def pagerank(source: Any, output: Destination = None, **options: Any) -> PageRankResult:
    """Rank nodes by how often a surfer visits them who follows a link with chance `damping`, and else jumps anywhere.

    The table has `node, rank, in_degree, out_degree`, by falling rank, then node; ranks sum to 1. The result also has
    `top`, `nodes`, `edges`, `dangling` and `changes`. A source may also be a networkx graph or a SciPy sparse matrix.
    """
    with driving("pagerank", source, output, options) as driver:
        chosen, context, graph = driver.options, driver.context, GraphInput(driver)
        # One task needs two rounds where several need dozens, so a graph is divided only where that pays.
        is_small = graph.weight < min(context.step_seconds * 10**9, context.task_memory / 3)
        partitions = chosen.partitions or (1 if is_small else max(context.partition_count(graph.weight, 3), 2))
        parts = driver.run(MRPartitionGraph if partitions > 1 else MRWholeGraph, graph.splits(), partitions=partitions)
        counts = totals(parts, "nodes", "edges", "linked")
        graph.check(counts["nodes"])
        if chosen.start and not totals(parts, "start")["start"]:
            raise MrlabError("--start: none of its nodes is in the graph; give ranks of this graph")
        driver.plan |= {"nodes": counts["nodes"], **totals(parts, "jump", "start")}
        runs, changes = iterate(driver)
        facts = {
            "nodes": counts["nodes"],
            "edges": counts["edges"],
            "dangling": counts["nodes"] - counts["linked"],
            "iterations": len(changes),
            "changes": changes,
            "top": ranking.highest_of_all(runs, driver.reading.kind),
        }
        return driver.finish(driver.answer(runs, chosen.top_k), facts, PageRankResult)
