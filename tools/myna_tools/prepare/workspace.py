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
from myna.features.frontend import HOP_SAMPLES, SAMPLE_RATE_HZ, log_mel
from myna.model.folder import load_arrays
from myna_tools.augment.augmenter import FOR_NETWORKS, Augmenter, Severity
from myna_tools.corpus.layouts import Utterance

SET_ASIDE_ONE_IN = 8  # of the noises and the rooms


def save_arrays(path: Path, **arrays: Any) -> None:
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, **arrays)


def claim(stage: Path, inputs: object) -> None:
    """Refuses to go on from a stage that was made from other inputs."""
    record, text = stage.with_name(f"{stage.stem}-inputs.json"), json.dumps(inputs, default=str)
    stage.parent.mkdir(parents=True, exist_ok=True)
    if record.exists() and record.read_text(encoding="utf-8") == text:
        return
    if stage.exists() and record.exists():
        raise MynaError(f"{stage.parent} holds a run on other data or settings; delete it or give another --work")
    record.write_text(text, encoding="utf-8")


@dataclass(frozen=True)
class Index:
    first_samples: NDArray[np.int64]  # of each utterance, and of the end
    held_out: NDArray[np.bool_]
    prior_q8: Int16s  # the mean log mel frame of speech
    unreadable: int

    @property
    def frames(self) -> NDArray[np.int64]:
        return np.diff(self.first_samples) // HOP_SAMPLES


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.recipe_file = folder / "recipe.json"
        self.guesser_file = folder / "letter-to-sound.npz"
        self.samples_file = folder / "samples.int16"
        self.utterances_file = folder / "utterances.json"
        self.noises_file = folder / "noises.npz"
        self.rooms_file = folder / "rooms.npz"
        self.index_file = folder / "index.npz"
        self.tying_file = folder / "tying.npz"
        self.first_alignments_file = folder / "first-alignments.npz"
        self.last_alignments_file = folder / "alignments.npz"
        self.network_checkpoint = folder / "checkpoint.pt"
        self.encoder_alignments_file = folder / "encoder-alignments.npz"
        self.encoder_checkpoint = folder / "encoder.pt"

    @cached_property
    def utterances(self) -> list[Utterance]:
        rows = json.loads(self.utterances_file.read_text(encoding="utf-8"))
        return [Utterance(path, tuple(words), speaker) for path, words, speaker in rows]

    @cached_property
    def index(self) -> Index:
        stored = load_arrays(self.index_file)
        return Index(stored["first_samples"], stored["held_out"], stored["prior_q8"], int(stored["unreadable"]))

    @cached_property
    def tying(self) -> Int16s:
        return load_arrays(self.tying_file)["units"]

    @cached_property
    def _samples(self) -> Int16s:
        return np.asarray(np.memmap(self.samples_file, np.int16, "r"))

    def samples(self, utterance: int) -> Int16s:
        start, end = self.index.first_samples[utterance : utterance + 2]
        return self._samples[start:end]

    def log_mel_q8(self, utterance: int) -> Int16s:
        return log_mel(self.samples(utterance))

    @property
    def minutes(self) -> float:
        return float(self.index.first_samples[-1] / SAMPLE_RATE_HZ / 60)

    @property
    def latest_alignments_file(self) -> Path:
        later = self.encoder_alignments_file, self.last_alignments_file
        return next(filter(Path.exists, later), self.first_alignments_file)

    def augmenter(self, severity: Severity = FOR_NETWORKS, held_out: bool = False) -> Augmenter:
        """The speech that is set aside meets noises and rooms of its own, if there are enough to spare some."""

        def share_of(path: Path) -> list[Int16s]:
            sounds = list(load_arrays(path).values())
            if len(sounds) < 3 * SET_ASIDE_ONE_IN:
                return sounds
            return [each for at, each in enumerate(sounds) if (at % SET_ASIDE_ONE_IN == 0) == held_out]

        return Augmenter(share_of(self.noises_file), share_of(self.rooms_file), self._samples, severity)
