"""Puts an edit of a grammar to use, and saves it without losing what somebody else has saved."""

import hashlib
from dataclasses import replace

from myna.base.documents import read_text
from myna.base.errors import DocumentError
from myna.base.saving import save_text
from myna.live.config import Config
from myna.live.tasks import Query
from myna.service.errors import RefusedError


def version_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def file_text(query: Query) -> str:
    """What the file holds now. One that has gone, or cannot be read, counts as empty."""
    try:
        return read_text(query.path)
    except DocumentError:
        return ""


def edited(old: Query, text: str, config: Config, save: bool, version: str | None) -> Query:
    """`version` is that of the file from which the edit started; by default, the one that the daemon last read."""
    query = Query.keeping(old.slots, old.name, old.path, text, old.model if config.model else None, config)
    if text == (on_disk := file_text(old)):
        return query
    if not save:
        return replace(query, file_text=old.file_text)
    if version_of(on_disk) != (version or version_of(old.file_text)):
        raise RefusedError(f"{old.path.name} has been changed since this edit began, so it was not overwritten", 412)
    try:
        save_text(old.path, text)
    except OSError as error:
        raise RefusedError(f"cannot save {old.path}: {error.strerror}") from error
    return query
