"""What training knows about a language: a file under languages/, and a lexicon."""

import logging
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from myna.base.errors import MynaError
from myna.model import folder as files
from myna.model.acoustic_model import Model, with_closures
from myna.model.folder import load_arrays
from myna.model.letter_to_sound import LetterToSound
from myna.model.loading import language_code, load_model, shipped_models
from myna.search.graph import Phones
from myna_tools.corpus.layouts import Transcriber, words_of_text
from myna_tools.lang.lexicons import Lexicon, cmudict_lexicon, is_spelt_in_letters, read_lexicon_file
from myna_tools.lang.pinyin import syllable_lexicon, toneless_syllables

log = logging.getLogger(__name__)

FOLDER = Path(__file__).with_name("languages")
LICENCE = "LEXICON-LICENSE.txt"
LEAST_COVERED_SHARE = 0.5  # of a corpus's words; below it, the corpus is in another script than the lexicon
# For each source of pronunciations: its lexicon and licence, and how a row of a manifest gives words of that lexicon.
SOURCES = {"cmudict": (cmudict_lexicon, words_of_text), "pinyin": (syllable_lexicon, toneless_syllables)}


@dataclass(frozen=True)
class Language:
    code: str
    phones: list[str]  # silence first
    lexicon: Lexicon = field(default_factory=dict)
    lexicon_licence: str = ""
    numbers: dict[str, Any] = field(default_factory=dict)
    transcribe: Transcriber = words_of_text
    letter_to_sound: dict[str, Any] | None = None  # the arrays of the model's file
    spells_letters: bool = False
    closures: dict[str, str] = field(default_factory=dict)
    hesitations: dict[str, list[str]] = field(default_factory=dict)

    def spell(self, word: str) -> list[Phones]:
        spellings = (with_closures(names, self.closures) for names in self.lexicon.get(word, ()))
        return [tuple(map(self.phones.index, names)) for names in spellings]

    def covering(self, words: Iterable[str]) -> Language:
        """With those of the words that can be guessed or spelt added to the lexicon."""
        missing = sorted(set(words) - self.lexicon.keys())
        found: Lexicon = {}
        if self.spells_letters:
            found = {word: [tuple(word)] for word in missing if set(word) <= set(self.phones)}
        elif self.letter_to_sound and missing:
            guesses = LetterToSound.from_arrays(self.letter_to_sound).guess(missing)
            found = {word: [tuple(self.phones[each] for each in phones)] for word, phones in guesses.items() if phones}
        return replace(self, lexicon=self.lexicon | found)


def describe(code: str) -> dict[str, Any]:
    """The language's file, or nothing if it has none."""
    path = FOLDER / f"{code}.yaml"
    return yaml.safe_load(path.read_text(encoding="utf-8")) if code.isalpha() and path.exists() else {}


def language_of(model: Model) -> Language:
    with files.reporting_damage(model.folder), zipfile.ZipFile(model.folder / files.LEXICON) as archive:
        blocks = (archive.read(name).decode() for name in archive.namelist() if name.isdecimal())
        rows = (line.split("\t") for block in blocks for line in block.split("\n"))
        lexicon = {word: [tuple(each.split()) for each in spellings] for word, *spellings in rows}
        licence = (model.folder / LICENCE).read_text(encoding="utf-8")
        guesser = load_arrays(model.folder / files.LETTER_TO_SOUND) if model.guesses_words else None
    transcribe = SOURCES.get(describe(model.language).get("lexicon", ""), (None, words_of_text))[1]
    numbers, letters = asdict(model.number_words), model.spells_letters
    return Language(
        model.language,
        model.phones,
        lexicon,
        licence,
        numbers,
        transcribe,
        guesser,
        letters,
        model.closures,
        model.hesitations,
    )


def load_language(tag: str) -> Language:
    """A shipped model holds its language's lexicon. With no data at all there are no phones yet."""
    code = language_code(tag)
    described = describe(code)
    if code in shipped_models():
        language = language_of(load_model(code))
    elif "lexicon" in described:
        read_lexicon, transcribe = SOURCES[described["lexicon"]]
        language = Language(code, ["SIL", *described["phones"].split()], *read_lexicon(), transcribe=transcribe)
    else:
        language = Language(code, ["SIL"])
    return replace(language, numbers=described.get("numbers", {}), hesitations=described.get("asides", {}))


def with_lexicon(language: Language, path: Path) -> Language:
    """Entries in the language's own phones are added to its lexicon. Any others are a lexicon of their own."""
    entries = read_lexicon_file(path)
    phones = {phone for spellings in entries.values() for names in spellings for phone in names}
    foreign = [word for word, spellings in entries.items() if not set().union(*spellings) <= set(language.phones[1:])]
    if not foreign:
        return replace(language, lexicon=language.lexicon | entries)
    if len(foreign) < LEAST_COVERED_SHARE * len(entries):
        raise MynaError(f"{path}: '{foreign[0]}' has a phone that is not one of: {' '.join(language.phones[1:])}")
    log.info("%s has phones of its own, so it is the whole lexicon", path)
    own = Language(language.code, ["SIL", *sorted(phones)], entries, numbers=language.numbers)
    return replace(own, transcribe=language.transcribe)


def fit_to_corpus(language: Language, words: Sequence[str]) -> Language:
    """Covers the corpus's words, with letters as units if the lexicon is of no use for them."""
    counts, covered = Counter(words), language.covering(words)
    if sum(count for word, count in counts.items() if word in covered.lexicon) >= LEAST_COVERED_SHARE * len(words):
        return covered
    log.warning("no lexicon for '%s' covers these words, so their letters are the units", language.code)
    letters = sorted({letter for word in counts if is_spelt_in_letters(word) for letter in word})
    numbers = language.numbers if set(letters) & set("".join(language.lexicon)) else {}
    return Language(language.code, ["SIL", *letters], numbers=numbers, spells_letters=True).covering(words)


def split_stops(language: Language) -> Language:
    """Gives each stop a closure before its release. Stops that differ only in aspiration share one."""
    groups = [group.split() for group in describe(language.code).get("stops", [])]
    closures = {stop: f"{group[0]}-closure" for group in groups for stop in group if stop in language.phones}
    if not closures:
        raise MynaError(f"the language data for '{language.code}' names none of these phones as a stop")
    return replace(language, phones=[*language.phones, *dict.fromkeys(closures.values())], closures=closures)
