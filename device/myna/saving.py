"""Where Myna keeps what it learns, and how it writes a file."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path


def data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "myna"


def save_text(path: Path, text: str) -> None:
    """A crash or a full disk leaves the old file or the new one. Raises OSError."""
    path = path.resolve()  # a link stays a link
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, partial = tempfile.mkstemp(".partial", ".", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(descriptor)
        with suppress(FileNotFoundError):
            shutil.copymode(path, partial)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
