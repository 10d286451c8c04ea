"""Finds a model's folder and loads it. The format is in docs/models.md."""

import importlib
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from myna.base.documents import YamlLoader
from myna.base.errors import ModelError
from myna.features.stream import Features
from myna.model.acoustic_model import Model, SearchWeights
from myna.model.checked_file import CheckedFile
from myna.model.confidence import Calibration, usual_calibration
from myna.model.encoder import Encoder
from myna.model.folder import (
    DESCRIPTION,
    ENCODER,
    LETTER_TO_SOUND,
    MIXTURES,
    NETWORK,
    UNITS,
    load_arrays,
    reporting_damage,
    require,
)
from myna.model.limits import check_limits
from myna.model.mixtures import Mixtures
from myna.model.network import Network
from myna.model.number_words import NumberWords

FORMAT = 1
_USUAL_MEMBERS = {"zh": "cmn"}  # of the codes that name a group of languages

_LOADED_WHOLE = (DESCRIPTION, NETWORK, ENCODER, MIXTURES, UNITS, LETTER_TO_SOUND)


def language_code(tag: str) -> str:
    """en for en-GB, en_US and EN; cmn for zh-TW."""
    code = re.split("[-_]", tag.strip().lower())[0]
    return _USUAL_MEMBERS.get(code, code)


def shipped_models() -> dict[str, Path]:
    root = Path(importlib.import_module("myna.models").__path__[0])
    return {path.parent.name: path.parent for path in sorted(root.glob(f"*/{DESCRIPTION}"))}


def _load_calibration(described: dict[str, Any], states_per_phone: int) -> Calibration:
    """A list of weights is for cues that are no longer measured."""
    if isinstance(described["sentence"], list):
        require(len(described["sentence"]) in (8, 13), "bad weights for confidence")
        return replace(usual_calibration(states_per_phone), temperature=described["temperature"])
    return Calibration(**described)


def _load_acoustics(folder: Path, described: dict[str, Any], units: dict[str, NDArray[Any]]) -> Network | Mixtures:
    if "mixtures" in described:
        return Mixtures(**load_arrays(folder / MIXTURES), scale=float(described["mixtures"]["scale"]))
    flatbuffer = CheckedFile(folder / NETWORK, described["network"]["crc32"]).read()
    steps = {key: int(described["network"][key]) for key in ("frames_per_step", "outputs_per_step", "delay_steps")}
    return Network(flatbuffer, bias_q6=units["bias_q6"].astype(np.int16), **steps)


def _load_encoder(folder: Path, crc32: int, units: dict[str, NDArray[Any]]) -> Encoder:
    (file := CheckedFile((folder / ENCODER).absolute(), crc32)).check()
    return Encoder(file, units["encoder_bias_q6"].astype(np.int16))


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
    with reporting_damage(folder):
        check_limits([*(folder / name for name in _LOADED_WHOLE), *folder.glob("tones.*")])
        described = yaml.load((folder / DESCRIPTION).read_bytes(), YamlLoader)
        if described["format"] != FORMAT:
            raise ModelError(f"{folder}: the model has format {described['format']}, and this Myna reads {FORMAT}")
        units, second = load_arrays(folder / UNITS), described.get("second_pass")
        return Model(
            folder,
            language_code(described["language"]),
            described["phones"].split(),
            units["units"].astype(np.int16),
            Features.from_description(**described["features"]),
            _load_acoustics(folder, described, units),
            SearchWeights(**described["search"]),
            _load_calibration(described["confidence"], len(units["units"])),
            NumberWords(**described["numbers"]),
            bool(described["guesses_words"]),
            bool(described.get("spells_letters")),
            dict(described.get("closures", {})),
            dict(described.get("asides", {})),
            _load_encoder(folder, second["crc32"], units) if second else None,
            Calibration(**second["confidence"]) if second else None,
        )
