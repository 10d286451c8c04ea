"""A model for a language with no recordings: another language's network, with each sound mapped to its nearest."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from myna.errors import MynaError
from myna.model import load_model
from myna.number_words import NumberWords
from myna_tools.export import write_model
from myna_tools.language import Language, describe
from myna_tools.letter_training import train_letter_to_sound
from myna_tools.lexicons import read_lexicon_file, rename_phones, syllable_entries


def borrow(code: str, lexicon_file: Path, folder: Path) -> None:
    described = describe(code)
    if "sounds" not in described:
        raise MynaError(f"the language data for '{code}' does not map its sounds to English ones")
    sounds: dict[str, list[str]] = described["sounds"]
    symbols = {symbol: phone for phone, (_, *written) in sounds.items() for symbol in written}
    lexicon = rename_phones(read_lexicon_file(lexicon_file), symbols)
    if not lexicon:
        raise MynaError(f"{lexicon_file}: no entry is in the symbols {' '.join(symbols)}")
    if "syllable" in described:
        lexicon |= syllable_entries(lexicon, described["syllable"])
    silent = described.get("silent_at_start")
    lexicon = {word: [each[each[0] == silent :] or each for each in ways] for word, ways in lexicon.items() if ways}
    language = Language(code, ["SIL", *sounds], lexicon, described["credit"], described["numbers"])
    language = replace(language, letter_to_sound=train_letter_to_sound(language))

    english = load_model("en")
    nearest = [0, *(english.phone_numbers[like] for like, *_ in sounds.values())]
    units, numbers = english.units[np.ix_([0, 1], nearest, nearest)], NumberWords(**language.numbers)
    model = replace(english, folder=folder, language=code, phones=language.phones, units=units, number_words=numbers)
    write_model(model, language)
