"""Reads the text files of corpora and lexicons, and takes out the tags that stand for no word."""

import re
from pathlib import Path

from myna.base.documents import read_text
from myna.base.errors import errors_located_in

MOST_BYTES = 1_000_000_000

# Brackets that touch a Latin letter hold the unspoken part of a word, as in th[e]-.
_TAG = re.compile(
    r"(?<![a-z])(\[[^\[\]]{0,40}\]|<[^<>]{0,40}>|\{[^{}]{0,40}\}|\+\+\w+\+\+|!sil(ence)?(?![a-z])|\(?%hesitation\)?)",
    re.IGNORECASE,
)


def without_tags(text: str) -> str:
    """Such as `[noise]`, `<unk>`, `{breath}`, `++UM++` and `!SIL`."""
    return _TAG.sub(" ", text)


def read_lines(path: Path) -> list[str]:
    with errors_located_in(path):
        return read_text(path, MOST_BYTES).splitlines()
