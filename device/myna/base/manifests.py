"""Reads tables that people keep in spreadsheets: TSV, which has no quoting, and CSV."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path

from myna.base.documents import read_text
from myna.base.errors import DocumentError, errors_located_in

type Row = tuple[int, dict[str, str]]
type Rows = list[Row]

MOST_BYTES = 200_000_000
MOST_ROWS = 1_000_000
MOST_CELLS = 10_000_000
MOST_TITLE_LINES = 50
LONGEST_NAME = 60
ALIKE = 0.75  # the share of letters that a misspelt name has in common with the right one


def _unquoted(cell: str) -> str:
    """TSV has no quoting, but a spreadsheet may put it around a whole cell."""
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _split(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == "\t":
        rows = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        return ([_unquoted(cell.strip()) for cell in row] for row in rows)
    rows = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    return ([cell.strip() for cell in row] for row in rows)


def column_key(written: str) -> str:
    """The same for every way of typing one name, such as `Pīnyīn`, `Pin yin` and `拼音`."""
    if not written.isascii():
        from anyascii import anyascii

        written = anyascii(written)
    return re.sub("[^a-z0-9]", "", written.lower())


def _names(cells: list[str], known: Sequence[str]) -> list[str]:
    names = [unicodedata.normalize("NFKC", cell).lower() for cell in cells]
    missing = {column_key(column): column for column in known if column not in names}
    return [name if name in known or not missing else missing.get(column_key(name), name) for name in names]


def _check_optional(column: str, names: list[str], known: Sequence[str], line: int) -> None:
    """A column that was passed over for its spelling would change the result unnoticed."""
    if names.count(column) > 1:
        raise DocumentError(f"two columns are named {column}", line)
    for name in names if column not in names else ():
        key, wanted = column_key(name), column_key(column)
        if name not in known and (wanted in key or SequenceMatcher(None, key[:LONGEST_NAME], wanted).ratio() > ALIKE):
            raise DocumentError(f"the column '{name}' is unknown; did you mean '{column}'?", line)


def _find_header(lines: Iterator[str], required: Sequence[str], optional: Sequence[str]) -> tuple[int, list[str], str]:
    """Its line, its names and its delimiter, which is a semicolon wherever the comma is decimal."""
    known = [*required, *optional]
    for number, line in enumerate(islice(lines, MOST_TITLE_LINES), 1):
        delimiter = max("\t,;", key=line.count)
        with suppress(csv.Error):
            names = _names(next(_split(iter([line]), delimiter)), known)
            if all(names.count(column) == 1 for column in required):
                for column in optional:
                    _check_optional(column, names, known, number)
                return number, names, delimiter
    wanted = " and ".join(required)
    raise DocumentError(f"the first line must name {wanted} once each, with tabs or commas between columns")


def _rows(lines: Iterator[str], header_line: int, names: list[str], delimiter: str) -> Iterator[Row]:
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


def parse_table(text: str, name: str, required: Sequence[str], optional: Sequence[str] = ()) -> Rows:
    """Each row that is not empty, with its number. Errors start with `name`.

    A required or optional column has that name however it was typed. The others' names are in lower case.
    """
    with errors_located_in(name):
        lines = io.StringIO(text, newline="")
        header_line, names, delimiter = _find_header(lines, required, optional)
        if (count := max(text.count("\n"), text.count("\r"))) > MOST_ROWS or count * len(names) > MOST_CELLS:
            raise DocumentError(f"the table is past the limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells")
        return list(_rows(lines, header_line, names, delimiter))


def read_manifest(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Rows:
    with errors_located_in(path):
        return parse_table(read_text(path, MOST_BYTES), str(path), required, optional)


def stream_manifest(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Row]:
    """For the tables of corpora, which may be of any length. One too large to hold in memory must be UTF-8."""
    with errors_located_in(path):
        is_large = path.is_file() and path.stat().st_size > MOST_BYTES
        try:
            with (
                path.open(encoding="utf-8-sig", newline="")
                if is_large
                else io.StringIO(read_text(path, MOST_BYTES), newline="")
            ) as lines:
                yield from _rows(lines, *_find_header(lines, required, optional))
        except UnicodeDecodeError as error:
            raise DocumentError(f"save a table of over {MOST_BYTES // 1_000_000} MB as UTF-8") from error
