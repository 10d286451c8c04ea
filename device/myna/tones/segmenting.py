"""Finds the syllables in speech: by forced alignment to a toneless prompt, or with none by a loop of all syllables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from myna.base.arrays import Floats, Int16s
from myna.features.edges import frame_levels_q8, tighten
from myna.model.acoustic_model import Model
from myna.model.scorer import Scorer
from myna.search.graph import FINAL, SILENCE, Phones, WordGraph, compile_graph
from myna.search.hypotheses import Hypothesis, read_trace
from myna.search.viterbi import Q6, Search, SearchConfig
from myna.tones.tracks import LOW_DB, VOICED

LONGEST_SECONDS = 60
ALIGNMENT_BEAM = 300
LOOP_BEAM = 22
SYLLABLE_COST = 9
FILLER_START_COST = 10
FILLER_FRAME_COST = 7
FEWEST_SPEECH_OUTPUTS = 4
LONGEST_CARRY_FRAMES = 10
FIT_PRIOR_FRAMES = 15  # a short prompt needs a worse mean before it counts as not said

# Nwe's rules, for segments found without a prompt, in 10 ms frames.
SHORTEST_FRAMES = 9
WIDEST_JOIN_FRAMES = 12
LONGEST_JOINED_FRAMES = 110
FEWEST_VOICED_FRAMES = 3
FAINTEST_DB = 25  # below the loudest syllable


@dataclass(frozen=True)
class Segment:
    pinyin: str
    start: int  # in 10 ms frames
    end: int
    fit: float  # mean log score against the best unit's: near 0 when this syllable was said


@dataclass(frozen=True)
class Segmentation:
    segments: list[Segment]
    fit: float  # of the whole, with the sounds that no syllable accounts for


def true_spans(segments: Sequence[Segment], tracks: Floats, log_mel_q8: Int16s) -> list[tuple[int, int]]:
    """The search starts a voiceless initial a little before the last vowel has died, so the boundary waits for that."""
    spans = [[each.start, each.end] for each in segments]
    for before, after in pairwise(spans):
        voiced = tracks[after[0] : after[0] + min(LONGEST_CARRY_FRAMES, (after[1] - after[0]) // 2), VOICED]
        if before[1] == after[0] and not voiced.all():
            before[1] = after[0] = after[0] + int(voiced.argmin())
    return tighten([(start, end) for start, end in spans], frame_levels_q8(log_mel_q8))


class Segmenter:
    def __init__(self, model: Model, syllables: Sequence[str]) -> None:
        self._model, self._syllables = model, syllables
        self.score = Scorer(model).score
        self._step = model.acoustics.frames_per_output
        self._most_frames = LONGEST_SECONDS * 100 // self._step + 50
        self._spell = lru_cache(2000)(lambda syllable: model.look_up([syllable])[syllable])

    @staticmethod
    def holds_speech(scores_q6: Int16s) -> bool:
        """Alignment finds a place for a short prompt even in silence."""
        return int(np.count_nonzero(scores_q6[:, SILENCE])) >= FEWEST_SPEECH_OUTPUTS

    def graph_for(self, prompt: Sequence[str] | None) -> tuple[WordGraph, dict[str, list[Phones]]]:
        if prompt is None:
            return WordGraph([dict.fromkeys(self._syllables, 1)] * 2, {1}), self._model.look_up(self._syllables)
        return WordGraph.of_sentence(prompt), {syllable: self._spell(syllable) for syllable in prompt}

    def _segments(self, path: Hypothesis, frames: int) -> list[Segment]:
        """A syllable that the search put into the silence after the stream is squeezed into the last frame."""
        return [
            Segment(word.text, min(word.start * self._step, frames - 1), min(word.end * self._step, frames), fit)
            for word in path.words
            for fit in [word.score / (word.end - word.start)]
        ]

    def align(self, scores_q6: Int16s, prompt: Sequence[str], frames: int) -> Segmentation | None:
        """None when the speech cannot hold the prompt."""
        graph = compile_graph(*self.graph_for(prompt), self._model.units, filler_cost_q6=FILLER_START_COST * Q6)
        config = SearchConfig(ALIGNMENT_BEAM * Q6, 2000, len(scores_q6), filler_cost_q6=FILLER_FRAME_COST * Q6)
        search = Search(graph, scores_q6.shape[1], config)
        search.push(scores_q6)
        path = read_trace(search.trace(), graph.words, 0)
        if not path.words or not frames:
            return None
        spoken_frames = sum(word.end - word.start for word in path.words)
        # The gaps count only for what they lose beyond the small, steady loss of silence in noise.
        word_score = sum(word.score for word in path.words)
        gap_score = min(0, path.score - word_score + 0.5 * (len(scores_q6) - spoken_frames))
        return Segmentation(self._segments(path, frames), (word_score + gap_score) / (spoken_frames + FIT_PRIOR_FRAMES))

    @cached_property
    def _loop(self) -> tuple[Search, list[str]]:
        words = WordGraph([dict.fromkeys(self._syllables, 0)], {0})
        graph = compile_graph(words, self.graph_for(None)[1], self._model.units, SYLLABLE_COST * Q6)
        config = SearchConfig(LOOP_BEAM * Q6, 300, self._most_frames)
        return Search(graph, self._model.unit_count, config), graph.words

    def find(self, scores_q6: Int16s, tracks: Floats) -> list[Segment]:
        search, words = self._loop
        search.reset()
        search.push(scores_q6)
        spans = search.trace(FINAL)
        path = read_trace(spans if len(spans) else search.trace(0), words, 0)
        return self._discard(self._merge(self._segments(path, len(tracks))), tracks) if len(tracks) else []

    def _continues(self, first: Segment, second: Segment) -> bool:
        """A long third tone can break in two at its creak. The second piece is then short, or only the same final."""
        gap, length = second.start - first.end, second.end - first.start
        first_phones, second_phones = (self._spell(each.pinyin)[0] for each in (first, second))
        only_final = second.pinyin[0] in "aeo" or (second.pinyin[0] in "yw" and second_phones[-1] == first_phones[-1])
        fragment = gap > 0 and min(each.end - each.start for each in (first, second)) < SHORTEST_FRAMES
        same_sound = only_final and (second_phones[-1] == first_phones[-1] or second.fit < -1)
        return gap <= WIDEST_JOIN_FRAMES and length <= LONGEST_JOINED_FRAMES and (fragment or same_sound)

    def _merge(self, segments: list[Segment]) -> list[Segment]:
        merged: list[Segment] = []
        for each in segments:
            if merged and self._continues(merged[-1], each):
                longer = max(merged[-1], each, key=lambda piece: piece.end - piece.start)
                merged[-1] = replace(longer, start=merged[-1].start, end=each.end)
            else:
                merged.append(each)
        return merged

    @staticmethod
    def _discard(segments: list[Segment], tracks: Floats) -> list[Segment]:
        """Drops clicks, breaths and far voices."""
        voiced = [each for each in segments if tracks[each.start : each.end, VOICED].sum() >= FEWEST_VOICED_FRAMES]
        peaks_db = [tracks[each.start : each.end, LOW_DB].max() for each in voiced]
        return [each for each, peak_db in zip(voiced, peaks_db, strict=True) if peak_db > max(peaks_db) - FAINTEST_DB]
