"""Text to words and back, the same way for grammars, transcripts and typed queries.

In scripts that put no spaces between words, each syllable counts as a word.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable

_APOSTROPHES = str.maketrans(dict.fromkeys("\u2018\u2019\u02bc`\u00b4", "'"))
SPOKEN_SYMBOLS = "&%@#/"
_DASHES = "-\u2010\u2011\u2012\u2013\u2212"
_POINT = re.compile(r"\.\d")
_TRADE_MARKS = "[\u00a9\u00ae\u2120\u2122]"
# Unicode's normal forms would turn one and a half into eleven halves.
_BEFORE_FRACTION = r"(?<=\d)(?=[\u00b2\u00b3\u00bc-\u00be\u2150-\u215e])"
# Key sequences that look the same as one letter, which Unicode's normal forms leave apart.
_LOOKALIKES = {
    "\u0905\u093e": "\u0906",  # Devanagari aa
    "\u0905\u094b": "\u0913",  # o
    "\u0905\u094c": "\u0914",  # au
    "\u0985\u09be": "\u0986",  # Bangla aa
    "\u09a4\u09cd\u200d": "\u09ce",  # khanda ta
    "\u1025\u103a": "\u1009\u103a",  # Burmese final nya
    "\u102f\u102d": "\u102d\u102f",  # o, its two signs typed in the other order
    "\u1036\u102f": "\u102f\u1036",  # oun, likewise
}
# These patterns are compiled on first use: it takes milliseconds, and ASCII text needs none of them.
_LOOKALIKE = "|".join(_LOOKALIKES)
_ZERO_FOR_WA = "(?<![\u1040-\u1049])\u1040(?=[\u102b-\u103e]|[\u1000-\u1021]\u1037?\u103a)"
HAN = "\u3007\u3400-\u9fff\U00020000-\U0003ffff"
# A Burmese syllable starts at any letter that neither closes the one before nor is stacked with it.
_SYLLABLE_EDGE = (
    f"(?=[{HAN}])|(?<=[{HAN}])|(?<=[\u1000-\u103f])(?=[0-9a-z])|(?<!\u1039)(?=[\u1000-\u102a](?!\u1037?\u103a|\u1039))"
)
_UNSPACED = f"[{HAN}\u1000-\u103f]"
_NEEDLESS_SPACE = f"(?<={_UNSPACED}) (?={_UNSPACED})"
_BURMESE_SYMBOL_WORDS = "\u104c\u104d\u104e\u104f"


def _replace(pattern: str, replacement: str | Callable[[re.Match[str]], str], text: str) -> str:
    return text if text.isascii() else re.sub(pattern, replacement, text)


def _sign_before_digit(before: str, character: str) -> str:
    """What is kept of it, if it is part of the numeral: a minus sign, a decimal point, or a sign between digits."""
    if character in _DASHES and (before.isdigit() or not before.strip() or is_han(before)):
        return "-"
    if character in ".,:" and before.isdigit():
        return character
    return "0." if character == "." and before != "." and (is_han(before) or not before.isalpha()) else ""


def split_words(text: str) -> list[str]:
    """Folds case and drops punctuation. What would be spoken stays, so that it is pronounced or refused, never lost."""
    if text.isascii() and text.replace(" ", "").isalpha():
        return text.lower().split()
    text = _replace(_BEFORE_FRACTION, " ", _replace(_TRADE_MARKS, " ", text))
    text = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES)).casefold()
    text = _replace(_ZERO_FOR_WA, "\u101d", _replace(_LOOKALIKE, lambda found: _LOOKALIKES[found[0]], text))
    kept = []
    for at, character in enumerate(text):
        category = unicodedata.category(character)
        starts_number = text[at + 1 : at + 2].isdigit() or (character in _DASHES and _POINT.match(text, at + 1))
        if starts_number and (sign := _sign_before_digit(text[at - 1 : at], character)):
            kept.append(sign)
        elif category == "Nd":
            kept.append(str(unicodedata.digit(character)))
        elif character == "'" or character in SPOKEN_SYMBOLS or category[0] in "LMNS":
            kept.append(character)
        elif character in _BURMESE_SYMBOL_WORDS:
            kept.append(f" {character} ")
        elif category != "Cf":  # soft hyphens and joiners do not end a word
            kept.append(" ")
    joined = unicodedata.normalize("NFC", "".join(kept))
    return [word for chunk in _replace(_SYLLABLE_EDGE, " ", joined).split() if (word := chunk.strip("'"))]


def starts_with_number(word: str) -> bool:
    return word.removeprefix("-")[:1].isdigit()


def is_han(text: str) -> bool:
    return not text.isascii() and bool(re.fullmatch(f"[{HAN}]+", text))


def is_in_word(character: str) -> bool:
    """Whether it makes one word with a letter beside it."""
    if character.isascii():
        return character.isalnum() or character == "'"
    return character == "\u2019" or (unicodedata.category(character)[0] in "LMN" and not is_han(character))


def join_words(words: Iterable[str]) -> str:
    return _replace(_NEEDLESS_SPACE, "", " ".join(words))
