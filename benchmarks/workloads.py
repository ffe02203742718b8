"""The inputs: the catalog's generators at a scale and seed, and awkward variants of them."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from mrlab.catalog.graphs import social, web
from mrlab.catalog.texts import books, documents

CYRILLIC = "абвгдежзиклмнопрстуфхцчшщыэюя"


@dataclass(frozen=True)
class Workload:
    """A kind from `KINDS`, at a scale. One that is `fixed` ignores the command's `--scale`."""

    kind: str
    scale: float
    fixed: bool = False

    def label(self, factor: float) -> str:
        return f"{self.kind} {self._scale(factor):g}"

    def path(self, folder: Path, factor: float = 1, seed: int = 0) -> Path:
        """The input, made in `folder` unless it is there already."""
        scale = self._scale(factor)
        path = folder / f"{self.kind}-{scale:g}-seed{seed}{'' if self.kind in FOLDERS else '.txt'}"
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder, prefix=".making-") as staging:
                made = Path(staging, path.name)
                KINDS[self.kind](made, scale, seed)
                made.rename(path)
        return path

    def _scale(self, factor: float) -> float:
        return self.scale if self.fixed else max(self.scale * factor, SMALLEST.get(self.kind.split("-")[0], 0))


@dataclass(frozen=True)
class OwnFiles:
    """A file or folder that the user brings."""

    location: Path

    def label(self, factor: float) -> str:
        return self.location.name

    def path(self, folder: Path, factor: float = 1, seed: int = 0) -> Path:
        return self.location.resolve()


def short_books(out: Path, scale: float, seed: int) -> None:
    """Books of about 30 words: scale 200 gives 100,000 files."""
    books(out, scale, seed, length=30)


def cyrillic_books(out: Path, scale: float, seed: int) -> None:
    books(out, scale, seed, alphabet=CYRILLIC)


def cyrillic_documents(out: Path, scale: float, seed: int) -> None:
    documents(out, scale, seed, alphabet=CYRILLIC)


def gutenberg_books(out: Path, scale: float, seed: int) -> None:
    """Books between Project Gutenberg's markers."""
    books(out, scale, seed)
    header = b"The Project Gutenberg eBook\n\n*** START OF THE PROJECT GUTENBERG EBOOK SAMPLE ***\n"
    footer = b"\n*** END OF THE PROJECT GUTENBERG EBOOK SAMPLE ***\n" + b"These lines stand for the licence.\n" * 500
    for book in out.iterdir():
        book.write_bytes(header + book.read_bytes() + footer)


def joined_books(out: Path, scale: float, seed: int) -> None:
    """All the books in one file."""
    books(parts := out.with_name("parts"), scale, seed)
    with out.open("wb") as file:
        for book in sorted(parts.iterdir()):
            file.write(book.read_bytes())
    shutil.rmtree(parts)


def weighted_web(out: Path, scale: float, seed: int) -> None:
    edges = _table(web, out, scale, seed)
    _write(edges.with_columns(weight=np.random.default_rng(seed).uniform(0.1, 10, len(edges)).round(2)), out)


def repeated_web(out: Path, scale: float, seed: int) -> None:
    """A tenth of the links are listed twice."""
    edges = _table(web, out, scale, seed)
    _write(edges.vstack(edges.gather_every(10)), out)


def hub_web(out: Path, scale: float, seed: int) -> None:
    """One more page, which links to all that have links, and they to it."""
    edges = _table(web, out, scale, seed)
    hub = pl.lit(str(edges.cast(pl.Int64).max_horizontal().sort()[-1] + 1))
    pages = edges.select(pl.col("id").unique(maintain_order=True))
    _write(pl.concat([edges, pages.with_columns(links=hub), pages.select(hub.alias("id"), links="id")]), out)


def scattered_web(out: Path, scale: float, seed: int) -> None:
    """Neither the ids nor the order of the lines say which pages are close."""
    edges, rng = _table(web, out, scale, seed).cast(pl.Int64).to_numpy(), np.random.default_rng(seed)
    _write(pl.DataFrame(rng.permutation(edges.max() + 1)[edges[rng.permutation(len(edges))]], orient="row"), out)


def hub_social(out: Path, scale: float, seed: int) -> None:
    """One more user, a friend of every fifth."""
    lists = _table(social, out, scale, seed)
    hub = str(lists["id"].cast(pl.Int64).sort()[-1] + 1)
    befriended = pl.int_range(pl.len()) % 5 == 0
    own_line = lists.filter(befriended).select(id=pl.lit(hub), links=pl.col("id").str.join(","))
    links = pl.when(befriended).then(pl.col("links") + f",{hub}").otherwise("links")
    _write(lists.with_columns(links=links).vstack(own_line), out)


def named(generator: Callable[[Path, float, int], None]) -> Callable[[Path, float, int], None]:
    """The same graph with ids such as `node_17`."""

    def make(out: Path, scale: float, seed: int) -> None:
        table = _table(generator, out, scale, seed)
        _write(table.select(("node_" + pl.all()).name.keep()).select(pl.all().str.replace_all(",", ",node_")), out)

    return make


def _table(generator: Callable[[Path, float, int], None], out: Path, scale: float, seed: int) -> pl.DataFrame:
    generator(out, scale, seed)
    return pl.read_csv(out.read_bytes(), separator="\t", has_header=False, schema={"id": pl.String, "links": pl.String})


def _write(table: pl.DataFrame, out: Path) -> None:
    table.write_csv(out, separator="\t", include_header=False, quote_style="never")


KINDS: dict[str, Callable[[Path, float, int], None]] = {
    "books": books,
    "books-short": short_books,
    "books-cyrillic": cyrillic_books,
    "books-gutenberg": gutenberg_books,
    "books-joined": joined_books,
    "documents": documents,
    "documents-cyrillic": cyrillic_documents,
    "web": web,
    "web-weighted": weighted_web,
    "web-repeated": repeated_web,
    "web-hub": hub_web,
    "web-scattered": scattered_web,
    "web-named": named(web),
    "social": social,
    "social-hub": hub_social,
    "social-named": named(social),
}
FOLDERS = {"books", "books-short", "books-cyrillic", "books-gutenberg"}
# However small `--scale` is, an input keeps enough to have an answer worth comparing.
SMALLEST = {"books": 0.01, "documents": 0.01, "web": 0.0005, "social": 0.0006}
