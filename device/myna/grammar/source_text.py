"""What both grammar syntaxes do to their text before they parse it."""

import re
from itertools import islice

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
