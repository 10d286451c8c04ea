"""Writes a model's folder."""

import zlib
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import yaml

from myna.base.saving import replacing
from myna.model import folder as files
from myna.model.acoustic_model import Model
from myna.model.lexicon import write_lexicon
from myna.model.loading import FORMAT
from myna.model.mixtures import Mixtures
from myna_tools.lang.language import LICENCE, Language

SPEAKERS = "speakers_crc32"


def speaker_code(name: str) -> int:
    """A model tells which speakers it has heard without carrying their names."""
    return zlib.crc32(name.encode())


def speaker_codes(model: Model) -> set[int]:
    return set(yaml.safe_load((model.folder / files.DESCRIPTION).read_bytes()).get(SPEAKERS, ()))


def _write_acoustics(model: Model) -> dict[str, Any]:
    acoustics = model.acoustics
    if isinstance(acoustics, Mixtures):
        arrays = {name: value for name, value in vars(acoustics).items() if name != "scale"}
        np.savez_compressed(model.folder / files.MIXTURES, **arrays)
        np.savez_compressed(model.folder / files.UNITS, units=model.units)
        return {"mixtures": {"scale": acoustics.scale}}
    (model.folder / files.NETWORK).write_bytes(acoustics.flatbuffer)
    steps = {key: getattr(acoustics, key) for key in ("frames_per_step", "outputs_per_step", "delay_steps")}
    described: dict[str, Any] = {"network": {**steps, "crc32": zlib.crc32(acoustics.flatbuffer)}}
    arrays = {"units": model.units, "bias_q6": acoustics.bias_q6}
    if model.encoder and model.second_calibration:
        (model.folder / files.ENCODER).write_bytes(model.encoder.flatbuffer)
        arrays["encoder_bias_q6"] = model.encoder.bias_q6
        crc32 = zlib.crc32(model.encoder.flatbuffer)
        described["second_pass"] = {"crc32": crc32, "confidence": asdict(model.second_calibration)}
    np.savez_compressed(model.folder / files.UNITS, allow_pickle=False, **arrays)
    return described


def write_model(model: Model, language: Language, speakers: Iterable[int] = ()) -> None:
    folder = model.folder
    folder.mkdir(parents=True, exist_ok=True)
    (folder / files.DESCRIPTION).unlink(missing_ok=True)  # half of one model and half of another must not load
    (folder / files.ENCODER).unlink(missing_ok=True)
    if language.letter_to_sound:
        np.savez_compressed(folder / files.LETTER_TO_SOUND, allow_pickle=False, **language.letter_to_sound)
    write_lexicon(folder / files.LEXICON, language.lexicon)
    (folder / LICENCE).write_text(language.lexicon_licence, encoding="utf-8")
    arrays = {name: value.tolist() for name, value in vars(model.features).items() if name != "kind" and len(value)}
    optional = {
        "spells_letters": language.spells_letters,
        "closures": language.closures,
        "asides": language.hesitations,
        SPEAKERS: sorted(speakers),
    }
    described = {
        "format": FORMAT,
        "language": model.language,
        "phones": " ".join(model.phones),
        "features": {"kind": model.features.kind, **arrays},
        **_write_acoustics(model),
        "search": asdict(model.weights),
        "confidence": asdict(model.calibration),
        "guesses_words": bool(language.letter_to_sound),
        "numbers": asdict(model.number_words),
        **{key: value for key, value in optional.items() if value},
    }
    text = yaml.safe_dump(described, sort_keys=False, default_flow_style=None, allow_unicode=True, width=116)
    with replacing(folder / files.DESCRIPTION) as partial:
        partial.write_text(text, encoding="utf-8")
