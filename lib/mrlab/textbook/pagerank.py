"""PageRank by power iteration: a node passes on its list and its shares; the driver loops until the change is small."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, TypeVar

from mrjob.job import MRJob
from mrjob.step import MRStep

from mrlab.errors import MrlabError
from mrlab.textbook.parsing import count, links
from mrlab.values import fraction, positive

Output = TypeVar("Output")


class MRPageRank(MRJob):
    """Without `--nodes`, a run gathers the graph. With it, a run is one round over the previous run's output."""

    def configure_args(self) -> None:
        super().configure_args()
        self.add_passthru_arg("--damping", type=fraction, default=0.85, help="the chance of following a link")
        self.add_passthru_arg("--tolerance", type=positive, default=1e-9, help="stop at an L1 change below this")
        self.add_passthru_arg("--max-iterations", type=count, default=1000, help="give up after this many rounds")
        self.add_passthru_arg("--iterations", type=count, help="run exactly this many rounds")
        self.add_passthru_arg("--nodes", type=int, help="set by the driver: the number of nodes")
        self.add_passthru_arg("--dangling", type=float, help="set by the driver: the rank of nodes without links")

    def steps(self) -> list[MRStep]:
        if self.options.nodes is None:
            return [MRStep(mapper=self.emit_links, reducer=self.gather_links)]
        return [MRStep(mapper=self.share_rank, reducer=self.collect_rank)]

    def input_protocol(self) -> Any:
        return super().input_protocol() if self.options.nodes is None else self.output_protocol()

    def emit_links(self, _: None, line: str) -> Iterator[tuple]:
        """line → (node, targets), and (target, []) so that every target is a node too"""
        if nodes := links(line):
            node, *targets = nodes
            yield node, targets
            for target in targets:
                yield target, []

    def gather_links(self, node: str, lists: Iterator[list[str]]) -> Iterator[tuple]:
        """(node, lists of targets) → (node, {links})"""
        yield node, {"links": sorted(target for targets in lists for target in targets)}

    def share_rank(self, node: str, state: dict) -> Iterator[tuple]:
        """(node, {links, rank}) → the same, and (target, share) along each link"""
        rank, targets = state.get("rank", 1 / self.options.nodes), state["links"]
        yield node, {"links": targets, "rank": rank}
        for target in targets:
            yield target, rank / len(targets)

    def collect_rank(self, node: str, values: Iterator[dict | float]) -> Iterator[tuple]:
        """(node, its state and its shares) → (node, {links, rank, change})"""
        received = self.options.dangling / self.options.nodes
        for value in values:
            if isinstance(value, dict):
                state = value
            else:
                received += value
        rank = (1 - self.options.damping) / self.options.nodes + self.options.damping * received
        yield node, {"links": state["links"], "rank": rank, "change": abs(rank - state["rank"])}

    def drive(self, run: Callable[[list[str], Output | None], Output], read: Callable[[Output], Iterable]) -> Output:
        """The loop. `run(args, previous output)` runs this job once; `read(output)` gives its pairs."""
        output = run([], None)
        nodes = sum(1 for _ in read(output))
        if not nodes:
            return output
        exact = self.options.iterations
        for _ in range(exact or self.options.max_iterations):
            dangling = sum(state.get("rank", 1 / nodes) for _, state in read(output) if not state["links"])
            output = run([f"--nodes={nodes}", f"--dangling={dangling!r}"], output)
            if not exact and sum(state["change"] for _, state in read(output)) < self.options.tolerance:
                return output
        if not exact:
            raise MrlabError(f"PageRank did not converge in {self.options.max_iterations} rounds; raise max-iterations")
        return output

    def run_job(self) -> None:
        """The loop on one of mrjob's own runners."""
        options = [arg for arg in self._cl_args if arg not in self.options.args]
        if self.options.output_dir:
            self.arg_parser.error("every round has its own output folder; redirect the standard output instead")
        with ExitStack() as runners:

            def run(args: list[str], previous: Any) -> Any:
                inputs = [previous.get_output_dir()] if previous else self.options.args
                runner = runners.enter_context(MRPageRank([*options, *args, *inputs]).make_runner())
                runner.run()
                return runner

            self.stdout.writelines(self.drive(run, lambda runner: self.parse_output(runner.cat_output())).cat_output())


if __name__ == "__main__":
    MRPageRank.run()
