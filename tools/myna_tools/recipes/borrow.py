"""A model for a language with no recordings: another language's network, with each sound mapped to its nearest."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from myna.base.arrays import Int16s
from myna.base.errors import MynaError
from myna.model.acoustic_model import Model
from myna.model.loading import load_model
from myna.model.number_words import NumberWords
from myna.search.graph import FIRST_HALF, SECOND_HALF, SILENCE
from myna_tools.export.model_folder import write_model
from myna_tools.lang.language import Language, describe
from myna_tools.lang.letter_training import train_letter_to_sound
from myna_tools.lang.lexicons import read_lexicon_file, rename_phones, syllable_entries

RESPELT_WORDS = 300


def _nearest_units(model: Model, likes: Sequence[str]) -> Int16s:
    """A sound like P-B starts as the one and ends as the other, which is how English has an unaspirated stop."""
    starts, ends = ([SILENCE, *(model.phone_numbers[like.split("-")[at]] for like in likes)] for at in (0, -1))
    units = np.stack([model.units[FIRST_HALF][np.ix_(starts, ends)], model.units[SECOND_HALF][np.ix_(ends, starts)]])
    units[FIRST_HALF, :, SILENCE] = model.units[FIRST_HALF, ends, SILENCE]  # a closure is not heard after silence
    units[SECOND_HALF, :, SILENCE] = model.units[SECOND_HALF, starts, SILENCE]
    return units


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
    respelt = {
        word.replace(usual, letter): lexicon[word]
        for letter, usual in described.get("said_like", {}).items()
        for word in [each for each in lexicon if usual in each][:RESPELT_WORDS]
    }
    language = replace(language, letter_to_sound=train_letter_to_sound(replace(language, lexicon=respelt | lexicon)))

    english = load_model("en")
    units, numbers = _nearest_units(english, [like for like, *_ in sounds.values()]), NumberWords(**language.numbers)
    model = replace(
        english,
        folder=folder,
        language=code,
        phones=language.phones,
        units=units,
        number_words=numbers,
        hesitations={},
        encoder=None,
        second_calibration=None,
    )
    write_model(model, language)
