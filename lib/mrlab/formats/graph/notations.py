"""Refuses notations that are not read, and whose punctuation would otherwise be taken for nodes."""

import re

from mrlab.errors import at
from mrlab.formats import cells
from mrlab.formats.graph.sample import Sample, all_match
from mrlab.formats.streams import suffix

REMEDY = "save it with `source target` on each line"
# How a file starts.
FILES = {
    "GraphML and GEXF": r"<\?xml|<graphml|<gexf",
    "DOT and GML": r"(strict )?(di)?graph\b[^\n]*\s*[{[]\s",
    "LGL": r"# \S+\n(?:[^\s#,;:|]+\n)++(?:# \S+\n(?:[^\s#,;:|]+\n)*+)++\Z",
    "Pajek": r"\*vertices",
    "DIMACS": r"(c( .*)?\n)*p (sp|edges?|col|max|min|asn|tw) [0-9]+ [0-9]+\s",
    "JSON and Python": r"""\{\s*("[^"]*"|'[^']*'|[0-9]+)\s*:|\[\s*(\{|\[\s*(["']|[0-9]+,))""",
}
# What most lines have.
LINKS = {
    "arrows and dashes between nodes": re.compile(r"->|→|\s--\s|^[^\s,;]+ - [^\s,;]+$"),
    "links in brackets": re.compile(r"^\[?\([^()]+, ?[^()]+\)[],]?$|^\[[^][]+,[^][]+\],?$"),
    "fields with :: between them": re.compile(r"^[0-9]+(::[^\s:]+)+$"),
    "printed rows and boxes": re.compile(r"^\[?Row\(\w+=|^[│║]"),
    "networkx's multiline lists": re.compile(r"^[^\s,;]+ \{('\w+': .*)?\}$"),
}
IN_ONE_FIELD = re.compile(r'\w+-\w+|"[^"\t,;]+[\t,;][^"]+"')


def refuse_other_files(sample: Sample) -> None:
    for name, start in FILES.items():
        if re.match(rf"\s*(?:{start})", sample.head.text, re.IGNORECASE):
            raise at(sample.file.name, None, f"{name} files are not read; {REMEDY}")
    options, kind = sample.options, suffix(sample.file)
    if kind in (".lgl", ".sif", ".tgf") and not options.target_column:
        raise at(sample.file.name, None, f"{kind[1:].upper()} files are not read; {REMEDY}")
    if kind == ".mtx" and options.header is None and not options.format:
        problem = "it has no %%MatrixMarket line, so its first row may be a size or a link"
        raise at(sample.file.name, None, f"{problem}; add that line, or give --header yes or --header no")


def refuse_other_links(sample: Sample, lines: list[str]) -> None:
    if sample.options.format:
        return
    for name, pattern in LINKS.items():
        if len(odd := [line for line in lines if pattern.search(line)]) * 2 > len(lines):
            raise sample.ambiguous(odd[0], f"{name} are not read; {REMEDY}")
    if len(lines) > 1 and all_match(IN_ONE_FIELD, lines) and not cells.is_part(sample.file):
        raise sample.ambiguous(lines[0], f"links that stand in one field are not read; {REMEDY}")
