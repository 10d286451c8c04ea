"""Measures how well the best sentence explains an utterance, frame by frame.

A sum over a sentence hides one bad syllable. So the sentence is aligned with no filler, each frame gets a deficit,
which is how far its unit scores below the frame's best, and the main cues are of the worst stretch of frames.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from myna.base.arrays import Floats, Int16s
from myna.decoder.utterance import Utterance
from myna.features.edges import frame_levels_q8
from myna.features.frontend import DB_PER_Q8
from myna.model.acoustic_model import Model
from myna.model.confidence import Calibration, Cues, chance
from myna.search.alignment import best_path
from myna.search.graph import SILENCE, Phones, WordGraph, compile_graph
from myna.search.hypotheses import Heard, HeardWord
from myna.search.viterbi import Q6

# Nats of deficit that each frame is allowed for nothing.
SMALL_ALLOWANCE, ALLOWANCE, LARGE_ALLOWANCE = 1.2, 2.2, 3.5
MARGIN_FRAMES = 2
# Sound in a gap counts in full up to the first of these below the words' level, and not at all from the second.
AS_LOUD_DB, FAINT_DB = 5, 20


def _worst_stretch(deficits: Floats, allowance: float) -> float:
    """The largest sum over any run of frames, in steps of 4 nats."""
    sums = np.cumsum(deficits - allowance)
    return float((sums - np.minimum(np.minimum.accumulate(sums), 0)).max(initial=0)) / 4


def _squash(score: float) -> float:
    return math.asinh(score / 4)


def _log_odds(probability: float) -> float:
    return math.log((probability + 0.01) / (1.01 - probability))


@dataclass(frozen=True)
class Fit:
    """Each array has a value for every frame of scores."""

    spoken: NDArray[np.bool_]  # a word is there
    rushed: NDArray[np.bool_]  # its state lasts for this frame alone
    word_deficits: Floats
    gap_deficits: Floats  # of silence, where no word is; faint sound counts for less


class Evidence:
    """What one pass has to say of one utterance."""

    def __init__(
        self,
        utterance: Utterance,
        scores_q6: Int16s,
        heard: Heard,
        model: Model,
        calibration: Calibration,
        pronunciations: Mapping[str, Sequence[Phones]],
    ) -> None:
        self.utterance, self.scores_q6, self.heard, self.calibration = utterance, scores_q6, heard, calibration
        self._model, self._pronunciations = model, pronunciations

    @cached_property
    def _best_q6(self) -> Int16s:
        return self.scores_q6.max(axis=1)

    @cached_property
    def _silence_deficits(self) -> Floats:
        silence_q6 = self.scores_q6[:, self._model.units[:, SILENCE, SILENCE]].max(axis=1)
        return np.subtract(self._best_q6, silence_q6, dtype=np.float32) / Q6

    @property
    def silent(self) -> NDArray[np.bool_]:
        return self._silence_deficits < SMALL_ALLOWANCE

    @cached_property
    def _levels_db(self) -> Floats:
        levels_q8 = frame_levels_q8(self.utterance.log_mel_q8[:: self.utterance.step])
        return np.pad(levels_q8 * np.float32(DB_PER_Q8), (0, len(self.scores_q6) - len(levels_q8)))

    def _units(self) -> tuple[Int16s, NDArray[np.bool_]]:
        """The unit of each frame, and whether its state lasts only that frame."""
        spoken = self.heard.sentences[0].spoken
        start, end = max(0, spoken[0].start - MARGIN_FRAMES), spoken[-1].end + MARGIN_FRAMES
        texts = [word.text for word in spoken]
        spellings = {text: self._pronunciations.get(text) or self._model.hesitation_phones[text] for text in texts}
        graph = compile_graph(WordGraph.of_sentence(texts), spellings, self._model.units)
        units, rushed = np.full(len(self.scores_q6), SILENCE, np.int16), np.zeros(len(self.scores_q6), np.bool_)
        if path := best_path(graph, self.scores_q6[start:end]):
            states, stays, _ = path
            units[start:end], rushed[start:end] = (
                np.repeat(graph.states[states, 0], stays),
                np.repeat(stays == 1, stays),
            )
        return units, rushed

    @cached_property
    def fit(self) -> Fit:
        units, rushed = self._units()
        spoken = (units[:, None] != self._model.units[:, SILENCE, SILENCE]).all(axis=1)
        deficits = np.subtract(self._best_q6, self.scores_q6[np.arange(len(units)), units], dtype=np.float32) / Q6
        words_db = np.sort(self._levels_db[spoken])
        below_db = words_db[len(words_db) * 3 // 4] - self._levels_db if len(words_db) else 0 * self._levels_db
        loudness = np.interp(below_db, [AS_LOUD_DB, FAINT_DB], [1, 0]).astype(np.float32)
        return Fit(spoken, rushed, deficits * spoken, self._silence_deficits * loudness * ~spoken)

    @cached_property
    def speech_cues(self) -> Cues:
        """Evidence on whether the sound was speech at all, which no grammar changes."""
        heard, span = self.heard, slice(self.heard.speech_start, self.heard.speech_end)
        return {
            "bias": 1,
            "above_silence": min(heard.above_silence, 12) / 4,
            "barely_speech": min(0, heard.above_silence - 2.5),
            "peak_above_silence": min(float(self._silence_deficits[span].max()), 20) / 4,
            "speech_length": math.log(heard.speech_frames * self.utterance.step / 50),
            "above_floor": min(float(self.utterance.above_floor_q8[span].mean()) * DB_PER_Q8, 30) / 15,
        }

    def sentence_cues(self, excused: slice = slice(0)) -> Cues:
        """Evidence on whether a sentence of the grammar was said, leaving aside the `excused` frames."""
        fit, counted = self.fit, np.ones(len(self.scores_q6), np.float32)
        counted[excused] = 0
        words, gaps = fit.word_deficits * counted, fit.gap_deficits * counted
        frames, gap_stretch = max(1.0, float(fit.spoken @ counted)), math.log1p(_worst_stretch(gaps, SMALL_ALLOWANCE))
        return {
            **self.speech_cues,
            "length": math.log(frames * self.utterance.step / 100),
            "stretch": math.sqrt(_worst_stretch(words + gaps, ALLOWANCE)),
            "gross_stretch": math.log1p(_worst_stretch(words + gaps, LARGE_ALLOWANCE)),
            "mean_deficit": float(words.sum()) / frames,
            "gap_stretch": gap_stretch,
            "gap_stretch_in_quiet": gap_stretch * self.speech_cues["above_floor"],
            "rushed_stretch": math.log1p(
                _worst_stretch(words * fit.rushed, SMALL_ALLOWANCE)
            ),  # a word that was not said
            "unfinished": _squash(self.heard.leader.score - self.heard.sentences[0].score),
        }

    def word_cues(self, word: HeardWord) -> Cues:
        """Evidence on whether one word of the best sentence is right."""
        middle, deficits = (word.start + word.end) / 2, self.fit.word_deficits[word.start : word.end]
        agreement = sum(
            share
            for share, sentence in zip(self.shares, self.heard.sentences, strict=True)
            if any(each.text == word.text and each.start <= middle <= each.end for each in sentence.words)
        )
        return {
            "bias": 1,
            "stretch": math.sqrt(_worst_stretch(deficits, ALLOWANCE)),
            "mean_deficit": _squash(4 * float(deficits.mean())),
            "length": math.log(len(deficits) * self.utterance.step / 30),
            "agreement": _log_odds(agreement),
        }

    @cached_property
    def is_speech(self) -> float:
        return chance(self.calibration.speech, self.speech_cues)

    @cached_property
    def in_grammar(self) -> float:
        return chance(self.calibration.sentence, self.sentence_cues())

    @cached_property
    def shares(self) -> list[float]:
        return self.calibration.shares(self.heard)

    @cached_property
    def word_confidences(self) -> list[float]:
        return [chance(self.calibration.word, self.word_cues(word)) for word in self.heard.sentences[0].words]
