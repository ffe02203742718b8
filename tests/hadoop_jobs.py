"""Small jobs for the tests of the Hadoop runner. Tasks import them from here."""

import time

import numpy as np
from mrjob.job import MRJob
from mrjob.step import MRStep

from mrlab.formats.blocks import Block, tag_of
from mrlab.runners.blockjob import BlockJob


class Gather(BlockJob):
    """Each input goes to every partition, which reports the inputs in the order that they came in."""

    def steps(self):
        return [MRStep(mapper=self.spread, reducer=self.pass_on), MRStep(reducer=self.report)]

    def spread(self, _, number):
        for partition in range(self.plan.partitions):
            yield partition, Block(tag_of("n", number), numbers=np.full(100_000, number))

    def pass_on(self, partition, blocks):
        yield partition, Block("all", numbers=np.array([block["numbers"][-1] for block in blocks]))

    def report(self, partition, blocks):
        yield None, [partition, next(blocks)["numbers"].tolist()]


class Echo(MRJob):
    """Does what each line says."""

    def mapper(self, _, line):
        self.increment_counter("own", "debt", -3)
        self.increment_counter("own", "lines")
        if line == "divide":
            yield line, 1 / 0
        if line == "sleep":
            time.sleep(600)
        yield line, 1

    def reducer(self, line, ones):
        yield line, sum(ones)


def echo(context, *lines, **options):
    """Run `Echo` on some lines, in one task, and give its output."""
    folder = f"{context.work}/echo{len(context.steps)}"
    with context.store.files.create(f"{folder}/in") as file:
        file.write("\n".join(lines).encode())
    context.stream(Echo, [], [f"{folder}/in"], f"{folder}/out", jobconf={"mapreduce.job.maps": 1}, **options)
    with context.store.files.open(f"{folder}/out/part-00000") as file:
        return file.read().decode()
