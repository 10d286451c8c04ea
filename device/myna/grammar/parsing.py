"""Runs lark for both grammar syntaxes and words its complaints."""

import re
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from myna.errors import DocumentError

if TYPE_CHECKING:
    import lark

DEEPEST_TREE = 120  # about 40 brackets
MOST_SYMBOLS = 200_000

_SYMBOL = re.compile(r"\w+|[^\w\s,:\"'-]|(?<!\S)\S")
_PILE_OF_MARKS = re.compile(r"[^\w\s!-~]{500}")  # Unicode's normal forms take quadratic time to sort these
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_CLOSERS = {"RPAR": ")", "RSQB": "]", "SEMICOLON": ";", "EQUAL": "="}


@cache
def _parser(syntax: str) -> "lark.Lark":
    import lark

    return lark.Lark(syntax, parser="lalr", lexer="basic")


def _complaint(error: "lark.UnexpectedInput") -> str:
    import lark

    if isinstance(error, lark.UnexpectedCharacters):
        return f"a stray or unclosed '{error.char}'"
    assert isinstance(error, lark.UnexpectedToken)
    wanted = [closer for name, closer in _CLOSERS.items() if name in (error.accepts or error.expected)]
    if error.token.type == "$END":
        return f"a missing '{wanted[0]}'" if wanted else "an unexpected end"
    if error.token in ("|", ";") and {"VBAR", "SEMICOLON"} & set(error.accepts or ()):
        return f"both | and ; in one group (put brackets around one of them) at '{error.token}'"
    if error.token in ("=", "public") and ";" in wanted:
        return f"a missing ';' before this rule's '{error.token}'"
    return f"an unexpected '{error.token}'" + (f" (is a '{wanted[0]}' missing?)" if wanted else "")


def check_length(text: str) -> None:
    """Parsing takes far longer than counting."""
    if len(text) > MOST_SYMBOLS and any(islice(_SYMBOL.finditer(text), MOST_SYMBOLS, None)):
        raise DocumentError(f"the grammar is too large: it has more than {MOST_SYMBOLS:,} words and signs")
    if not text.isascii() and (pile := _PILE_OF_MARKS.search(text)):
        raise DocumentError("hundreds of accents or signs in a row", text.count("\n", 0, pile.start()) + 1)


def narrowed(text: str) -> str:
    """With the full-width letters and signs of Chinese keyboards as ASCII."""
    return text if text.isascii() else text.translate(_FULL_WIDTH)


def parse(syntax: str, text: str) -> Any:
    import lark  # tones, pitch and grammars of plain words start sooner without it

    try:
        tree = _parser(syntax).parse(text)
    except lark.UnexpectedInput as error:
        raise DocumentError(_complaint(error), error.line if error.line > 0 else None) from error
    level: list[Any] = [tree]
    for _ in range(DEEPEST_TREE):
        level = [child for each in level for child in each.children if isinstance(child, lark.Tree)]
    if level:
        raise DocumentError("brackets nested too deeply")
    return tree
