"""Writes an answer to a folder in HDFS from the cluster's own tasks, so that no row passes through the driver."""

from typing import Any

from mrjob.step import MRStep

from mrlab.formats.answers import Answer, format_of, part_name
from mrlab.formats.folders import whole_folder
from mrlab.formats.labels import IdKind
from mrlab.formats.storage import filesystem
from mrlab.jobs.base import Output
from mrlab.jobs.layouts import layout_of
from mrlab.runners.blockjob import BlockJob
from mrlab.runners.context import Context


class MRExport(BlockJob):
    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.write_part)]

    def write_part(self, _: None, part: dict[str, Any]) -> Output:
        """a part's name and runs -> that file, sorted"""
        plan = self.plan
        answer = Answer(layout_of(plan.job, self.choices), IdKind(plan.kind), part["runs"], self.store.get, plan.limit)
        with filesystem(part["location"]).create(part["location"]) as file:
            escaped = answer.write(file, plan.format, self.choices.raw)
        yield None, {"escaped": escaped}


def write_parts(context: Context, job: str, answer: Answer, output: str) -> int:
    """A part per reducer, or one for an answer that is cut to its first rows. Gives the cells escaped."""
    format = format_of(output)
    shares: dict[str, list[dict[str, Any]]] = {}
    for run in answer.runs:
        shares.setdefault("" if answer.limit else run["run"].partition("-")[0], []).append(run)
    with whole_folder(output) as folder:
        parts = [
            {"location": f"{folder}/{part_name(number, format)}", "runs": runs}
            for number, runs in enumerate(list(shares.values()) or [[]])
        ]
        plan = {"job": job, "kind": answer.kind, "limit": answer.limit, "format": format}
        return sum(record["escaped"] for record in context.run(MRExport, parts, partitions=1, **plan))
