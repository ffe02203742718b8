"""Works out from a graph file's head how its lines are to be read. Where two readings are fair, it asks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from mrlab.errors import MrlabError, at, excerpt
from mrlab.formats import cells, parquet
from mrlab.formats.graph import columns, forms, headers, notations, punctuation, separators
from mrlab.formats.graph.columns import is_weighted
from mrlab.formats.graph.links import THOUSANDS
from mrlab.formats.graph.list_separators import list_separators
from mrlab.formats.graph.sample import INTEGER, LINES, Sample, all_match
from mrlab.formats.lines import Head, Piece, read_head
from mrlab.formats.storage import InputFile
from mrlab.formats.streams import suffix
from mrlab.options import GraphOptions

MOST_NODES = 500_000_000
MATRIX_BANNER = re.compile("%%?MatrixMarket", re.IGNORECASE)  # Network Repository writes one %
PARTITION = re.compile(r"([^/=]+)=[^/]*/")  # as Hive, Spark and pandas name folders
NETWORKX_WEIGHT = re.compile(r"(\S+ \S+ |.+[\t,;|])\{'weight': [^\s,]+\}")


class TwoReadingsError(MrlabError):
    """Edges with more columns, or lists of equal length. Another file of the same input may prove which."""


class GraphLayout(NamedTuple):
    """It travels to tasks as JSON."""

    form: str  # edges, adjacency, pairs (either: no line of the head has over two fields), ranks, matrix or parquet
    separators: str = " \t"  # the first is the one that quotes protect
    quotes: bool = False
    comments: bool = True
    skip: int = 0  # lines above the links
    repeated_header: str | None = None  # to pass over wherever files were joined
    columns: Sequence[str] = ()
    source: int = 0
    target: int = 1
    weight: int = -1
    list_end: str | None = None
    punctuation: str | None = None  # a style whose lines are rewritten first
    has_float_ids: bool = False
    has_decimal_commas: bool = False
    is_symmetric: bool = False
    size: tuple[int, int] = (0, 0)  # a matrix's nodes and entries
    has_weight_dicts: bool = False  # as networkx writes them
    # For lines that are unlike any in the head.
    number_separators: str = ""  # they too separate, in a line that has no name
    doubts_hashtags: bool = False

    @property
    def has_lists(self) -> bool:
        return self.form in ("adjacency", "pairs", "ranks")

    def describe(self, has_long_lines: bool) -> str:
        if self.form in ("matrix", "ranks"):
            matrix = f"a {'symmetric' if self.is_symmetric else 'general'} Matrix Market matrix"
            return matrix if self.form == "matrix" else "an earlier PageRank output"
        is_lists = self.form == "adjacency" or has_long_lines
        parts = ["adjacency lists" if is_lists else "an edge list"]
        names = cells.shown(self.columns)
        if self.form != "parquet":
            parts.append(f"separated by {separators.NAMES[self.separators[0]]}s")
        if names and not is_lists:
            parts.append(f"from column {names[self.source]} to {names[self.target]}")
        if self.weight >= 0:
            parts.append(f"weighted by column {names[self.weight]}")
        if self.skip:
            parts.append(f"below the heading on line {self.skip}")
        return ", ".join(parts)


class Proven(NamedTuple):
    """What other files of the input turned out to have. It travels to tasks as JSON."""

    form: str | None = None
    # Of the largest `part-*` file. One program wrote them all, and a small one may not show how.
    separator: str | None = None
    has_heading: bool = True
    # Of the first file, if it is a table. Files that were cut from the same one have no header.
    columns: Sequence[str] = ()
    column_separator: str = ""

    def after(self, first: Piece) -> "Proven":
        layout: GraphLayout = first.layout
        if layout.form != "edges" or not any(layout.columns):
            return self
        return self._replace(columns=layout.columns, column_separator=layout.separators[0])


def shown_by(part: Piece, proven: Proven) -> Proven:
    """Spaces prove nothing, as they may stand in names; nor does a separator that the part never uses."""
    layout: GraphLayout = part.layout
    if layout.form not in ("edges", "adjacency", "pairs") or layout.punctuation:
        return proven
    mark = layout.separators[0]
    is_shown = mark != " " and mark in read_head(part.file, part.encoding).text
    return proven._replace(separator=mark if is_shown else None, has_heading=layout.skip > 0)


def with_layout(piece: Piece, options: GraphOptions, proven: Proven) -> Piece:
    """The piece with its encoding and layout."""
    if suffix(piece.file) == ".parquet":
        return piece._replace(layout=_parquet_layout(piece.file, options))
    head = read_head(piece.file, piece.encoding)
    cells.refuse_fence(piece.file, head.text)
    if MATRIX_BANNER.match(head.text):
        layout = _matrix_layout(piece.file, head, options)
    else:
        is_part = cells.is_part(piece.file)
        if is_part and not (proven.has_heading or "-00000" in piece.file.name):  # the first may have the only header
            options = replace(options, header=False)
        head = head._replace(text=head.text.replace("\xa0", " "))
        sample = Sample(piece.file, head, options, proven.separator if is_part else None)
        style = punctuation.find_style(sample)
        layout = _rewritten_layout(sample, style) if style else _line_layout(sample, proven)
        is_open = layout.comments and options.comments is None
        layout = layout._replace(doubts_hashtags=is_open and not (sample.has_hashtags or sample.has_only_numbers()))
    return piece._replace(encoding=head.encoding, layout=layout)


def _with_columns(file: InputFile, layout: GraphLayout, options: GraphOptions) -> GraphLayout:
    ends = layout.source, layout.target
    if any(layout.columns) or layout.form == "parquet":
        ends = columns.link_columns(file, layout.columns, options)
    elif options.source_column or options.target_column:
        source, target = options.source_column or "1", options.target_column or "2"
        ends = cells.column_number(file, layout.columns, source), cells.column_number(file, layout.columns, target)
    weight = -1
    if is_weighted(options):
        weight = columns.weight_column(file, layout.columns, ends, getattr(options, "weight_column", None))
    if len({*ends, weight}) < 3:
        raise at(file.name, None, "one column is given two roles; check --source-column and --target-column")
    return layout._replace(source=ends[0], target=ends[1], weight=weight)


def _parquet_layout(file: InputFile, options: GraphOptions) -> GraphLayout:
    schema = parquet.read_schema(file)
    names = schema.names()
    if not (options.source_column or options.target_column or getattr(options, "weight_column", None)):
        keys = [key for key in PARTITION.findall(file.name) if columns.is_one_familiar([key])]
        if keys and not columns.are_familiar(names):
            problem = f"the column {keys[0]!r} is in the names of its folders, which are not read"
            raise at(file.name, None, f"{problem}; save it without that partition, or give the columns of both ends")
        index = parquet.index_columns(file)
        names.sort(key=lambda name: name not in index)  # pandas stores it last, and shows it first
    layout = _with_columns(file, GraphLayout("parquet", columns=names), options)
    source, target = schema[names[layout.source]], schema[names[layout.target]]
    if target == pl.List and layout.weight >= 0:
        raise at(file.name, None, "adjacency lists have no weights; leave out --weighted")
    for end, dtype in ((layout.source, source), (layout.target, getattr(target, "inner", target))):
        if dtype.is_nested() or (end == layout.target and target.is_nested() and target != pl.List):
            raise at(file.name, None, f"column {names[end]!r} holds no plain ids; choose another, or flatten it")
    if types := [name for name in names if cells.plain(name) == "type"]:
        _refuse_lost_directions(file, options, types, parquet.first_rows(file, types, LINES).rows())
    return layout


def _matrix_layout(file: InputFile, head: Head, options: GraphOptions) -> GraphLayout:
    banner = head.text.partition("\n")[0].lower().split()
    if banner[1:3] != ["matrix", "coordinate"] or len(banner) != 5:
        raise at(file.name, 1, "only sparse Matrix Market files are graphs; save it as `matrix coordinate`")
    size = re.search(r"^[ \t]*[^%\s].*", head.text, re.MULTILINE)
    skip = head.text.count("\n", 0, size.start()) + 1 if size else None
    if not size or not skip or not re.fullmatch(r"\s*([0-9]{1,18})\s+\1\s+[0-9]{1,18}\s*", size[0]):
        raise at(file.name, skip, "a graph's matrix is square; this line must give rows, as many columns, and entries")
    nodes, _, entries = map(int, size[0].split())
    if nodes > MOST_NODES:
        raise at(file.name, skip, f"over {MOST_NODES:,} nodes; give the graph as an edge list")
    weight = 2 if is_weighted(options) and banner[3] != "pattern" else -1
    is_symmetric = banner[4] != "general"
    return GraphLayout("matrix", skip=skip, weight=weight, is_symmetric=is_symmetric, size=(nodes, entries))


def _rewritten_layout(sample: Sample, name: str) -> GraphLayout:
    head = sample.head._replace(text=punctuation.STYLES[name].rewrite(sample.head.text))
    options = replace(sample.options, format=sample.options.format or "adjacency")
    return _line_layout(Sample(sample.file, head, options, "\t"), Proven())._replace(punctuation=name)


def _line_layout(sample: Sample, proven: Proven) -> GraphLayout:
    file, options = sample.file, sample.options
    notations.refuse_other_files(sample)
    top = headers.find_top(sample)
    lines = sample.below(top.skip)
    if not lines:
        return GraphLayout("pairs", comments=sample.comments, skip=top.skip)
    notations.refuse_other_links(sample, lines)
    if not (top.skip or options.format) and forms.are_ranks(lines):
        if is_weighted(options):
            raise at(file.name, None, "a PageRank output has no weights; give the graph, and this file as --start")
        return GraphLayout("ranks", "\t,", comments=False, target=2)
    marks, names = _separators_and_names(sample, lines, top, proven)
    rows = [sample.split(line, marks) for line in lines]
    margin = min(next((i for i, cell in enumerate(row) if cell), 0) for row in rows)  # empty columns on the left
    rows = rows if names else [list(filter(None, row)) for row in rows]
    if list_end := _list_end(sample, lines, rows):
        rows = [row[:-1] if row[-1:] == [list_end] else row for row in rows]
    repeated = top.header if top.is_familiar else None
    layout = GraphLayout("", marks, sample.quotes, sample.comments, top.skip, repeated, names, margin, margin + 1)
    layout = layout._replace(list_end=list_end)
    found = forms.Rows(sample, top.skip, rows, marks, names, list_end)
    form = _form(found, proven.form)
    if form == "edges":
        width = max(2, *map(len, rows)) + margin * (not names)
        layout = _with_columns(file, layout._replace(columns=names + [""] * (width - len(names))), options)
        _refuse_lost_directions(file, options, names, rows)
        if layout.weight == 2 and all_match(NETWORKX_WEIGHT, lines):
            layout = layout._replace(has_weight_dicts=True, weight=2 + (marks[0] == " "))
    elif is_weighted(options):
        raise at(file.name, None, "its lines have no weights; add them as a third field, or leave out --weighted")
    elif not options.separator and all(all_match(INTEGER, filter(None, row)) for row in rows):
        layout = layout._replace(number_separators="".join(mark for mark in " \t,;" if mark not in marks))
    ends = [layout.source, layout.target] if names else [0, 1]
    weights = (row[column] for row in rows if 0 <= (column := layout.weight - margin * (not names)) < len(row))
    has_commas = any("," in weight and (marks[0] == ";" or not re.match(THOUSANDS, weight)) for weight in weights)
    has_floats = _has_float_ids(rows, ends) or (form == "adjacency" and found.are_padded_lists())
    return layout._replace(form=form, has_float_ids=has_floats, has_decimal_commas=has_commas)


def _refuse_lost_directions(
    file: InputFile, options: GraphOptions, names: Sequence[str], rows: Sequence[Sequence[object]]
) -> None:
    """Gephi says in a column whether a link points both ways."""
    types = [number for number, name in enumerate(names) if cells.plain(name) == "type"]
    says_both = any("Undirected" in row[i : i + 1] for row in rows for i in types)
    if says_both and not (getattr(options, "undirected", True) or options.format):
        problem = "its Type column says Undirected; give --undirected, or --format edges to follow links as written"
        raise at(file.name, None, problem)


def _inherited(sample: Sample, lines: list[str], proven: Proven) -> list[str]:
    """The first file's names, for a file without a header whose rows fit them."""
    mark, names, options = proven.column_separator, list(proven.columns), sample.options
    if not names or any(line.count(mark) + 1 < len(names) or sample.split(line, mark)[len(names) :] for line in lines):
        return []
    if cells.is_part(sample.file) or options.source_column or options.target_column:
        return names
    if columns.link_columns(sample.file, names, options) != (0, 1):
        raise cells.lacks_header(sample.file, names, "--source-column and --target-column")
    return names if is_weighted(options) else []


