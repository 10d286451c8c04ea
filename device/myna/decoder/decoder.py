"""Races a grammar against the free phone path over a stream of scores, and gives each utterance as it ends."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from myna.base.arrays import Int16s
from myna.base.native import ffi, int16_pointer, lib, owned
from myna.features.frontend import DB_PER_Q8, FRAME_SECONDS
from myna.model.acoustic_model import Model
from myna.search.graph import FINAL, HESITATION, Phones, WordGraph, compile_graph
from myna.search.hesitations import with_hesitations
from myna.search.hypotheses import Heard, Hypothesis, read_trace
from myna.search.viterbi import Q6, Search, SearchConfig

# See myna_endpoint_config in csrc/myna.h.
ENDPOINT_SECONDS = {
    "closed_pause_frames": 0.02,
    "open_pause_frames": 1.2,
    "inner_pause_frames": 2.0,
    "stray_pause_frames": 0.6,
    "least_speech_frames": 0.1,
}
LOUD_DB = 15
FAINT_DB = 4
LONGEST_UTTERANCE_SECONDS = 20
MOST_ACTIVE_STATES = 1500
MOST_ACTIVE_FREE_STATES = 40
RIVALS = 4  # sentences that confidence is shared among


class Decoder:
    def __init__(
        self,
        model: Model,
        words: WordGraph,
        pronunciations: Mapping[str, Sequence[Phones]],
        nbest: int = 1,
        endpoint_seconds: Mapping[str, float] = ENDPOINT_SECONDS,
        spotting: bool = False,
    ) -> None:
        weights = {name: round(weight * Q6) for name, weight in vars(model.weights).items()}
        frame_seconds = FRAME_SECONDS * model.acoustics.frames_per_output
        frames, self._unit_count = round(LONGEST_UTTERANCE_SECONDS / frame_seconds), model.unit_count
        if words.is_bigram:  # it has its own hesitations
            weights["beam"] *= 1 if words.back_offs else 2  # word pairs leave no way round a word that is badly said
        elif model.hesitations and not spotting:
            asides = {
                HESITATION + at: [model.spell(each.split()) for each in ways] for at, ways in model.hesitations.items()
            }
            words, pronunciations = with_hesitations(words, model.hesitations), {**pronunciations, **asides}
        graph = compile_graph(words, pronunciations, model.units, weights["word_cost"], weights["filler_start_cost"])
        # Whoever asks for alternatives wants the far ones too.
        kept = max(nbest, RIVALS), weights["beam" if nbest > 1 else "nbest_beam"]
        config = SearchConfig(weights["beam"], MOST_ACTIVE_STATES, frames, *kept, weights["filler_frame_cost"])
        self._words, self._nbest = graph.words, max(nbest, RIVALS)
        self._rival_beam = model.weights.nbest_beam
        self._grammar = Search(graph, self._unit_count, config)
        self._free_path = Search(
            model.free_path,
            self._unit_count,
            SearchConfig(weights["free_beam"], MOST_ACTIVE_FREE_STATES, frames),
        )
        endpoint = {name: round(seconds / frame_seconds) for name, seconds in endpoint_seconds.items()} | {
            "well_fitting_cost_q6": weights["well_fitting_frame_cost"],
            "spotting": spotting,
            "loud_q8": round(LOUD_DB / DB_PER_Q8),
            "faint_q8": round(FAINT_DB / DB_PER_Q8),
        }
        self._endpoint = ffi.new("myna_endpoint_config *", endpoint)
        handle = lib.myna_decoder_create(self._grammar.handle, self._free_path.handle, self._endpoint)
        self._handle = owned(handle, lib.myna_decoder_destroy, "listener")
        self._utterance = lib.myna_decoder_utterance(self._handle)
        self._most_frames = frames
        self.reset()

    def reset(self) -> None:
        lib.myna_decoder_reset(self._handle)
        self._levels_q8, self._frames = np.zeros(0, np.int16), 0  # of the latest frames; so far

    def _trace(self, flags: int, rank: int = 0) -> Hypothesis | None:
        spans = self._grammar.trace(flags, rank)
        return read_trace(spans, self._words, self._utterance.first_frame) if len(spans) else None

    def _heard(self) -> Heard:
        sentences: list[Hypothesis] = []
        while len(sentences) < self._nbest and (sentence := self._trace(FINAL, len(sentences))):
            sentences.append(sentence)
        utterance = self._utterance
        return Heard(
            sentences,
            sum(each.score >= sentences[0].score - self._rival_beam for each in sentences[:RIVALS]),
            self._trace(0) or Hypothesis([], 0),
            utterance.first_frame + utterance.speech_start_frame,
            utterance.first_frame + utterance.speech_end_frame,
            above_silence=utterance.above_silence_q6 / Q6 / utterance.speech_frames,
            capped=utterance.ending == lib.MYNA_ENDED_BY_CAP,
            first_frame=utterance.first_frame,
            above_floor_q8=self._levels_q8[utterance.first_frame - self._frames :],
        )

    def push(self, scores_q6: Int16s, above_floor_q8: Int16s) -> Iterator[Heard]:
        scores, levels = int16_pointer(scores_q6, self._unit_count), int16_pointer(above_floor_q8)
        done, frames = 0, min(len(scores_q6), len(above_floor_q8))
        while done < frames:
            taken = lib.myna_decoder_push(self._handle, scores + done * self._unit_count, levels + done, frames - done)
            self._levels_q8 = np.concatenate([self._levels_q8[-self._most_frames :], above_floor_q8[done:][:taken]])
            self._frames += taken
            done += taken
            if self._utterance.ending != lib.MYNA_LISTENING:
                yield self._heard()

    @property
    def in_utterance(self) -> bool:
        enough_speech = self._utterance.speech_frames >= self._endpoint.least_speech_frames
        return bool(enough_speech and self._utterance.ending == lib.MYNA_LISTENING)

    def partial(self) -> Hypothesis | None:
        return self._trace(0) if self.in_utterance else None

    def finish(self) -> Iterator[Heard]:
        """The utterance that the end of the stream cuts off, if there is one."""
        if self.in_utterance:
            yield self._heard()
