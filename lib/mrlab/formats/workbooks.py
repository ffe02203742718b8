"""Turns a spreadsheet workbook into CSV, so that the readers of text tables serve it too."""

import fnmatch
import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

import polars as pl

from mrlab.errors import at, unknown
from mrlab.formats.graph.columns import is_weighted
from mrlab.formats.lines import CHUNK
from mrlab.formats.storage import InputFile
from mrlab.formats.streams import check_expansion, open_stored, read_chunks
from mrlab.options import GraphOptions, JobOptions
from mrlab.scratch import writing

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
MOST_CELLS = 200_000_000  # from A1 to the last filled row and column: the reader makes room for all of them


def _place(reference: str) -> tuple[int, int]:
    """The row and column of the last cell, as (7, 28) for `A1:AB7`."""
    letters, digits = re.findall("([A-Z]{1,3})([0-9]{1,9})", f"A1:{reference}")[-1]
    return int(digits), sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(letters[::-1]))


def _is_too_large(sheet: IO[bytes]) -> bool:
    """Its cells are looked at only if it declares too many, as that counts formatted empty ones too."""
    rows, columns, is_suspect = 0, 0, False
    for _, element in ElementTree.iterparse(sheet):
        tag = element.tag.rpartition("}")[2]
        if tag == "dimension":
            row, column = _place(element.get("ref", ""))
            is_suspect = row * column > MOST_CELLS
        elif tag == "c" and len(element):
            row, column = _place(element.get("r", ""))
            rows, columns = max(rows, row), max(columns, column)
        elif tag == "row":
            if not is_suspect or rows * columns > MOST_CELLS:
                break
            element.clear()
    return rows * columns > MOST_CELLS


def _members(archive: zipfile.ZipFile, sheet: str | None) -> list[str]:
    """Those that hold the sheets that will be loaded."""
    members = fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml")
    if sheet is None or not members:
        return members
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    ids = [value for one in sheets if one.get("name") == sheet for key, value in one.items() if key.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Target", "").rpartition("/")[2] for link in links if link.get("Id") in ids}
    return [member for member in members if member.rpartition("/")[2] in targets]


def _check_size(file: InputFile, sheet: str | None) -> None:
    """Damage is left for the reader to report."""
    damage = zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, OSError, ElementTree.ParseError
    with open_stored(file) as stream, suppress(*damage), zipfile.ZipFile(stream) as archive:
        check_expansion(file.name, file.size, sum(member.file_size for member in archive.infolist()))
        for member in _members(archive, sheet):
            with archive.open(member) as content:
                if _is_too_large(content):
                    problem = f"a sheet spans over {MOST_CELLS:,} cells"
                    raise at(file.name, None, f"{problem}; delete stray cells far from the table, or save it as CSV")


def _load(book: Any, name: str, dtype: str) -> Any:
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)


def _unrounded(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """As text, the reader gives a number only nine decimals."""
    is_rounded = (texts.cast(pl.Float64, strict=False) != numbers).fill_null(False) & numbers.is_finite()
    return texts.zip_with(~is_rounded, numbers.cast(pl.String))


def save_as_csv(file: InputFile, options: JobOptions, path: Path) -> None:
    import fastexcel

    _check_size(file, sheet := options.sheet)
    try:
        book = fastexcel.read_excel(b"".join(read_chunks(file, CHUNK)))
        if sheet is not None and sheet not in book.sheet_names:
            raise at(file.name, None, str(unknown("sheet", sheet, book.sheet_names)))
        names = book.sheet_names if sheet is None else [sheet]
        sheets = [_load(book, name, "string") for name in names]
        filled = [one for one in sheets if one.height and (sheet or one.visible == "visible")]
        frame = filled[0].to_polars() if filled else pl.DataFrame()
        if filled and isinstance(options, GraphOptions) and is_weighted(options):
            frame = pl.DataFrame(list(map(_unrounded, frame, _load(book, filled[0].name, "float").to_polars())))
    except fastexcel.FastExcelError as error:
        cause = str(error).partition("\n")[0]
        raise at(file.name, None, f"cannot be read as a workbook ({cause}); save it again, or as CSV") from error
    if len(filled) > 1:
        raise at(file.name, None, f"it has the sheets {', '.join(repr(s.name) for s in filled)}; choose with --sheet")
    if not getattr(options, "strip_gutenberg", False):  # a row on each line, so that messages give its number
        frame = frame.with_columns(pl.col(pl.String).str.replace_all(r"[\r\n]+", " "))
    with writing(path.parent):
        frame.write_csv(path, include_header=False, include_bom=True)