def _separators_and_names(sample: Sample, lines: list[str], top: headers.Top, proven: Proven) -> tuple[str, list[str]]:
    inherited = [] if top.skip else _inherited(sample, lines, proven)
    main, header = proven.column_separator if inherited else separators.main_separator(sample, lines), top.header
    if header and (mark := separators.main_separator(sample, [header])) != " " and all(mark in line for line in lines):
        main = mark
    if main in "\t " and sample.options.quotes is None:  # such files often know no quoting
        sample.quotes = separators.has_sound_quotes(lines, main)
    names = headers.names_in(sample, header, main) if header else inherited
    if len(names) < 2 or (main == " " and not top.is_familiar and columns.are_title(names)):
        names = []
    if names and header and headers.has_row_names(sample, top.skip, main):
        return main, ["", *names]
    if cells.are_positions(names) and not (sample.options.source_column or sample.options.target_column):
        names = []  # they say nothing
    if main == " " and all(len(sample.split(line, main)) < len(names) for line in lines):
        # The words of `first stop second stop` are not a column each.
        return main + list_separators(sample, lines, main, []), names[:2]
    if main == "\t" and not (names or sample.options.separator) and all_match(INTEGER, " ".join(lines).split()):
        return (" \t" if any(" " in line for line in lines) else "\t"), names
    if len(names) > 2 and not columns.are_series(names):
        return main, names
    if main == "," and not names:
        separators.refuse_space_before_list(sample, lines)
    return main + list_separators(sample, lines, main, names), names


