"""Reads tables that people keep in spreadsheets: TSV, which has no quoting, and CSV."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from myna.errors import MynaError

Rows = list[tuple[int, dict[str, str]]]


def _unquoted(cell: str) -> str:
    """TSV has no quoting, but a spreadsheet may put it around a whole cell."""
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _split(text: str) -> list[list[str]]:
    """The first line shows the delimiter: spreadsheets save CSV with semicolons wherever the comma is decimal."""
    delimiter = max("\t,;", key=text.lstrip("\r\n ").partition("\n")[0].count)
    lines = io.StringIO(text, newline="")
    if delimiter == "\t":
        rows = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [[_unquoted(cell.strip()) for cell in row] for row in rows]
    return [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter, strict=True)]


def parse_table(text: str, name: str, required: Sequence[str]) -> Rows:
    """Each row that is not empty, with its number. Column names are in lower case. Errors start with `name`."""
    try:
        table = _split(text)
    except csv.Error as error:
        raise MynaError(f"{name}: this is neither TSV nor CSV: {error}") from error
    (_, header), *rows = [(line, cells) for line, cells in enumerate(table, 1) if any(cells)] or [(1, [])]
    names = [column.lower() for column in header]
    if any(names.count(column) != 1 for column in required):
        raise MynaError(
            f"{name}: the first line must name {' and '.join(required)} once each, with tabs or commas between columns"
        )
    for line, cells in rows:
        if any(cells[len(names) :]):
            raise MynaError(f"{name}:{line}: the row has more columns than the first line names")
    return [(line, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))) for line, cells in rows]


def read_manifest(path: Path, required: Sequence[str]) -> Rows:
    try:
        return parse_table(path.read_bytes().decode("utf-8-sig"), str(path), required)
    except OSError as error:
        raise MynaError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise MynaError(f"{path}: this is not UTF-8 text; save it as UTF-8") from error
