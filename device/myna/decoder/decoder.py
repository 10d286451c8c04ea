"""Races a grammar against the free phone path over a stream of scores, and says where each utterance ends."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

from myna.base.arrays import Int16s
from myna.base.native import ffi, int16_pointer, lib, owned
from myna.decoder.pauses import USUAL_PAUSES, Pauses
from myna.decoder.rivals import Rivals
from myna.features.frontend import DB_PER_Q8, FRAME_SECONDS
from myna.model.acoustic_model import Model
from myna.search.graph import FINAL, Phones, WordGraph, compile_graph
from myna.search.hesitations import with_hesitations
from myna.search.hypotheses import Heard, Hypothesis, read_trace
from myna.search.miscounts import with_miscounts
from myna.search.viterbi import Q6, Search, SearchConfig

LEAST_SPEECH_SECONDS = 0.1
LEAD_IN_SECONDS = 0.3  # before the search started, where a faint first sound may lie
LOUD_DB = 15
FAINT_DB = 4
LONGEST_UTTERANCE_SECONDS = 20
MOST_ACTIVE_STATES = 1500
MOST_ACTIVE_FREE_STATES = 40


@dataclass(frozen=True)
class Ended:
    """An utterance's frames in the stream. The times in `heard` count from the first of them."""

    start: int
    end: int
    heard: Heard


class Decoder:
    """With no `pauses`, nothing but the cap on its length ends an utterance."""

    def __init__(
        self,
        model: Model,
        words: WordGraph,
        pronunciations: Mapping[str, Sequence[Phones]],
        nbest: int = 1,
        pauses: Pauses | None = USUAL_PAUSES,
        spotting: bool = False,
    ) -> None:
        weights = {name: round(weight * Q6) for name, weight in vars(model.weights).items()}
        frame_seconds = FRAME_SECONDS * model.acoustics.frames_per_output
        frames, self._unit_count = round(LONGEST_UTTERANCE_SECONDS / frame_seconds), model.unit_count
        if words.is_bigram:  # it has its own hesitations
            weights["beam"] *= 1 if words.back_offs else 2  # word pairs leave no way round a word that is badly said
        elif not spotting:
            words = with_hesitations(with_miscounts(words), model.hesitations)
            pronunciations = {**pronunciations, **model.hesitation_phones}
        graph = compile_graph(words, pronunciations, model.units, weights["word_cost"], weights["filler_start_cost"])
        self._rivals = Rivals(graph.words, pronunciations)
        # Whoever asks for alternatives wants the far ones too.
        kept = max(nbest, self._rivals.count), weights["beam" if nbest > 1 else "nbest_beam"]
        config = SearchConfig(weights["beam"], MOST_ACTIVE_STATES, frames, *kept, weights["filler_frame_cost"])
        self._words, self._nbest = graph.words, max(nbest, self._rivals.count)
        self._rival_beam, self._lead_in = model.weights.nbest_beam, round(LEAD_IN_SECONDS / frame_seconds)
        self._grammar = Search(graph, self._unit_count, config)
        self._free_path = Search(
            model.free_path,
            self._unit_count,
            SearchConfig(weights["free_beam"], MOST_ACTIVE_FREE_STATES, frames),
        )
        endpoint = {
            f"{name}_pause_frames": round(seconds / frame_seconds) if pauses else frames
            for name, seconds in asdict(pauses or USUAL_PAUSES).items()
            if name != "amend"
        } | {
            "least_speech_frames": round(LEAST_SPEECH_SECONDS / frame_seconds),
            "well_fitting_cost_q6": weights["well_fitting_frame_cost"],
            "spotting": spotting,
            "loud_q8": round(LOUD_DB / DB_PER_Q8),
            "faint_q8": round(FAINT_DB / DB_PER_Q8),
        }
        self._endpoint = ffi.new("myna_endpoint_config *", endpoint)
        handle = lib.myna_decoder_create(self._grammar.handle, self._free_path.handle, self._endpoint)
        self._handle = owned(handle, lib.myna_decoder_destroy, "decoder")
        self._utterance = lib.myna_decoder_utterance(self._handle)
        self.reset()

    def reset(self) -> None:
        lib.myna_decoder_reset(self._handle)
        self._frames = self._last_end = 0  # so far; of the utterance before

    def _trace(self, flags: int, rank: int, first_frame: int) -> Hypothesis | None:
        spans = self._grammar.trace(flags, rank)
        return read_trace(spans, self._words, first_frame) if len(spans) else None

    def _ended(self) -> Ended:
        utterance = self._utterance
        lead_in = min(self._lead_in, utterance.first_frame - self._last_end)
        sentences: list[Hypothesis] = []
        while len(sentences) < self._nbest and (sentence := self._trace(FINAL, len(sentences), lead_in)):
            sentences.append(sentence)
        sentences = self._rivals.ranked(sentences)
        heard = Heard(
            sentences,
            sum(each.score >= sentences[0].score - self._rival_beam for each in sentences[: self._rivals.count]),
            self._trace(0, 0, lead_in) or Hypothesis([], 0),
            lead_in + utterance.speech_start_frame,
            lead_in + utterance.speech_end_frame,
            utterance.speech_frames,
            above_silence=utterance.above_silence_q6 / Q6 / utterance.speech_frames,
            capped=utterance.ending == lib.MYNA_ENDED_BY_CAP,
        )
        self._last_end = self._frames
        return Ended(utterance.first_frame - lead_in, self._frames, heard)

    def push(
        self, scores_q6: Int16s, above_floor_q8: Int16s, sounds_finished: Callable[[Hypothesis], bool] | None = None
    ) -> Iterator[Ended]:
        """`sounds_finished` is asked about a sentence that could go on, at the shorter pause."""
        scores, levels = int16_pointer(scores_q6, self._unit_count), int16_pointer(above_floor_q8)
        done, frames = 0, min(len(scores_q6), len(above_floor_q8))
        while done < frames:
            taken = lib.myna_decoder_push(self._handle, scores + done * self._unit_count, levels + done, frames - done)
            self._frames += taken
            done += taken
            if self._utterance.ending == lib.MYNA_PAUSED:
                sentence = self.partial()
                if sounds_finished and sentence and sentence.words and sounds_finished(sentence):
                    lib.myna_decoder_end(self._handle)
            if self._utterance.ending >= lib.MYNA_ENDED_BY_PAUSE:
                yield self._ended()

    @property
    def in_utterance(self) -> bool:
        enough_speech = self._utterance.speech_frames >= self._endpoint.least_speech_frames
        return bool(enough_speech and self._utterance.ending < lib.MYNA_ENDED_BY_PAUSE)

    def partial(self) -> Hypothesis | None:
        """Its times count from the start of the stream."""
        return self._trace(0, 0, self._utterance.first_frame) if self.in_utterance else None

    def finish(self) -> Iterator[Ended]:
        """The utterance that the end of the stream cuts off, if there is one."""
        if self.in_utterance:
            yield self._ended()

    def decode(self, scores_q6: Int16s, above_floor_q8: Int16s) -> Heard | None:
        """Searches one finished utterance. None if it holds no speech."""
        self.reset()
        ended = next(self.push(scores_q6, above_floor_q8), None) or next(self.finish(), None)
        return ended.heard if ended else None