def _has_float_ids(rows: list[list[str]], ends: list[int]) -> bool:
    """pandas writes 2 as 2.0 throughout a column that has a gap, while the other end's column keeps its integers."""
    first, second = ([row[i] for row in rows if i < len(row) and row[i]] for i in ends)
    return any(
        floats and all_match(re.compile(r"-?[0-9]+\.0"), floats) and all_match(INTEGER, integers)
        for floats, integers in ((first, second), (second, first))
    )


def _list_end(sample: Sample, lines: list[str], rows: list[list[str]]) -> str | None:
    if sample.options.list_end:
        return None if sample.options.list_end == "none" else sample.options.list_end
    if (
        all(row[-1:] == ["-1"] and "-1" not in row[:-1] for row in rows)
        and len(rows) > 1
        and sample.options.format != "edges"
    ):
        problem = (
            "every line ends in -1, which may be a node or only end the list; give --list-end -1 or --list-end none"
        )
        raise sample.ambiguous(lines[0], problem)
    return None


def _form(found: forms.Rows, proven: str | None) -> str:
    if form := found.sample.options.format or found.form() or proven:
        return form
    line = found.lines[0]
    problem = f"{excerpt(line)} may be one link with more columns, or a node with {found.widest - 1} links"
    remedy = "give --format edges or --format adjacency, or --source-column and --target-column for other ends"
    raise TwoReadingsError(found.sample.ambiguous(line, f"{problem}; {remedy}"))
