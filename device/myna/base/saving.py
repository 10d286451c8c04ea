"""Where Myna keeps what it learns, and how it writes a file."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "myna"


def make_private_folder(folder: Path) -> None:
    """Unlike mkdir, it also makes missing parents their owner's alone. A folder that exists is left as it is."""
    for each in reversed([folder, *folder.parents]):
        if not each.is_dir():
            each.mkdir(0o700, exist_ok=True)


def remove_partial_files(folder: Path, own_folder: bool = False) -> None:
    """Removes what killed writers left. A living writer holds a lock on its file.

    Unless the folder is Myna's own, only files that bear its name go, for other programs leave such files too.
    """
    for partial in folder.glob(".*.partial*" if own_folder else ".myna-????????.partial*"):
        with suppress(OSError):
            descriptor = os.open(partial, os.O_WRONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                partial.unlink()
            finally:
                os.close(descriptor)


@contextmanager
def replacing(path: Path, new_mode: int = 0o666) -> Iterator[Path]:
    """Gives a path to write to. A crash or a full disk leaves the old file or the new one. Raises OSError.

    A file that exists keeps its permissions. A new one gets `new_mode`, less the umask.
    """
    suffix, path = path.suffix, path.resolve()  # a link stays a link
    remove_partial_files(path.parent)
    while True:
        partial = path.with_name(f".myna-{os.urandom(4).hex()}.partial{suffix}")  # NumPy insists on its suffix
        descriptor = os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if path.exists() else new_mode)
        try:
            with suppress(OSError):  # a file system without locks is never cleared either
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            if not partial.exists():  # another writer cleared it away before it was locked
                continue
            yield partial
            with suppress(FileNotFoundError):
                shutil.copymode(path, partial)
            os.fsync(descriptor)
            partial.replace(path)
            return
        finally:
            partial.unlink(missing_ok=True)
            os.close(descriptor)


def save_text(path: Path, text: str) -> None:
    """A new file or folder is its owner's alone."""
    make_private_folder(path.resolve().parent)
    with replacing(path, 0o600) as partial:
        partial.write_bytes(text.encode())
