"""Reads tables that people keep in spreadsheets: TSV, which has no quoting, and CSV."""

import csv
import io
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from myna.base.documents import read_text
from myna.base.errors import DocumentError, MynaError

Rows = list[tuple[int, dict[str, str]]]

MOST_BYTES = 200_000_000
MOST_ROWS = 1_000_000
MOST_CELLS = 10_000_000
MOST_TITLE_LINES = 50


def _unquoted(cell: str) -> str:
    """TSV has no quoting, but a spreadsheet may put it around a whole cell."""
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _split(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == "\t":
        rows = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        return ([_unquoted(cell.strip()) for cell in row] for row in rows)
    rows = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    return ([cell.strip() for cell in row] for row in rows)


def _find_header(lines: Iterator[str], required: Sequence[str]) -> tuple[int, list[str], str]:
    """Its line, its names and its delimiter, which is a semicolon wherever the comma is decimal."""
    for number, line in enumerate(islice(lines, MOST_TITLE_LINES), 1):
        delimiter = max("\t,;", key=line.count)
        with suppress(csv.Error):
            names = [unicodedata.normalize("NFKC", name).lower() for name in next(_split(iter([line]), delimiter))]
            if all(names.count(column) == 1 for column in required):
                return number, names, delimiter
    wanted = " and ".join(required)
    raise DocumentError(f"the first line must name {wanted} once each, with tabs or commas between columns")


def _rows(text: str, required: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    lines = io.StringIO(text, newline="")
    header_line, names, delimiter = _find_header(lines, required)
    if (count := max(text.count("\n"), text.count("\r"))) > MOST_ROWS or count * len(names) > MOST_CELLS:
        raise DocumentError(f"the table is past the limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells")
    try:
        for line, cells in enumerate(_split(lines, delimiter), header_line + 1):
            if any(cells[len(names) :]):
                raise DocumentError("the row has more columns than the first line names", line)
            if delimiter == "\t" and 0 < len(cells) < len(names) and cells[0].endswith('"'):
                raise DocumentError("a cell seems to go on from the line above; remove its line break", line)
            if any(cells):
                yield line, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
    except csv.Error as error:
        raise DocumentError(f"this is neither TSV nor CSV: {error}") from error


def parse_table(text: str, name: str, required: Sequence[str]) -> Rows:
    """Each row that is not empty, with its number. Column names are in lower case. Errors start with `name`."""
    try:
        return list(_rows(text, required))
    except DocumentError as error:
        raise MynaError(error.located_in(name)) from error


def read_manifest(path: Path, required: Sequence[str]) -> Rows:
    try:
        return parse_table(read_text(path, MOST_BYTES), str(path), required)
    except DocumentError as error:
        raise MynaError(error.located_in(str(path))) from error
