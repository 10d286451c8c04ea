"""The ways to say a word that is written with digits or signs, such as 12, 2nd, PM2.5, £5 or &."""

import re
import unicodedata

from myna.base.text import SPOKEN_SYMBOLS
from myna.grammar.expressions import NOTHING, Choice, Expression, Phrase
from myna.grammar.language import Language
from myna.grammar.numbers import as_ordinal, spoken_range
from myna.grammar.templates import parse_template

LONGEST_WORD = 50

_NUMERAL = re.compile(r"0|-?[1-9][0-9]{0,8}|-?[1-9][0-9]{0,2}(,[0-9]{3}){1,2}")
_ORDINAL = "([1-9][0-9]{0,8})(?:st|nd|rd|th)"
_PIECE = r"[0-9]+(?:[.,:][0-9]+)*|(?:[^\W\d]|')+|."
_PICTURES = "[\u2600-\u27bf\u2b50\ufe0f\U0001f000-\U0001faff]+"


def _is_sign(character: str) -> bool:
    return character.isdigit() or character in SPOKEN_SYMBOLS or unicodedata.category(character)[0] == "S"


def _filled_in(template: str, found: re.Match[str]) -> str:
    """A group with the name `digits` is read digit by digit."""
    groups = ["", *found.groups("")]
    if spaced := found.re.groupindex.get("digits"):
        groups[spaced] = " ".join(groups[spaced])
    return re.sub(r"\\(\d)", lambda number: "".join(groups[int(number[1]) :][:1]), template)


def spoken_forms(word: str, language: Language, line: int, is_typed: bool = False) -> Expression | None:
    """None for a word in letters, and for a sign that the language cannot read. Its phrases may need reading too."""
    if len(word) > LONGEST_WORD or not any(map(_is_sign, word)):
        return None
    ways: list[Expression] = []
    if _NUMERAL.fullmatch(word):
        number = int(word.replace(",", ""))
        ways.append(spoken_range(language.numbers, number, number, line))
        if abs(number) < 100 and not is_typed:
            return ways[0]
    elif language.ordinals and (found := re.fullmatch(_ORDINAL, word)):
        return as_ordinal(spoken_range(language.numbers, int(found[1]), int(found[1]), line), language.ordinals)
    for pattern, template in language.readings:
        if found := pattern.fullmatch(word):
            ways.append(parse_template(_filled_in(template, found) or "()", line, {}, is_entry=True))
    if word[1:] and word.isdigit() and not (_NUMERAL.fullmatch(word) and language.numbers.digits):
        ways.append(Phrase(" ".join(word), line))
    if ways:
        return Choice(ways)
    if (bare := re.sub(_PICTURES, " ", word)) != word:
        return Phrase(bare, line) if bare.strip() else NOTHING
    pieces = re.findall(_PIECE, word)
    return Phrase(" ".join(pieces), line) if pieces[1:] else None
