"""An executed notebook as one HTML file that loads nothing and runs no script."""

import re
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from pathlib import Path

from latex2mathml.converter import convert
from nbconvert.filters.ansi import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

# The browser holds users' own notebooks to the same promise as ours.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
CODE = HtmlFormatter(style="friendly", cssclass="code", nobackground=True)

PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}
</style>
</head>
<body>
{header}
<main>
{cells}
</main>
</body>
</html>
"""


class Renderer(IPythonRenderer):
    """Jupyter's Markdown, with formulas as MathML, which browsers draw without any script."""

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline")

    def block_math(self, body: str) -> str:
        return _mathml(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return _mathml(rf"\begin{{{name}}}{body}\end{{{name}}}", "block")


def _mathml(tex: str, display: str) -> str:
    try:
        return convert(tex, display=display)
    except Exception:  # the converter's errors share no base class, and a typo must not cost the whole page
        return f"<code>{escape(tex)}</code>"


def page(notebook: NotebookNode, title: str, folder: Path, header: str = "") -> str:
    """The page of a notebook whose own images lie in `folder`. `header` is HTML."""
    style = files("mrlab.study").joinpath("page.css").read_text(encoding="utf-8") + CODE.get_style_defs(".code")
    cells = "\n".join(part for cell in notebook.cells for part in _cell(cell, folder))
    return PAGE.format(policy=POLICY, title=escape(title), style=style, header=header, cells=cells)


def _markdown(text: str, folder: Path, attachments: dict | None = None) -> str:
    renderer = Renderer(False, embed_images=True, exclude_anchor_links=True, path=str(folder), attachments=attachments)
    return MarkdownWithMath(renderer=renderer).render(text)


def _cell(cell: NotebookNode, folder: Path) -> Iterator[str]:
    if cell.cell_type == "markdown":
        yield _markdown(cell.source, folder, cell.get("attachments"))
    elif cell.cell_type == "code" and cell.source.strip():
        failed = any(output.output_type == "error" for output in cell.outputs)
        code = highlight(cell.source, PythonLexer(), CODE)
        label = _fold_label(cell)
        attributes = ' class="plain"' * (label == "code") + " open" * failed
        is_lesson = "show-code" in cell.metadata.get("tags", ())
        yield code if is_lesson else f"<details{attributes}><summary>{label}</summary>{code}</details>"
        yield from (f'<div class="output">{_output(output, folder)}</div>' for output in cell.outputs)


def _fold_label(cell: NotebookNode) -> str:
    labels = {"parameters": "parameters and their defaults", "injected-parameters": "values given to this run"}
    return next((labels[tag] for tag in cell.metadata.get("tags", ()) if tag in labels), "code")


def _output(output: NotebookNode, folder: Path) -> str:
    if output.output_type == "stream":
        return _preformatted(output.text)
    if output.output_type == "error":
        return _preformatted("\n".join(output.traceback), "error")
    data = output.data
    if "text/html" in data:
        return data["text/html"]
    if "image/svg+xml" in data:
        return f"<figure>{data['image/svg+xml'][data['image/svg+xml'].find('<svg') :]}</figure>"
    for kind in ("image/png", "image/jpeg", "image/gif"):
        if kind in data:
            description = escape(data.get("text/plain", ""))
            return f'<figure><img alt="{description}" src="data:{kind};base64,{data[kind]}"></figure>'
    for kind in ("text/markdown", "text/latex"):
        if kind in data:
            return _markdown(data[kind], folder)
    return _preformatted(data.get("text/plain", ""))


def _preformatted(text: str, kind: str = "text") -> str:
    # A progress bar redraws its line after each carriage return; a terminal shows only the last state.
    shown = re.sub(r"(?m)^.*\r(?!$)", "", strip_ansi(text))
    return f'<pre class="{kind}">{escape(shown)}</pre>' if shown.strip() else ""
