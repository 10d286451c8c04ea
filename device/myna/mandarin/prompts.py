"""Reads what the learner is asked to say: pinyin with digits, marks or no tones, or Chinese characters."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from myna.base.errors import PromptError
from myna.base.text import HAN
from myna.model.lexicon import Pronunciation

NEUTRAL = 5
MOST_SYLLABLES = 120
LONGEST_WORD = 4  # characters, in the readings
LONGEST_SYLLABLE = 7

_MARKS = {"\u0304": 1, "\u0301": 2, "\u030c": 3, "\u0306": 3, "\u0300": 4}  # a breve often stands in for the caron
_TOKEN = re.compile(
    rf"(?P<characters>[{HAN}]+)|(?P<pinyin>(?:[a-z][\u0300-\u030c]*)+)(?P<digit>\d*)|(?P<other>[^\s'\u2019-])"
)
_RESPELT = {"lue": "lve", "nue": "nve"}

LookUp = Callable[[Iterable[str]], dict[str, list[Pronunciation]]]


@dataclass(frozen=True)
class PromptSyllable:
    pinyin: str  # without its tone; v stands for ü, and erhua ends in r
    tones: tuple[int, ...]  # as written, before sandhi: none without grading, several if the dictionary has several
    character: str = ""
    ends_phrase: bool = False


def with_mark(pinyin: str, tone: int) -> str:
    """The mark goes on a or e, on the o of ou, and otherwise on the last vowel."""
    mark = next((mark for mark, marked in _MARKS.items() if marked == tone), "")
    marked = re.sub("[ae]|o(?=u)|[iouv](?![aeiouv])", rf"\g<0>{mark}", pinyin, count=1)
    return unicodedata.normalize("NFC", marked.replace("v", "ü"))


@dataclass(frozen=True)
class PromptReader:
    syllables: Collection[str]
    look_up: LookUp  # a word's characters to its readings, as in ni3 hao3

    def _canonical(self, letters: str) -> str | None:
        letters = re.sub("(?<=[jqxy])v", "u", letters)
        stem = letters.removesuffix("r") if letters != "er" else letters
        spelt = _RESPELT.get(stem, stem)
        return spelt + letters[len(stem) :] if spelt in self.syllables else None

    def _split(self, letters: str, marks: list[int], start: int = 0) -> list[tuple[str, int]] | None:
        """Longest syllables first. Inside a word none starts with a vowel, for pinyin writes an apostrophe there."""
        if start == len(letters):
            return []
        for end in range(min(len(letters), start + LONGEST_SYLLABLE), start, -1):
            tones = [mark for mark in marks[start:end] if mark]
            syllable = self._canonical(letters[start:end])
            marks_part_them = bool(tones) and letters[end - 1] in "aeiouv" and any(marks[end : end + 2])  # as in xīān
            vowel_follows = letters[end : end + 1] in tuple("aeiouv") and not marks_part_them
            if (
                syllable
                and len(tones) < 2
                and not vowel_follows
                and (rest := self._split(letters, marks, end)) is not None
            ):
                return [(syllable, sum(tones)), *rest]
        return None

    def _read_pinyin(self, written: str, digit: str) -> list[PromptSyllable]:
        letters = ""
        marks: list[int] = []
        for symbol in written:
            if symbol.isascii():
                letters, marks = letters + symbol, [*marks, 0]
            else:
                marks[-1] = _MARKS.get(symbol, 0)
        shown = unicodedata.normalize("NFC", written) + digit
        if letters == "r":
            return [PromptSyllable("r", ())]
        parts = self._split(letters, marks) if len(letters) <= 30 else None
        if not parts:
            raise PromptError(f"'{shown}' is not pinyin")
        if digit:
            if digit not in tuple("012345") or parts[-1][1] not in (0, int(digit)):
                raise PromptError(f"'{shown}' needs one tone: 1 to 4, or 5 for neutral")
            parts[-1] = (parts[-1][0], int(digit) or NEUTRAL)
        return [PromptSyllable(syllable, (tone,) if tone else ()) for syllable, tone in parts]

    def words(self, text: str) -> Iterator[tuple[str, list[Pronunciation]]]:
        """The longest word at each point of a run of characters, with its readings."""
        readings = self.look_up({text[at : at + n] for at in range(len(text)) for n in range(1, LONGEST_WORD + 1)})
        while text:
            word = next((text[:n] for n in range(LONGEST_WORD, 0, -1) if text[:n] in readings), None)
            if word is None:
                raise PromptError(f"the reading of '{text[0]}' is not known; write the prompt in pinyin")
            yield word, readings[word]
            text = text[len(word) :]

    def _read_characters(self, text: str) -> Iterator[PromptSyllable]:
        """A word's first reading gives the sounds; others may add tones."""
        for word, readings in self.words(text):
            for character, ways in zip(word, zip(*readings, strict=True), strict=True):
                tones = dict.fromkeys(int(way[-1]) for way in ways if way[:-1] == ways[0][:-1])
                yield PromptSyllable(ways[0][:-1], tuple(tones), character)

    def read(self, text: str) -> list[PromptSyllable]:
        """Raises PromptError. Where some syllables have tones, one without is neutral, as pinyin writes it."""
        if len(text) > 20 * MOST_SYLLABLES:
            raise PromptError(f"the prompt is longer than {MOST_SYLLABLES} syllables")
        plain = re.sub("u\u0308|u:", "v", unicodedata.normalize("NFKD", text).lower().replace("\u0251", "a"))
        read: list[PromptSyllable] = []
        marked = False
        for token in _TOKEN.finditer(plain):
            if token["characters"]:
                read += self._read_characters(token["characters"])
            elif token["pinyin"]:
                syllables = self._read_pinyin(token["pinyin"], token["digit"])
                marked |= any(each.tones for each in syllables)
                read += syllables
            elif unicodedata.category(token[0])[0] in "LNM":
                raise PromptError(f"'{token[0]}' is neither pinyin nor a Chinese character; write numbers out")
            elif read and unicodedata.category(token[0]) != "Cf":
                read[-1] = replace(read[-1], ends_phrase=True)
        prompt: list[PromptSyllable] = []
        for each in read:
            if each.pinyin != "r":
                prompt.append(replace(each, tones=(NEUTRAL,)) if marked and not each.tones else each)
            elif prompt and not prompt[-1].pinyin.endswith("r"):
                prompt[-1] = replace(prompt[-1], pinyin=prompt[-1].pinyin + "r", ends_phrase=each.ends_phrase)
            else:
                raise PromptError("an 'r' must follow the syllable that it colours, as in hua1r")
        if not 0 < len(prompt) <= MOST_SYLLABLES:
            raise PromptError(f"a prompt has 1 to {MOST_SYLLABLES} syllables, not {len(prompt)}")
        return prompt
