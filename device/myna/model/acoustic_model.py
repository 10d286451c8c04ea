"""A model as it is in memory: its phones, units, scorer's weights and lexicon."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from myna.base.arrays import Int16s
from myna.features.stream import Features
from myna.model.confidence import Calibration
from myna.model.encoder import FRAMES_PER_TOKEN, Encoder
from myna.model.folder import LETTER_TO_SOUND, LEXICON, TONE_DESCRIPTION, load_arrays, reporting_damage, require
from myna.model.letter_to_sound import LetterToSound
from myna.model.lexicon import look_up
from myna.model.mixtures import Mixtures
from myna.model.network import Network
from myna.model.number_words import NumberWords
from myna.search.graph import HESITATION, SILENCE, Phones, StateGraph, compile_phone_loop
from myna.search.viterbi import Q6


@dataclass(frozen=True)
class SearchWeights:
    """In natural logarithms, on the scale of the model's scores."""

    beam: float
    nbest_beam: float
    word_cost: float
    filler_start_cost: float
    filler_frame_cost: float
    free_beam: float
    free_phone_cost: float
    well_fitting_frame_cost: float


def with_closures(names: Iterable[str], closures: Mapping[str, str]) -> Iterator[str]:
    return (each for name in names for each in (closures.get(name), name) if each)


@dataclass(frozen=True, eq=False)
class Model:
    folder: Path
    language: str
    phones: list[str]  # silence first
    units: Int16s  # [state, phone, neighbour]
    features: Features
    acoustics: Network | Mixtures
    weights: SearchWeights
    calibration: Calibration
    number_words: NumberWords
    guesses_words: bool
    spells_letters: bool = False  # a word outside the lexicon is said letter by letter
    closures: dict[str, str] = field(default_factory=dict)  # the phone that goes before each stop's release
    hesitations: dict[str, list[str]] = field(default_factory=dict)  # for each place, pronunciations
    encoder: Encoder | None = None  # the second pass, which scores the same units
    second_calibration: Calibration | None = None

    def __post_init__(self) -> None:
        network, shape = self.acoustics, (len(self.phones), len(self.phones))
        if isinstance(network, Network):
            require(network.bias_q6.ndim == 1 and np.abs(network.bias_q6.astype(int)).max() < 16384, "a bad unit bias")
            require(1 <= network.outputs_per_step <= network.frames_per_step <= 16, "a bad step")
            require(network.frames_per_step % network.outputs_per_step == 0, "outputs must divide a step evenly")
            require(0 <= network.delay_steps <= 50, "a bad delay")
        if self.encoder:
            bias_q6, same_rate = self.encoder.bias_q6, network.frames_per_output == FRAMES_PER_TOKEN
            require(same_rate and bias_q6.shape == (self.unit_count,), "the encoder does not match the first pass")
            require(np.abs(bias_q6.astype(int)).max() < 16384, "a bad unit bias")
        require(self.units.shape in ((2, *shape), (3, *shape)), "the units do not match the phones")
        require(0 <= self.units.min() <= self.units.max() < self.unit_count, "a unit is out of range")
        require({*self.closures, *self.closures.values()} <= set(self.phones[1:]), "a closure is not a phone")
        hesitations = [each.split() for ways in self.hesitations.values() for each in ways]
        require(
            all(hesitations) and set().union(*hesitations) <= set(self.phones[1:]), "a hesitation is not made of phones"
        )
        require(all(0 <= weight < 500 for weight in astuple(self.weights)), "a search weight is out of range")

    @property
    def hears_tones(self) -> bool:
        return (self.folder / TONE_DESCRIPTION).is_file()

    @cached_property
    def fingerprint(self) -> bytes:
        """The same for models that turn sound into the same scores."""
        parts = [*vars(self.features).values(), *vars(self.acoustics).values(), self.hears_tones]
        return b"".join(zlib.crc32(np.asarray(each).tobytes()).to_bytes(4) for each in parts)

    @property
    def unit_count(self) -> int:
        return len(self.acoustics.bias_q6 if isinstance(self.acoustics, Network) else self.acoustics.unit_ends)

    @cached_property
    def free_path(self) -> StateGraph:
        return compile_phone_loop(self.units, round(self.weights.free_phone_cost * Q6))

    @cached_property
    def phone_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.phones) if number != SILENCE}

    @cached_property
    def hesitation_phones(self) -> dict[str, list[Phones]]:
        """By the word that stands for them in a graph."""
        return {HESITATION + at: [self.spell(each.split()) for each in ways] for at, ways in self.hesitations.items()}

    def spell(self, names: Iterable[str]) -> Phones:
        """The phones of a pronunciation as a dictionary gives it."""
        return tuple(self.phone_numbers[name] for name in with_closures(names, self.closures))

    def look_up(self, words: Iterable[str]) -> dict[str, list[Phones]]:
        words = list(words)
        with reporting_damage(self.folder):
            found = look_up(self.folder / LEXICON, words)
            if self.spells_letters:
                found = {word: [tuple(word)] for word in words if self.phone_numbers.keys() >= set(word)} | found
            require(all(spellings and all(spellings) for spellings in found.values()), "a word has no phones")
            return {word: list(map(self.spell, spellings)) for word, spellings in found.items()}

    @cached_property
    def _letter_to_sound(self) -> LetterToSound:
        stored = load_arrays(self.folder / LETTER_TO_SOUND)
        require(stored["sounds"].dtype.kind == "i", "the guesser's phones are not whole numbers")
        require(0 <= stored["sounds"].min() <= stored["sounds"].max() < len(self.phones), "a phone is out of range")
        return LetterToSound.from_arrays(stored)

    def guess(self, words: Iterable[str]) -> dict[str, Phones]:
        with reporting_damage(self.folder):
            guesses = self._letter_to_sound.guess(words) if self.guesses_words else {}
        if self.closures:
            return {word: self.spell(self.phones[each] for each in phones) for word, phones in guesses.items()}
        return guesses
