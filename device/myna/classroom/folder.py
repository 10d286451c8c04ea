"""The classroom's folder: where it is, what it holds, and that it is its owner's alone."""

import logging
import stat
from contextlib import suppress
from pathlib import Path

from myna.base.saving import data_folder, remove_partial_files

log = logging.getLogger(__name__)

DATABASE = "progress.sqlite3"
LESSONS = "lessons"
DATABASE_FILES = {DATABASE, f"{DATABASE}-journal"}


def default_folder() -> Path:
    return data_folder() / "classroom"


def _close_to_others(path: Path) -> None:
    try:
        if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
            path.chmod(mode & ~0o077)
    except FileNotFoundError:
        pass
    except OSError as error:
        log.warning("cannot close %s to other accounts: %s", path, error.strerror)


def put_in_order(folder: Path) -> None:
    """Closes the folder and the database to other accounts, and clears away what a kill left. It creates nothing.

    A chosen folder that also holds other things, such as a home, keeps its own permissions.
    """
    with suppress(OSError):
        names = {each.name for each in folder.iterdir()}
        for name in names & DATABASE_FILES:
            _close_to_others(folder / name)
        if folder == default_folder() or (names and names <= {*DATABASE_FILES, LESSONS}):
            _close_to_others(folder)
        remove_partial_files(folder / LESSONS, own_folder=True)
