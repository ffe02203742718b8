"""Adjacency lists that no set of separators can split. They are rewritten, line by line, into ones that it can."""

import re
from collections.abc import Callable
from typing import NamedTuple

from mrlab.formats.graph.sample import Sample

QUOTED_NAME = re.compile(r'("[^"\n]*+(?:""[^"\n]*+)*+")([ \t,;:|]*)')
AFTER_URL = re.compile(r"[:,;](?=\s)|,(?=\w+://)")


class Style(NamedTuple):
    fits: Callable[[str], object]  # most lines must
    proves: Callable[[str], object]  # and one of those
    rewrite: Callable[[str], str]
    separator: str  # after that


def _has_unlike_gaps(line: str) -> bool:
    return len({frozenset(gap) - {" "} for _, gap in QUOTED_NAME.findall(line)[:-1]}) > 1


STYLES = {
    # "ann": "bo", "cy"
    "quoted": Style(
        lambda line: not QUOTED_NAME.sub("", line), _has_unlike_gaps, lambda text: QUOTED_NAME.sub("\\1\t", text), "tab"
    ),
    # http://a: http://b, http://c
    "colons": Style(
        re.compile(r'[^\s,;"]+:(\s|$)').match,
        re.compile(r"[^\s:]+:\S").match,
        lambda text: AFTER_URL.sub(" ", text),
        "space",
    ),
}


def find_style(sample: Sample) -> str | None:
    if sample.options.quotes is False or sample.options.separator:
        return None
    for name, style in STYLES.items():
        fitting = list(filter(style.fits, sample.lines.values()))
        if len(fitting) * 2 > len(sample.lines) and any(map(style.proves, fitting)):
            return name
    return None
