"""The parts of a page: sentences and tables. Whatever text goes in stays text."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import pandas as pd
from IPython.display import display
from markupsafe import Markup, escape

from mrlab.study.wording import count
from mrlab.textbook import Step

# Without these classes, JupyterLab would typeset a name such as `$a_$ b` as a formula.
BLOCK = Markup('<div class="mrlab tex2jax_ignore mathjax_ignore">{}</div>')
IDS = ("a", "b", "document", "user", "recommended", "node", "source", "target", "group")  # 1234 is not 1,234
RECORD = Markup('<code style="display:inline-block;margin:0 .3em .25em 0">{}</code>')


def show(html: Markup, text: str) -> None:
    display({"text/html": str(BLOCK.format(html)), "text/plain": text}, raw=True)


def say(*sentences: str) -> None:
    """A paragraph of the sentences that are not empty."""
    _paragraph(Markup("<p>{}</p>"), sentences)


def finding(*sentences: str) -> None:
    """A paragraph that stands out."""
    _paragraph(Markup('<p class="finding">{}</p>'), sentences)


def alarm(*sentences: str) -> None:
    """A paragraph about something that went wrong."""
    _paragraph(Markup('<p class="alarm">{}</p>'), sentences)


def _paragraph(form: Markup, sentences: Sequence[str]) -> None:
    if text := Markup(" ").join(filter(None, sentences)):
        show(form.format(text), text.striptags())


def heading(text: str, level: int = 2) -> None:
    show(Markup("<h{0}>{1}</h{0}>").format(level, text), text)


def code(text: str) -> None:
    show(Markup("<pre style='white-space:pre-wrap'>{}</pre>").format(text), text)


def table(data: pd.DataFrame | Sequence[Mapping[str, Any]], caption: str = "", right: Iterable[str] = ()) -> None:
    """A small table, from a DataFrame or a list of rows. Numbers, and the columns in `right`, are set flush right."""
    # As objects, cells keep their class; a column of strings would turn a link back into plain text.
    frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data, dtype=object)
    if frame.empty:
        return
    numeric = [pd.api.types.is_numeric_dtype(frame[name]) for name in frame.columns]
    flush = [is_number or name in right for name, is_number in zip(frame.columns, numeric, strict=True)]
    numeric = [is_number and name not in IDS for name, is_number in zip(frame.columns, numeric, strict=True)]
    rows = [
        [_number(value) if is_number else value for value, is_number in zip(row, numeric, strict=True)]
        for row in frame.itertuples(index=False)
    ]
    head = Markup("<thead>{}</thead>").format(_row(frame.columns, flush, "th"))
    text = "\n".join("\t".join(escape(value).striptags() for value in row) for row in [frame.columns, *rows])
    _table(caption, head, [_row(row, flush) for row in rows], text)


def facts(pairs: Mapping[str, Any], caption: str = "") -> None:
    """A table of names and their values."""
    form = Markup('<tr><th scope="row" style="text-align:left">{}</th><td style="text-align:left">{}</td></tr>')
    rows = [form.format(name, value) for name, value in pairs.items()]
    _table(caption, Markup(), rows, "\n".join(f"{name}: {value}" for name, value in pairs.items()))


def records(steps: Iterable[Step], limit: int = 14) -> None:
    """What each mapper, combiner and reducer of a textbook job emitted."""

    def chips(pairs: Sequence[tuple]) -> Markup:
        shown = Markup().join(RECORD.format(f"{_record(key)} → {_record(value)}") for key, value in pairs[:limit])
        return shown + (f"and {len(pairs) - limit} more" if len(pairs) > limit else "")

    def name(step: Step) -> Markup:
        phase, _, method = step.name.partition(": ")
        return Markup("<b>{}</b><br>{}<br><small>{}</small>").format(phase, method, count(len(step.records), "record"))

    table([{"step": name(step), "what it emits: key → value": chips(step.records)} for step in steps])


def link(target: str, text: str) -> Markup:
    return Markup('<a href="{}">{}</a>').format(target, text)


def with_note(main: str, note: str) -> Markup:
    """A table cell with a second, smaller line."""
    return Markup("{}<br><small>{}</small>").format(main, note) if note else Markup("{}").format(main)


def _table(caption: str, head: Markup, rows: list[Markup], text: str) -> None:
    title = Markup("<caption>{}</caption>").format(caption) if caption else ""
    show(Markup("<table>{}{}<tbody>{}</tbody></table>").format(title, head, Markup().join(rows)), text)


def _row(values: Iterable[Any], flush_right: Sequence[bool], tag: str = "td") -> Markup:
    forms = {
        True: Markup('<{0} class="number" style="text-align:right">{1}</{0}>'),
        False: Markup('<{0} style="text-align:left">{1}</{0}>'),
    }
    cells = (forms[right].format(tag, value) for value, right in zip(values, flush_right, strict=True))
    return Markup("<tr>{}</tr>").format(Markup().join(cells))


def _number(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, Integral) and not isinstance(value, bool):
        return f"{value:,}"
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"{value:,.0f}" if abs(float(value)) >= 1000 else f"{value:#.4g}" if value else "0"
    return str(value)


def _record(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_record(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_record, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_record, value))})"
    if isinstance(value, int) and value > 10**9:  # the countdown of TF-IDF
        return f"…{value % 1000}"
    return f"{value:.3g}" if isinstance(value, float) else str(value) or '""'
