"""Turns a spreadsheet workbook into CSV, so that the readers of text tables serve it too."""

import zipfile
from contextlib import suppress
from pathlib import Path

import polars as pl

from mrlab.errors import at, unknown
from mrlab.formats.lines import CHUNK
from mrlab.formats.storage import InputFile
from mrlab.formats.streams import check_expansion, open_stored, read_chunks
from mrlab.scratch import writing

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def save_as_csv(file: InputFile, sheet: str | None, path: Path) -> None:
    import fastexcel

    with open_stored(file) as stream, suppress(zipfile.BadZipFile), zipfile.ZipFile(stream) as archive:
        check_expansion(file.name, file.size, sum(member.file_size for member in archive.infolist()))
    try:
        book = fastexcel.read_excel(b"".join(read_chunks(file, CHUNK)))
        if sheet is not None and sheet not in book.sheet_names:
            raise at(file.name, None, str(unknown("sheet", sheet, book.sheet_names)))
        names = book.sheet_names if sheet is None else [sheet]
        sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
        filled = [one for one in sheets if one.height and (sheet or one.visible == "visible")]
        frame = filled[0].to_polars() if filled else pl.DataFrame()
    except fastexcel.FastExcelError as error:
        cause = str(error).partition("\n")[0]
        raise at(file.name, None, f"cannot be read as a workbook ({cause}); save it again, or as CSV") from error
    if len(filled) > 1:
        raise at(file.name, None, f"it has the sheets {', '.join(repr(s.name) for s in filled)}; choose with --sheet")
    with writing(path.parent):
        frame.write_csv(path, include_header=False, include_bom=True)
