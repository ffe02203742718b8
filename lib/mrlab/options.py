"""Every option, declared once for the command, Python, the notebooks and studies."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from mrlab import values
from mrlab.errors import MrlabError, excerpt, unknown
from mrlab.values import Choice, Several, flag, fraction, size, text, whole

MOST_PARTITIONS = 10_000
MOST_PAIRS = 500_000_000


def option(default: Any, parse: values.Parse, help: str, metavar: str | None = None) -> Any:
    return field(default=default, metadata={"parse": parse, "help": help, "metavar": metavar})


def dashed(name: str) -> str:
    """An option's name as the command spells it."""
    return "--" + name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Options:
    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Check typed values or their text. None stands for the default."""
        parsers = {declared.name: declared.metadata["parse"] for declared in fields(cls)}
        parsed = {}
        for name, value in given.items():
            if name not in parsers:
                raise unknown("option", name, parsers)
            try:
                if value is not None:
                    parsed[name] = parsers[name](value)
            except (ValueError, TypeError) as error:
                raise MrlabError(f"{dashed(name)} cannot be {excerpt(str(value))}; it takes {error}") from None
        options = cls(**parsed)
        options.check()
        return options

    def check(self) -> None:
        """Refuse options that contradict each other."""

    def is_set(self, name: str) -> bool:
        return bool(getattr(self, name) != self.__dataclass_fields__[name].default)

    def exclude(self, name: str, *others: str, why: str) -> None:
        for other in others:
            if self.is_set(name) and self.is_set(other):
                raise MrlabError(f"{dashed(name)} and {dashed(other)} contradict each other: {why}; leave one out")


@dataclass(frozen=True, kw_only=True)
class RunOptions(Options):
    """Where a job runs. No answer depends on these, but for the encoding."""

    TITLE = "running"
    runner: str = option("local", Choice("local", "hadoop"), "run on this machine's cores, or on a Hadoop cluster")
    workers: int | None = option(None, whole(1, 1024), "local tasks that run at once; by default one per core", "N")
    cluster_size: int | None = option(None, whole(1), "local workers, or the live nodes that Hadoop must have", "N")
    partitions: int | None = option(
        None, whole(1, MOST_PARTITIONS), "reduce tasks; by default sized from the input", "N"
    )
    split_size: int | None = option(
        None, size, "input per map task, as in 16MB; by default sized from the input", "SIZE"
    )
    memory: int | None = option(None, size, "memory budget, as in 500MB; by default half of this machine's", "SIZE")
    encoding: str | None = option(None, values.encoding, "the input's encoding; by default detected per file", "NAME")
    queue: str | None = option(None, text, "the YARN queue to submit to", "NAME")
    jobconf: dict[str, str] | None = option(None, values.settings, "a Hadoop setting; may be repeated", "KEY=VALUE")
    task_python: str | None = option(None, text, "the Python interpreter on the cluster's nodes", "PATH")
    task_environment: str | None = option(None, text, "a packed Python environment to ship to the nodes", "ARCHIVE")
    quiet: bool = option(False, flag, "show no progress and no summary")

    def check(self) -> None:
        if self.runner != "local":
            return
        if self.workers != self.cluster_size:
            self.exclude("workers", "cluster_size", why="both give the number of local workers")
        for name in filter(self.is_set, ("queue", "jobconf", "task_python", "task_environment")):
            if getattr(self, name):
                raise MrlabError(f"{dashed(name)} is for Hadoop; add --runner hadoop, or leave it out")


@dataclass(frozen=True, kw_only=True)
class JobOptions(RunOptions):
    TITLE = "tables and output"
    summary: str | None = option(None, text, "also write the summary to this file, as JSON", "FILE")
    raw: bool = option(False, flag, "in .csv and .tsv, do not escape text that a spreadsheet would run as a formula")
    header: bool | None = option(
        None, flag, "whether a table's first row names its columns; by default as it shows", "yes|no"
    )
    separator: tuple[str, ...] | None = option(
        None,
        Several(Choice("tab", "space", "comma", "semicolon", "colon", "bar")),
        "what separates fields; may be repeated; by default as the file shows",
        "tab|space|comma|semicolon|colon|bar",
    )
    quotes: bool | None = option(None, flag, "whether double quotes enclose cells, as in CSV", "yes|no")
    sheet: str | None = option(None, text, "the sheet to read, where a workbook has several", "NAME")


@dataclass(frozen=True, kw_only=True)
class TextOptions(JobOptions):
    TITLE = "reading text"
    documents: str | None = option(
        None, Choice("files", "lines"), "what a document is; by default each file of several, or each line of one"
    )
    ids: str | None = option(
        None, Choice("first-word", "row"), "what names a line or row: its first word, or its number"
    )
    id_column: str | None = option(None, text, "the table column that names a document", "NAME")
    text_column: tuple[str, ...] | None = option(None, Several(text), "a table column of text; may be repeated", "NAME")
    punctuation: str = option("split", Choice("split", "delete"), "whether don't gives don and t, or dont")
    stop_words: str | tuple[str, ...] | None = option(
        None, values.names_or_file, "words to leave out", "english|A,B|FILE"
    )
    min_length: int = option(1, whole(1), "leave out words of fewer characters", "N")
    ngrams: tuple[int, int] = option(
        (1, 1), values.span, "terms are runs of this many words or characters", "N|MIN-MAX"
    )
    analyzer: str = option("word", Choice("word", "char"), "whether terms are made of words or of characters")
    strip_accents: bool = option(False, flag, "read café as cafe")
    strip_gutenberg: bool | None = option(None, flag, "drop Project Gutenberg's header and licence from each book")

    @property
    def has_single_words(self) -> bool:
        return (self.ngrams[1], self.analyzer) == (1, "word")

    def check(self) -> None:
        super().check()
        self.exclude("analyzer", "stop_words", "min_length", why="the char analyzer sees no words")
        self.exclude("ids", "id_column", why="both say what names a document")
        if self.documents == "files":
            self.exclude("documents", "ids", "id_column", "text_column", why="a whole file is named by its path")


@dataclass(frozen=True, kw_only=True)
class WordCountOptions(TextOptions):
    TITLE = "the answer"
    top_k: int | None = option(None, whole(1), "keep only the most frequent words", "K")
    min_count: int = option(1, whole(1), "leave out words that occur fewer times", "N")


@dataclass(frozen=True, kw_only=True)
class TfIdfOptions(TextOptions):
    TITLE = "the answer"
    tf: str = option(
        "raw", Choice("raw", "relative", "log", "binary"), "count, count over the document's length, 1 + ln count, or 1"
    )
    idf: str = option("plain", Choice("plain", "smooth"), "ln(N / df), or scikit-learn's 1 + ln((1 + N) / (1 + df))")
    norm: str = option("none", Choice("none", "l1", "l2"), "scale each document's scores to length 1")
    min_df: int | float | None = option(
        None, values.count_or_fraction, "leave out terms in fewer documents", "COUNT|FRACTION"
    )
    max_df: int | float | None = option(
        None, values.count_or_fraction, "leave out terms in more documents", "COUNT|FRACTION"
    )
    top_k: int | None = option(None, whole(1), "keep only each document's best terms; ties go by term", "K")

    def check(self) -> None:
        super().check()
        least, most = self.min_df, self.max_df
        if least is not None and most is not None and type(least) is type(most) and least > most:
            self.exclude("min_df", "max_df", why=f"{least} is above {most}")


@dataclass(frozen=True, kw_only=True)
class JaccardOptions(TextOptions):
    TITLE = "the answer"
    min_similarity: float = option(0.0, fraction, "keep pairs at least this similar", "0..1")
    top_k: int | None = option(None, whole(1), "keep each document's nearest neighbours; ties go by name", "K")
    groups: bool = option(False, flag, "list the groups that the pairs connect, in place of the pairs")
    max_pairs: int = option(MOST_PAIRS, whole(1), "refuse an answer that is estimated to have more rows", "N")

    def check(self) -> None:
        super().check()
        self.exclude("groups", "top_k", why="groups join all pairs above --min-similarity")


@dataclass(frozen=True, kw_only=True)
class GraphOptions(JobOptions):
    TITLE = "reading graphs"
    format: str | None = option(
        None,
        Choice("edges", "adjacency"),
        "whether a line is one link or a node with all its links; by default as the file proves",
    )
    source_column: str | None = option(
        None, text, "the column where links start: its name, or its number from 1", "NAME"
    )
    target_column: str | None = option(None, text, "the column where links end", "NAME")
    list_end: str | None = option(None, text, "a mark such as -1 that ends each list and is no node", "MARK|none")
    comments: bool | None = option(None, flag, "whether lines that start with # are comments", "yes|no")


@dataclass(frozen=True, kw_only=True)
class FriendsOptions(GraphOptions):
    TITLE = "the answer"
    top_k: int = option(10, whole(1), "recommendations per user", "K")
    score: str | None = option(
        None,
        Choice("mutual", "adamic-adar", "resource-allocation", "jaccard"),
        "rank by this score, and add it as a column",
    )
    users: str | tuple[str, ...] | None = option(
        None, values.names_or_file, "recommend only to these users", "USER,USER|FILE"
    )
    max_pairs: int = option(MOST_PAIRS, whole(1), "refuse an answer that is estimated to have more rows", "N")


@dataclass(frozen=True, kw_only=True)
class PageRankOptions(GraphOptions):
    TITLE = "the answer"
    damping: float = option(0.85, fraction, "the chance of following a link rather than jumping", "0..1")
    tolerance: float = option(1e-9, values.positive, "stop once an iteration changes the ranks by less, in L1", "X")
    max_iterations: int | None = option(
        None, whole(1), "fail if not converged by then; by default set by damping and tolerance", "N"
    )
    iterations: int | None = option(None, whole(1), "run exactly this many plain power iterations", "N")
    weighted: bool = option(False, flag, "share rank by weight: the third field, or the column named weight")
    weight_column: str | None = option(None, text, "the column of weights; implies --weighted", "NAME")
    undirected: bool = option(False, flag, "every link also points back")
    duplicates: str = option("count", Choice("count", "merge"), "whether a repeated link counts each time, or once")
    personalize: str | tuple[str, ...] | dict[str, float] | None = option(
        None, values.weights_or_file, "jump only to these nodes", "NODE,NODE|FILE"
    )
    start: str | tuple[str, ...] | dict[str, float] | None = option(
        None, values.weights_or_file, "start from the ranks of an earlier output", "FILE"
    )
    top_k: int | None = option(None, whole(1), "keep only the highest nodes", "K")

    def check(self) -> None:
        super().check()
        self.exclude("iterations", "max_iterations", "tolerance", why="a fixed count has no stopping rule")
        if self.format == "adjacency":
            self.exclude("format", "weighted", "weight_column", why="adjacency lists have no weights")
        if self.damping == 1 and not (self.iterations or self.max_iterations):
            raise MrlabError("with --damping 1 the ranks need not converge; give --iterations or --max-iterations")


JOB_OPTIONS: dict[str, type[JobOptions]] = {
    "wordcount": WordCountOptions,
    "tfidf": TfIdfOptions,
    "jaccard": JaccardOptions,
    "friends": FriendsOptions,
    "pagerank": PageRankOptions,
}
