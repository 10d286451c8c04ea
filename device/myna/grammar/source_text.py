"""Reads the files that a grammar names, and checks every text before it is parsed."""

import re
from itertools import islice
from pathlib import Path

from myna.base.documents import MOST_BYTES, read_text
from myna.base.errors import DocumentError

MOST_SYMBOLS = 200_000

_SYMBOL = re.compile(r"\w+|[^\w\s,:\"'-]|(?<!\S)\S")
_PILE_OF_MARKS = re.compile(r"[^\w\s!-~]{500}")  # Unicode's normal forms take quadratic time to sort these
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}


def check_length(text: str) -> None:
    """Parsing takes far longer than counting."""
    if len(text) > MOST_SYMBOLS and any(islice(_SYMBOL.finditer(text), MOST_SYMBOLS, None)):
        raise DocumentError(f"the grammar is too large: it has more than {MOST_SYMBOLS:,} words and signs")
    if not text.isascii() and (pile := _PILE_OF_MARKS.search(text)):
        raise DocumentError("hundreds of accents or signs in a row", text.count("\n", 0, pile.start()) + 1)


def narrowed(text: str) -> str:
    """With the full-width letters and signs of Chinese keyboards as ASCII."""
    return text if text.isascii() else text.translate(_FULL_WIDTH)


class Neighbours:
    """The files that one grammar names, by their paths from its folder. Together they may be as large as a grammar."""

    def __init__(self, grammar: Path) -> None:
        self._folder, self._characters_left = grammar.parent, MOST_BYTES

    def has(self, name: str) -> bool:
        try:
            return (self._folder / name).is_file()
        except OSError:
            return False

    def read(self, name: str, suffixes: tuple[str, ...], line: int) -> str:
        if not name.lower().endswith(suffixes):
            raise DocumentError(f"'{name}' must be a {' or '.join(suffixes)} file", line)
        if not self.has(name):
            raise DocumentError(f"there is no file {self._folder / name}", line)
        try:
            check_length(text := read_text(self._folder / name))
        except DocumentError as error:
            raise DocumentError(error.located_in(name), line) from error
        self._characters_left -= len(text)
        if self._characters_left < 0:
            raise DocumentError(f"the files that the grammar names are over {MOST_BYTES // 1_000_000} MB in all", line)
        return text
