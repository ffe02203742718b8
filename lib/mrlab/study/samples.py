"""What a notebook knows of its input after one pass over it: sizes, a distribution, and a sample."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd
import polars as pl

from mrlab import inputs
from mrlab.errors import MrlabError
from mrlab.formats.lines import Piece
from mrlab.formats.text.documents import DocumentReader
from mrlab.options import WordCountOptions
from mrlab.plots.chart import Chart
from mrlab.plots.tally import distribution, histogram, totals
from mrlab.runners.memory import working_memory
from mrlab.study.wording import count
from mrlab.summary import size_text

# The textbook jobs handle some 100,000 records a second; a sample of this size takes them about one.
WHOLE_DOCUMENTS, WHOLE_BYTES, SAMPLE_DOCUMENTS, SAMPLE_CHARACTERS = 60, 60_000, 30, 1000
SAMPLE_LINKS, LINKS_PER_NODE, FIRST_LINKS = 250, 8, 50_000
EXCERPT = 60


class Sample(NamedTuple):
    data: dict[str, str] | list[tuple[str, str | None]]
    is_whole: bool
    description: str

    @property
    def source(self) -> Any:
        """The same data as a fast job takes it."""
        return self.data if isinstance(self.data, dict) else pd.DataFrame(self.data, columns=["source", "target"])


@dataclass(frozen=True)
class Corpus:
    lengths: pl.DataFrame
    """`bytes, total`: how many documents have each length."""
    first: pl.DataFrame
    is_small: bool
    """Whether `first` is the whole input."""

    @classmethod
    def read(cls, job: str, source: Any, options: Mapping[str, Any]) -> "Corpus":
        first: list[pl.DataFrame] = []

        def sizes() -> Iterator[pl.DataFrame]:
            for frame in _texts(source, options, needs_ids=job != "wordcount"):
                frame = frame.with_columns(bytes=pl.col("text").str.len_bytes().cast(pl.Int64))
                if (room := WHOLE_DOCUMENTS + 1 - sum(map(len, first))) > 0:
                    first.append(frame.head(room).with_columns(pl.col("text").str.head(WHOLE_BYTES)))
                yield frame

        lengths = totals(sizes(), "document", pl.col("bytes").sum()).select(bytes="total")
        if not lengths["bytes"].sum():
            raise MrlabError("the input has no text; check that it is the one you meant")
        beginnings = pl.concat(first).group_by("document", maintain_order=True).agg(pl.col("text").str.join("\n"))
        is_small = sum(map(len, first)) <= WHOLE_DOCUMENTS and lengths["bytes"].sum() <= WHOLE_BYTES
        return cls(totals([lengths], "bytes"), beginnings, is_small)

    @property
    def documents(self) -> int:
        return int(self.lengths["total"].sum())

    @property
    def size(self) -> int:
        return int((self.lengths["bytes"] * self.lengths["total"]).sum())

    @cached_property
    def sample(self) -> Sample:
        if self.is_small:
            return Sample(dict(self.first.select("document", "text").iter_rows()), True, "the whole input")
        rows = self.first.head(SAMPLE_DOCUMENTS).select("document", pl.col("text").str.head(SAMPLE_CHARACTERS))
        description = f"the first {SAMPLE_CHARACTERS:,} characters of {count(len(rows), 'document')}"
        return Sample(dict(rows.iter_rows()), False, description)

    def sentence(self) -> str:
        shortest, longest = size_text(self.lengths["bytes"][0]), size_text(self.lengths["bytes"][-1])
        span = f"each of {longest}" if shortest == longest else f"from {shortest} to {longest} long"
        return f"The input has {size_text(self.size)} of text in {count(self.documents, 'document')}, {span}."

    def first_rows(self) -> pd.DataFrame:
        rows = [(name, _opening(text)) for name, text in self.first.head(4).iter_rows()]
        return pd.DataFrame(rows, columns=["document", "text"])

    def plot(self) -> Chart | None:
        if len(self.lengths) < 5:
            return None
        return histogram("How long the documents are", self.lengths, "bytes of text", "documents")


@dataclass(frozen=True)
class Graph:
    is_social: bool
    degrees: pl.DataFrame
    """`degree, total`: how many nodes are named by that many links."""
    links: int
    first: pl.DataFrame

    @classmethod
    def read(cls, job: str, source: Any, options: Mapping[str, Any]) -> "Graph":
        first: list[pl.DataFrame] = []
        degree_of = "source" if job == "friends" else "target"

        def ends() -> Iterator[pl.DataFrame]:
            for frame in inputs.edges(source, **options):
                frame = frame.select("source", "target")
                if (room := FIRST_LINKS - sum(map(len, first))) > 0:
                    first.append(frame.head(room).cast(pl.String))
                for end in ("source", "target"):
                    is_counted = pl.col("target").is_not_null() & (end == degree_of)
                    yield frame.select(node=end, counted=is_counted).drop_nulls()

        nodes = totals(ends(), "node", pl.col("counted").sum().cast(pl.Int64)).select(degree="total")
        if nodes.is_empty():
            raise MrlabError("the input has no nodes; check that it is the one you meant")
        return cls(job == "friends", totals([nodes], "degree"), int(nodes["degree"].sum()), pl.concat(first))

    @property
    def nodes(self) -> int:
        return int(self.degrees["total"].sum())

    @cached_property
    def sample(self) -> Sample:
        if len(self.first) <= SAMPLE_LINKS:
            return Sample(self.first.rows(), True, "the whole input")
        links = _snowball(self.first.drop_nulls())
        return Sample(links, False, f"{count(len(links), 'link')} that spread from one node")

    def sentence(self) -> str:
        most, mean = self.degrees["degree"][-1], self.links / self.nodes
        if self.is_social:
            sizes = f"{count(self.nodes, 'user')} and {count(self.links, 'listed friend')}"
            return f"The input has {sizes}: {mean:.1f} for each user on average, and {most:,} at most."
        sizes = f"{count(self.nodes, 'node')} and {count(self.links, 'link')}"
        return f"The input has {sizes}. A node has {mean:.1f} in-links on average, and {most:,} at most."

    def first_rows(self) -> pd.DataFrame:
        lists = self.first.group_by("source", maintain_order=True).agg(pl.col("target").drop_nulls()).head(4)
        rows = [(source, _opening(", ".join(targets[:EXCERPT]))) for source, targets in lists.iter_rows()]
        return pd.DataFrame(rows, columns=["user", "friends"] if self.is_social else ["node", "links to"])

    def plot(self) -> Chart:
        if self.is_social:
            return distribution("How many friends a user lists", self.degrees, "friends", "users")
        return distribution("How many links point to a node", self.degrees, "in-links", "nodes")


def _texts(source: Any, given: Mapping[str, Any], needs_ids: bool) -> Iterator[pl.DataFrame]:
    """As `inputs.documents`. Without ids, as for a word count, a long file comes in several rows of one name."""
    if needs_ids:
        yield from inputs.documents(source, **given)
        return
    found, options, _ = inputs.open_input(source, WordCountOptions, given)
    reader = DocumentReader(options, found.is_single, False, working_memory(options))
    for batch in reader.read(reader.plan_first([Piece.whole(file, options.encoding) for file in found.files])):
        yield pl.DataFrame({"document": batch.names.fill_null(""), "text": pl.Series(batch.texts(), dtype=pl.String)})


def _opening(text: str) -> str:
    words = " ".join(text[: 20 * EXCERPT].split())
    return words if len(words) <= EXCERPT else f"{words[:EXCERPT].rsplit(' ', 1)[0]} …"


def _snowball(links: pl.DataFrame) -> list[tuple[str, str | None]]:
    """Breadth first, so that the sample has paths and cycles, which links drawn at random would not."""
    lists = dict(links.group_by("source", maintain_order=True).head(LINKS_PER_NODE).rows_by_key("source").items())
    sample: list[tuple[str, str | None]] = []
    waiting: list[str] = []
    while lists and len(sample) < SAMPLE_LINKS:
        node = waiting.pop(0) if waiting else next(iter(lists))
        targets = [target for (target,) in lists.pop(node, ())]
        sample += [(node, target) for target in targets]
        waiting += targets
    return sample
