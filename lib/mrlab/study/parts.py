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
RECORD = Markup('<code style="display:inline-block;margin:0 .4em .3em 0;border:1px solid #8885">{}</code>')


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
    # Rows do not pass through pandas, which would turn a link back into plain text.
    lines = data.to_dict("records") if isinstance(data, pd.DataFrame) else data
    if not lines:
        return
    names = list(lines[0])
    flush = [name in right or isinstance(lines[0][name], Real) for name in names]
    rows = [[line[name] if name in IDS else _number(line[name]) for name in names] for line in lines]
    text = "\n".join("\t".join(escape(value).striptags() for value in row) for row in [names, *rows])
    _table(caption, Markup("<thead>{}</thead>").format(_row(names, flush, "th")), [_row(r, flush) for r in rows], text)


def facts(pairs: Mapping[str, Any], caption: str = "") -> None:
    """A table of names and their values."""
    form = Markup('<tr><th scope="row" style="text-align:left">{}</th><td style="text-align:left">{}</td></tr>')
    rows = [form.format(name, value) for name, value in pairs.items()]
    _table(caption, Markup(), rows, "\n".join(f"{name}: {value}" for name, value in pairs.items()))


def records(steps: Iterable[Step], limit: int = 14) -> None:
    """What each mapper, combiner and reducer of a textbook job emitted."""

    def chips(pairs: Sequence[tuple]) -> Markup:
        shown = Markup().join(
            RECORD.format(f"{_record(tuple(key) if isinstance(key, list) else key)} → {_record(value)}")
            for key, value in pairs[:limit]
        )
        return shown + (f"and {len(pairs) - limit} more" if len(pairs) > limit else "")

    def name(step: Step) -> Markup:
        phase, _, method = step.name.partition(": ")
        return Markup("<b>{}</b><br>{}<br><small>{}</small>").format(phase, method, count(len(step.records), "record"))

    table([{"step": name(step), "what it emits: key → value": chips(step.records)} for step in steps])


def link(target: str, text: str) -> Markup:
    return Markup('<a href="{}">{}</a>').format(target, text)


def with_note(main: str, note: str) -> str:
    """A table cell with a second, smaller line."""
    return Markup("{}<br><small>{}</small>").format(main, note) if note else Markup("{}").format(main)


def _table(caption: str, head: Markup, rows: list[Markup], text: str) -> None:
    title = Markup('<p class="caption">{}</p>').format(caption) if caption else ""
    show(
        Markup('{}<div class="scrolls"><table>{}<tbody>{}</tbody></table></div>').format(
            title, head, Markup().join(rows)
        ),
        text,
    )


def _row(values: Iterable[Any], flush_right: Sequence[bool], tag: str = "td") -> Markup:
    forms = {
        True: Markup('<{0} class="number" style="text-align:right">{1}</{0}>'),
        False: Markup('<{0} style="text-align:left">{1}</{0}>'),
    }
    cells = (forms[right].format(tag, value) for value, right in zip(values, flush_right, strict=True))
    return Markup("<tr>{}</tr>").format(Markup().join(cells))


def _number(value: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, Real):
        return value
    if pd.isna(value):
        return ""
    return f"{value:,}" if isinstance(value, Integral) else _decimal(float(value))


def _decimal(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 or not value else f"{value:#.4g}"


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
