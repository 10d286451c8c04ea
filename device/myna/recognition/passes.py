"""Searches a finished utterance with the streaming network's scores, or with the encoder's beside them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from myna.base.arrays import Int16s
from myna.decoder.decoder import Decoder
from myna.decoder.utterance import Utterance
from myna.model.acoustic_model import Model
from myna.model.confidence import Calibration
from myna.model.folder import reporting_damage
from myna.recognition.evidence import Evidence
from myna.search.graph import Phones, WordGraph
from myna.search.hypotheses import Heard

MARGIN_FRAMES = 12  # of scores, around the speech
ENCODER_SHARE_Q4 = 10  # of the combined scores


def combined_scores_q6(model: Model, utterance: Utterance, heard: Heard) -> Int16s:
    """The encoder hears only the speech and a margin, since silence costs it as much."""
    assert model.encoder is not None
    scores_q6, start = utterance.scores_q6.copy(), max(0, heard.speech_start - MARGIN_FRAMES)
    log_mel_q8 = utterance.log_mel_q8[start * utterance.step : (heard.speech_end + MARGIN_FRAMES) * utterance.step]
    if len(log_mel_q8) >= utterance.step:
        with reporting_damage(model.folder):
            second_q6 = model.encoder.score(log_mel_q8)
        first_q6 = scores_q6[start : start + len(second_q6)]
        first_q6 += (np.subtract(second_q6, first_q6, dtype=np.int32) * ENCODER_SHARE_Q4 >> 4).astype(np.int16)
    return scores_q6


class Passes:
    """Each pass gives None for an utterance in which it finds no speech. `rerank` may reorder the best sentences."""

    def __init__(
        self,
        model: Model,
        words: WordGraph,
        pronunciations: Mapping[str, Sequence[Phones]],
        nbest: int = 1,
        rerank: Callable[[Heard, Utterance], Heard] | None = None,
    ) -> None:
        self._model, self._words, self._pronunciations = model, words, pronunciations
        self._nbest, self._rerank = nbest, rerank

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self._model, self._words, self._pronunciations, self._nbest, pauses=None)

    def _evidence(
        self, utterance: Utterance, scores_q6: Int16s, heard: Heard | None, calibration: Calibration
    ) -> Evidence | None:
        if not (heard := heard or self._decoder.decode(scores_q6, utterance.above_floor_q8)):
            return None
        heard = self._rerank(heard, utterance) if self._rerank and heard.sentences else heard
        return Evidence(utterance, scores_q6, heard, self._model, calibration, self._pronunciations)

    def first(self, utterance: Utterance) -> Evidence | None:
        return self._evidence(utterance, utterance.scores_q6, utterance.heard, self._model.calibration)

    def second(self, first: Evidence) -> Evidence | None:
        assert self._model.second_calibration is not None
        scores_q6 = combined_scores_q6(self._model, first.utterance, first.heard)
        return self._evidence(first.utterance, scores_q6, None, self._model.second_calibration)
