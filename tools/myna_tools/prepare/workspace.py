"""The folder where a training run keeps each finished stage, so that it can resume."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from myna.base.arrays import Int16s
from myna.base.errors import MynaError
from myna.base.saving import replacing
from myna.features.frontend import BANDS
from myna_tools.augment.distortion import Noises
from myna_tools.corpus.layouts import Utterance

FIRST_ALIGNMENTS = "first-alignments.npz"
LAST_ALIGNMENTS = "alignments.npz"
FEATURES = "features.npz"
NOISE = "noise.npz"
CROWDS = "crowds.npz"
TYING = "tying.npz"


@dataclass(frozen=True)
class Workspace:
    folder: Path

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def claim(self, stage: str, inputs: object) -> None:
        """Refuses to go on from a stage that was made from other inputs."""
        record, text = self.folder / f"{Path(stage).stem}-inputs.json", json.dumps(inputs, default=str)
        self.folder.mkdir(parents=True, exist_ok=True)
        if self.has(stage) and record.exists() and record.read_text(encoding="utf-8") != text:
            raise MynaError(f"{self.folder} holds a run on other data or settings; delete it or give another --work")
        record.write_text(text, encoding="utf-8")

    def save(self, name: str, **arrays: Any) -> None:
        with replacing(self.folder / name) as partial:
            np.savez(partial, **arrays)

    def load(self, name: str) -> dict[str, NDArray[Any]]:
        with np.load(self.folder / name) as arrays:
            return dict(arrays)

    @cached_property
    def utterances(self) -> list[Utterance]:
        rows = json.loads((self.folder / "utterances.json").read_text(encoding="utf-8"))
        return [Utterance(path, tuple(words), speaker) for path, words, speaker in rows]

    @cached_property
    def index(self) -> dict[str, NDArray[Any]]:
        """`first_frames` of each utterance and of the end, `held_out` for each, and the `prior_q8` mean of speech."""
        return self.load(FEATURES)

    @cached_property
    def _frames(self) -> Int16s:
        return np.asarray(np.memmap(self.folder / "log-mel.int16", np.int16, "r")).reshape(-1, 2, BANDS)

    def log_mel_q8(self, utterance: int, in_room: bool = False) -> Int16s:
        start, end = self.index["first_frames"][utterance : utterance + 2]
        return self._frames[start:end, int(in_room)]

    @property
    def minutes(self) -> float:
        return float(self.index["first_frames"][-1] / 6000)

    @property
    def latest_alignments(self) -> str:
        return LAST_ALIGNMENTS if self.has(LAST_ALIGNMENTS) else FIRST_ALIGNMENTS

    @cached_property
    def noises(self) -> Noises:
        return Noises(*(list(self.load(name).values()) for name in (NOISE, CROWDS)))
