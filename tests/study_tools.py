"""What the tests of notebooks and studies share."""

import textwrap
from html.parser import HTMLParser

import nbformat

ODD_NAMES = ["<script>alert(1)</script>", "$a_$ b", "红楼梦"]


def write_notebook(path, parameters, *cells):
    sources = [textwrap.dedent(source).strip() for source in (parameters, *cells)]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    notebook.cells[0].metadata["tags"] = ["parameters"]
    nbformat.write(notebook, path)
    return path


def write_study(folder, text):
    path = folder / "study.yml"
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return path


def visible_text(html):
    """What a reader sees of a page, with its folded code."""
    parts = []

    class Reader(HTMLParser):
        def handle_data(self, data):
            if self.lasttag != "style":
                parts.append(data)

    Reader().feed(html)
    return " ".join(" ".join(parts).split())
