"""Where Myna keeps what it learns, and how it writes a file."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "myna"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write to. A crash or a full disk leaves the old file or the new one. Raises OSError."""
    path = path.resolve()  # a link stays a link
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield partial
        with partial.open("rb") as file:
            os.fsync(file)
        with suppress(FileNotFoundError):
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def save_text(path: Path, text: str) -> None:
    """A new file or folder is its owner's alone."""
    path.resolve().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path) as partial:
        partial.touch(0o600)
        partial.write_bytes(text.encode())
