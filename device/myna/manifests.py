"""Reads tab-separated lists of recordings."""

import csv
from collections.abc import Sequence
from pathlib import Path

from myna.errors import MynaError


def _unquoted(cell: str) -> str:
    """Manifests have no quoting, but a spreadsheet may put it around a whole cell."""
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def read_manifest(path: Path, required: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row that is not empty, with its line number. Column names are in lower case."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            table = [list(map(_unquoted, row)) for row in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]
    except OSError as error:
        raise MynaError(f"{path}: {error.strerror}") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise MynaError(f"{path}: this is not UTF-8 text; save it as UTF-8, with tabs between columns") from error
    (_, header), *rows = [(line, cells) for line, cells in enumerate(table, 1) if any(cells)] or [(1, [])]
    names = [name.lower() for name in header]
    if any(names.count(name) != 1 for name in required):
        raise MynaError(
            f"{path}: the first line must name {' and '.join(required)} once each, with tabs between columns"
        )
    for line, cells in rows:
        if any(cells[len(names) :]):
            raise MynaError(f"{path}:{line}: the row has more columns than the first line names")
    return [(line, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))) for line, cells in rows]
