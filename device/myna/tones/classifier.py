"""The part of a model's folder that hears tones. The format is in docs/models.md."""

import os
import threading
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from myna.base.arrays import Floats, Int8s, Int16s
from myna.base.errors import ModelError
from myna.mandarin.dictionary import Dictionary, read_tone_description
from myna.model.acoustic_model import Model
from myna.model.folder import TONE_DESCRIPTION, load_arrays, reporting_damage, require
from myna.model.loading import load_model
from myna.model.network import load_interpreter
from myna.tones.features import Profiles, describe

if TYPE_CHECKING:
    from myna.tones.hmms import ToneDecoder

DESCRIPTION = TONE_DESCRIPTION
NETWORK = "tones.tflite"
TONES = 5


def hmm_path(folder: Path, context: str) -> Path:
    return folder / f"{context}.npz"


class ToneNetwork:
    def __init__(self, flatbuffer: bytes) -> None:
        self._interpreter = load_interpreter(flatbuffer)
        self._interpreter.allocate_tensors()
        self._turn = threading.Lock()  # threads share a grammar, and so its classifier
        [self._input], [self._output] = self._interpreter.get_input_details(), self._interpreter.get_output_details()
        require(self._output["shape"].prod() == TONES, f"{NETWORK} must have {TONES} outputs")

    def probabilities(self, features: Int8s) -> Floats:
        """A row for each syllable, with tones 1 to 4 and then neutral."""
        logits = np.zeros((len(features), TONES), np.float32)
        with self._turn:
            for row, syllable in zip(logits, features, strict=True):
                self._interpreter.set_tensor(self._input["index"], syllable.reshape(self._input["shape"]))
                self._interpreter.invoke()
                row[:] = self._interpreter.get_tensor(self._output["index"]).ravel()
        odds = np.exp((logits - logits.max(axis=1, keepdims=True)) * self._output["quantization"][0])
        return odds / odds.sum(axis=1, keepdims=True)


class ToneModel:
    def __init__(self, model: Model | str | os.PathLike[str]) -> None:
        self.acoustic = model if isinstance(model, Model) else load_model(model)
        self.folder: Path = self.acoustic.folder
        if not self.acoustic.hears_tones:
            raise ModelError(f"{self.folder}: this model does not hear tones, for it has no {DESCRIPTION}")
        described = read_tone_description(self.folder)
        self.dictionary = Dictionary(self.folder, described)
        with reporting_damage(self.folder):
            flatbuffer = (self.folder / NETWORK).read_bytes()
            require(zlib.crc32(flatbuffer) == described["crc32"], f"{NETWORK} fails its checksum")
            self.network = ToneNetwork(flatbuffer)
            self.worst_prompt_fit = float(described["worst_prompt_fit"])
            self.worst_syllable_fit = float(described["worst_syllable_fit"])
            self.neutral_shares = {name: float(share) for name, share in described["neutral_shares"].items()}
            self.hmms = self._load_hmms(described["hmms"]) if "hmms" in described else {}

    def _load_hmms(self, feature_sets: dict[str, str]) -> dict[str, ToneDecoder]:
        from myna.tones.hmms import CONTEXTS, ToneDecoder, ToneHmm

        require(feature_sets.keys() <= set(CONTEXTS), f"tone HMMs are one of {', '.join(CONTEXTS)}")
        return {
            context: ToneDecoder(ToneHmm.from_arrays(feature_set, load_arrays(hmm_path(self.folder, context))))
            for context, feature_set in feature_sets.items()
        }

    def chances(
        self, samples: Int16s, profiles: Profiles, syllables: Sequence[str], pitch_range: tuple[float, float]
    ) -> Floats:
        """By the HMMs for an utterance of this length, if the model has them, and otherwise by the classifier."""
        if self.hmms:
            from myna.tones.hmm_features import measure_finals
            from myna.tones.hmms import context_for

            if decoder := self.hmms.get(context_for(len(syllables))):
                return decoder.chances(measure_finals(samples, profiles))
        return self.classify(profiles, syllables, pitch_range)

    def classify(
        self, profiles: Profiles, syllables: Sequence[str], pitch_range: tuple[float, float] = (0, 0)
    ) -> Floats:
        """The chance of each tone of each toneless syllable. `pitch_range` is the speaker's, if it is known."""
        shares = np.array([self.neutral_shares.get(each, 0) for each in syllables], np.float32)
        return self.network.probabilities(describe(profiles, np.tile(pitch_range, (len(syllables), 1)), shares))
