"""Loads a model's folder and checks it. The format is in docs/models.md."""

import importlib
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from myna.confidence import Calibration
from myna.documents import YamlLoader
from myna.errors import ModelError, MynaError
from myna.features import Features
from myna.graph import SILENCE, Phones, StateGraph, compile_phone_loop
from myna.letter_to_sound import LetterToSound
from myna.lexicon import look_up
from myna.mixtures import Mixtures
from myna.model_limits import check_limits
from myna.native import Int16s
from myna.network import Network
from myna.number_words import NumberWords
from myna.search import Q6

FORMAT = 1
DESCRIPTION = "model.yaml"
NETWORK = "network.tflite"
MIXTURES = "mixtures.npz"
UNITS = "units.npz"
LEXICON = "lexicon.zip"
LETTER_TO_SOUND = "letter-to-sound.npz"
TONE_DESCRIPTION = "tones.yaml"

_USUAL_MEMBERS = {"zh": "cmn"}  # of the codes that name a group of languages

_LOADED_WHOLE = (DESCRIPTION, NETWORK, MIXTURES, UNITS, LETTER_TO_SOUND)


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


@contextmanager
def blaming(folder: Path) -> Iterator[None]:
    """Turns whatever a damaged model raises into a ModelError."""
    try:
        yield
    except MynaError:
        raise
    except Exception as error:  # NumPy and zipfile raise a dozen kinds, down to the tokenizer's
        cause = f"it lacks {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        raise ModelError(f"{folder}: the model is damaged: {cause}") from error


def require(condition: object, cause: str) -> None:
    if not condition:
        raise ValueError(cause)


def with_closures(names: Iterable[str], closures: Mapping[str, str]) -> Iterator[str]:
    return (each for name in names for each in (closures.get(name), name) if each)


def load_arrays(path: Path) -> dict[str, NDArray[Any]]:
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)


@dataclass(frozen=True)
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
    asides: dict[str, list[str]] = field(default_factory=dict)  # for each place, pronunciations

    def __post_init__(self) -> None:
        network, shape = self.acoustics, (len(self.phones), len(self.phones))
        if isinstance(network, Network):
            require(network.bias_q6.ndim == 1 and np.abs(network.bias_q6.astype(int)).max() < 16384, "a bad unit bias")
            require(1 <= network.outputs_per_step <= network.frames_per_step <= 16, "a bad step")
            require(network.frames_per_step % network.outputs_per_step == 0, "outputs must divide a step evenly")
            require(0 <= network.delay_steps <= 50, "a bad delay")
        require(self.units.shape in ((2, *shape), (3, *shape)), "the units do not match the phones")
        require(0 <= self.units.min() <= self.units.max() < self.unit_count, "a unit is out of range")
        require({*self.closures, *self.closures.values()} <= set(self.phones[1:]), "a closure is not a phone")
        asides = [each.split() for ways in self.asides.values() for each in ways]
        require(all(asides) and set().union(*asides) <= set(self.phones[1:]), "an aside is not made of phones")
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

    def spell(self, names: Iterable[str]) -> Phones:
        """The phones of a pronunciation as a dictionary gives it."""
        return tuple(self.phone_numbers[name] for name in with_closures(names, self.closures))

    def look_up(self, words: Iterable[str]) -> dict[str, list[Phones]]:
        words = list(words)
        with blaming(self.folder):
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
        with blaming(self.folder):
            guesses = self._letter_to_sound.guess(words) if self.guesses_words else {}
        if self.closures:
            return {word: self.spell(self.phones[each] for each in phones) for word, phones in guesses.items()}
        return guesses


def language_code(tag: str) -> str:
    """en for en-GB, en_US and EN; cmn for zh-TW."""
    code = re.split("[-_]", tag.strip().lower())[0]
    return _USUAL_MEMBERS.get(code, code)


def shipped_models() -> dict[str, Path]:
    root = Path(importlib.import_module("myna.models").__path__[0])
    return {path.parent.name: path.parent for path in sorted(root.glob(f"*/{DESCRIPTION}"))}


def _load_acoustics(folder: Path, described: dict[str, Any], units: dict[str, NDArray[Any]]) -> Network | Mixtures:
    if "mixtures" in described:
        return Mixtures(**load_arrays(folder / MIXTURES), scale=float(described["mixtures"]["scale"]))
    flatbuffer = (folder / NETWORK).read_bytes()
    require(zlib.crc32(flatbuffer) == described["network"]["crc32"], f"{NETWORK} fails its checksum")
    steps = {key: int(described["network"][key]) for key in ("frames_per_step", "outputs_per_step", "delay_steps")}
    return Network(flatbuffer, bias_q6=units["bias_q6"].astype(np.int16), **steps)


def load_model(name_or_folder: str | os.PathLike[str], shipped_only: bool = False) -> Model:
    """A shipped model's name comes first; write ./en for a folder of that name."""
    shipped = shipped_models()
    folder = shipped.get(name_or_folder) if isinstance(name_or_folder, str) else None
    if folder is None:
        folder = Path(name_or_folder)
        if shipped_only:
            raise ModelError(f"no shipped model speaks '{folder}'; choose from {', '.join(shipped)}, or give --model")
        if not (folder / DESCRIPTION).is_file():
            raise ModelError(f"{folder} is neither a folder with {DESCRIPTION} nor one of: {', '.join(shipped)}")
    with blaming(folder):
        check_limits([*(folder / name for name in _LOADED_WHOLE), *folder.glob("tones.*")])
        described = yaml.load((folder / DESCRIPTION).read_bytes(), YamlLoader)
        if described["format"] != FORMAT:
            raise ModelError(f"{folder}: the model has format {described['format']}, and this Myna reads {FORMAT}")
        units = load_arrays(folder / UNITS)
        return Model(
            folder,
            language_code(described["language"]),
            described["phones"].split(),
            units["units"].astype(np.int16),
            Features.from_description(**described["features"]),
            _load_acoustics(folder, described, units),
            SearchWeights(**described["search"]),
            Calibration(**described["confidence"]),
            NumberWords(**described["numbers"]),
            bool(described["guesses_words"]),
            bool(described.get("spells_letters")),
            dict(described.get("closures", {})),
            dict(described.get("asides", {})),
        )
