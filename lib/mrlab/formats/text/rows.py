"""Reads the rows of CSV and JSON Lines files, once their layout is known."""

import csv
import io
import json
from collections.abc import Iterator
from typing import Any

from mrlab.errors import at
from mrlab.formats import cells
from mrlab.formats.lines import Lines
from mrlab.formats.text.headers import TEXT_NAMES
from mrlab.formats.text.layout import TextLayout
from mrlab.options import TextOptions

Row = tuple[int, str, bytes]  # its line within the piece, its name and its text


def csv_rows(lines: Lines, layout: TextLayout, options: TextOptions) -> Iterator[Row]:
    """Joined files repeat their header."""
    name, header, width = lines.piece.file.name, list(layout.columns), len(layout.columns)
    chunk, names = b"", sorted(header) if layout.skip and width > 1 else []
    doubts_quotes = layout.separator == "\t" and width > 1 and options.quotes is None

    def each_line() -> Iterator[str]:
        nonlocal chunk
        for chunk in lines:
            yield from io.StringIO(chunk.decode(), "\n")

    reader = cells.read_cells(each_line(), layout.separator, layout.quotes)
    start = 0
    try:
        for number, row in enumerate(reader):
            is_header = row and row[0].strip() in names and sorted(map(str.strip, row)) == names
            if is_header and list(map(str.strip, row)) != header:
                raise at(name, start + 1, cells.OTHER_ORDER)
            if doubts_quotes and reader.line_num > start + 1 and _may_be_rows(row, width):
                problem = "a quoted cell spans lines that may each be a row"
                raise at(name, start + 1, f"{problem}; give --quotes no if they are, or else --quotes yes")
            if number >= layout.skip and any(map(str.strip, row)) and not is_header:
                if any(map(str.strip, row[width:])):
                    remedy = f"quote text that holds a {layout.separator!r}"
                    remedy += ", or name the column of row numbers" * (number == layout.skip and row[0] in ("0", "1"))
                    raise at(name, start + 1, f"{len(row)} cells for {width} columns; {remedy}")
                row += [""] * (width - len(row))
                yield start, row[layout.id_column].strip(), "\n".join(row[i] for i in layout.text_columns).encode()
            start = reader.line_num
    except csv.Error as error:
        raise at(name, start + 1, cells.bad_quotes(error, chunk)) from None


def _may_be_rows(row: list[str], width: int) -> bool:
    """As where one text starts with a quote and a later one ends with one, in a file that knows no quoting."""
    return all(line.count("\t") == width - 1 for line in "\t".join(row).split("\n"))


def _other_text(record: dict[str, Any]) -> str | None:
    """A key such as `full_text`."""
    keys = (key for key, value in record.items() if value and isinstance(value, str))
    return next((key for key in keys if cells.plain(key) in TEXT_NAMES or key.lower().endswith("text")), None)


def json_rows(lines: Lines, layout: TextLayout, options: TextOptions) -> Iterator[Row]:
    keys = [layout.columns[number] for number in layout.text_columns]
    keys.append(layout.columns[layout.id_column] if layout.has_ids else keys[0])
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)
    for chunk in lines:
        for number, line in enumerate(chunk.decode().split("\n")):
            if not line.strip():
                continue
            try:
                record = decoder.decode(line)
                *texts, name = values = ["" if record.get(key) is None else record[key] for key in keys]
            except (ValueError, AttributeError, RecursionError):
                raise lines.error(number, "not a JSON object; JSON Lines has one on each line") from None
            if wrong := [key for key, value in zip(keys, values, strict=True) if not isinstance(value, str)]:
                raise lines.error(number, f"{wrong[0]!r} holds neither text nor a number; choose another column")
            if keys[0] not in record and not options.text_column and (other := _other_text(record)):
                raise lines.error(
                    number, f"it has no {keys[0]!r}, but has {other!r}; give --text-column, once for each"
                )
            # JSON may hold half of a surrogate pair, which is no character.
            yield (
                lines.before + number,
                name.encode(errors="replace").decode(),
                "\n".join(texts).encode(errors="replace"),
            )
