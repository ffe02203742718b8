"""Adjacency lists that no set of separators can split. They are rewritten, line by line, into ones that it can."""

import re
from collections.abc import Callable
from typing import NamedTuple

from mrlab.formats.graph.sample import Sample

QUOTED_NAME = re.compile(r'("[^"\n]*+(?:""[^"\n]*+)*+")([ \t,;:|]*)')
BEFORE_COLON = re.compile(r'^( *[^\s,;"]+)(?<!:):(?=\s|$) *', re.MULTILINE)


class Style(NamedTuple):
    fits: Callable[[str], object]  # most lines must
    proves: Callable[[str], object]  # and one of those
    field: re.Pattern[str]  # whose first group is kept, with a tab after it

    def rewrite(self, text: str) -> str:
        return self.field.sub("\\1\t", text)


def _has_unlike_gaps(line: str) -> bool:
    return len({frozenset(gap) - {" "} for _, gap in QUOTED_NAME.findall(line)[:-1]}) > 1


STYLES = {
    # "ann": "bo", "cy"
    "quoted": Style(lambda line: not QUOTED_NAME.sub("", line), _has_unlike_gaps, QUOTED_NAME),
    # http://a: http://b, http://c
    "colons": Style(BEFORE_COLON.match, re.compile(r"[^\s:]+:\S").match, BEFORE_COLON),
}


def find_style(sample: Sample) -> str | None:
    """Questions about the rewritten lines are answered with `--separator tab`."""
    if sample.options.quotes is False or (sample.options.separator or ["tab"])[0] != "tab":
        return None
    for name, style in STYLES.items():
        fitting = list(filter(style.fits, sample.lines.values()))
        if len(fitting) * 2 > len(sample.lines) and any(map(style.proves, fitting)):
            return name
    return None
