"""Refuses a model's file before it is loaded, if loading it could exhaust the memory or the stack."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

from myna.base.documents import parse_yaml, read_text
from myna.base.errors import DocumentError

MOST_BYTES = 100_000_000  # of one file, unpacked


def _unpacked_bytes(path: Path) -> int:
    if path.suffix != ".npz":
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def check_limits(paths: Iterable[Path]) -> None:
    """Raises ValueError. A missing file is left for whatever needs it to report."""
    for path in filter(Path.exists, paths):
        try:
            if not path.is_file():
                raise DocumentError("this is not a plain file")
            if path.suffix == ".yaml":
                parse_yaml(read_text(path))  # PyYAML's own loader has no limit on nesting or aliases
            elif _unpacked_bytes(path) > MOST_BYTES:
                raise DocumentError(f"it is larger than the limit of {MOST_BYTES // 1_000_000} MB")
        except DocumentError as error:
            raise ValueError(error.located_in(path.name)) from error
