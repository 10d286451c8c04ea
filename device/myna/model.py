"""Loads a model's folder and checks it. The format is in docs/models.md."""

import importlib
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from myna.confidence import Calibration
from myna.documents import YamlLoader
from myna.errors import ModelError
from myna.frontend import BANDS
from myna.graph import SILENCE, Phones
from myna.letter_to_sound import LetterToSound
from myna.lexicon import look_up
from myna.native import Int16s
from myna.network import Network
from myna.number_words import NumberWords

FORMAT = 1
DESCRIPTION = "model.yaml"
NETWORK = "network.tflite"
UNITS = "units.npz"
LEXICON = "lexicon.zip"
LETTER_TO_SOUND = "letter-to-sound.npz"

_DAMAGE = (OSError, EOFError, ValueError, TypeError, LookupError, AttributeError, RuntimeError, OverflowError)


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
    except (*_DAMAGE, yaml.YAMLError, zipfile.BadZipFile, zlib.error) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        raise ModelError(f"{folder}: the model is damaged: {cause}") from error


def require(condition: object, cause: str) -> None:
    if not condition:
        raise ValueError(cause)


def _arrays(path: Path) -> dict[str, NDArray[Any]]:
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)


@dataclass(frozen=True)
class Model:
    folder: Path
    language: str
    phones: list[str]  # silence first
    units: Int16s  # [half, phone, neighbour]
    prior_q8: Int16s
    network: Network
    weights: SearchWeights
    calibration: Calibration
    number_words: NumberWords
    guesses_words: bool

    def __post_init__(self) -> None:
        network, phone_count = self.network, len(self.phones)
        require(self.units.shape == (2, phone_count, phone_count), "the units do not match the phones")
        require(network.bias_q6.ndim == 1 and np.abs(network.bias_q6.astype(int)).max() < 16384, "a bad unit bias")
        require(0 <= self.units.min() <= self.units.max() < len(network.bias_q6), "a unit is out of range")
        require(self.prior_q8.shape == (BANDS,), f"the prior mean must have {BANDS} bands")
        require(1 <= network.outputs_per_step <= network.frames_per_step <= 16, "a bad step")
        require(network.frames_per_step % network.outputs_per_step == 0, "outputs must divide a step evenly")
        require(0 <= network.delay_steps <= 50, "a bad delay")
        require(all(0 <= weight < 500 for weight in astuple(self.weights)), "a search weight is out of range")

    def look_up(self, words: Iterable[str]) -> dict[str, list[Phones]]:
        numbers = {name: number for number, name in enumerate(self.phones) if number != SILENCE}
        with blaming(self.folder):
            found = look_up(self.folder / LEXICON, words)
            require(all(spellings and all(spellings) for spellings in found.values()), "a word has no phones")
            return {word: [tuple(numbers[name] for name in each) for each in found[word]] for word in found}

    @cached_property
    def _letter_to_sound(self) -> LetterToSound:
        stored = _arrays(self.folder / LETTER_TO_SOUND)
        require(0 <= stored["sounds"].min() <= stored["sounds"].max() < len(self.phones), "a phone is out of range")
        return LetterToSound.from_arrays(stored)

    def guess(self, words: Iterable[str]) -> dict[str, Phones]:
        with blaming(self.folder):
            return self._letter_to_sound.guess(words) if self.guesses_words else {}


def language_code(tag: str) -> str:
    """en for en-GB, en_US and EN."""
    return re.split("[-_]", tag.strip().lower())[0]


def shipped_models() -> dict[str, Path]:
    root = Path(importlib.import_module("myna.models").__path__[0])
    return {path.parent.name: path.parent for path in sorted(root.glob(f"*/{DESCRIPTION}"))}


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
        described = yaml.load((folder / DESCRIPTION).read_bytes(), YamlLoader)
        if described["format"] != FORMAT:
            raise ModelError(f"{folder}: the model has format {described['format']}, and this Myna reads {FORMAT}")
        require(described["features"]["kind"] == "log_mel", "its kind of features is unknown")
        units, flatbuffer = _arrays(folder / UNITS), (folder / NETWORK).read_bytes()
        require(zlib.crc32(flatbuffer) == described["network"]["crc32"], f"{NETWORK} fails its checksum")
        steps = {key: int(described["network"][key]) for key in ("frames_per_step", "outputs_per_step", "delay_steps")}
        return Model(
            folder,
            language_code(described["language"]),
            described["phones"].split(),
            units["units"].astype(np.int16),
            np.array(described["features"]["prior_q8"], np.int16),
            Network(flatbuffer, bias_q6=units["bias_q6"].astype(np.int16), **steps),
            SearchWeights(**described["search"]),
            Calibration(**described["confidence"]),
            NumberWords(**described["numbers"]),
            bool(described["guesses_words"]),
        )
