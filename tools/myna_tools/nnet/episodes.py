"""Short runs of words, cut from the training speech, said another way and put in random surroundings."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from myna.base.arrays import Floats, Int16s
from myna.base.errors import MynaError
from myna.features.frontend import HOP_SAMPLES, WINDOW_SAMPLES, log_mel
from myna.search.graph import FIRST_HALF, SECOND_HALF, SILENCE
from myna_tools.augment.augmenter import FOR_NETWORKS, Severity, at_speed
from myna_tools.augment.filters import from_db
from myna_tools.common.randomness import Random, log_uniform, pick
from myna_tools.hmm.alignment import FEATURE_FRAMES_PER_LABEL, Alignment
from myna_tools.prepare.workspace import Workspace

WORST_FITS_DROPPED = 0.03  # mostly readers who strayed from the transcript
LABEL_SAMPLES = FEATURE_FRAMES_PER_LABEL * HOP_SAMPLES
FIRST_LABEL_SAMPLE = (WINDOW_SAMPLES - HOP_SAMPLES) // 2
SHORT_RECORDING_BONUS_LABELS = 60  # words said alone are what a kiosk hears, and are few in a corpus


@dataclass(frozen=True)
class Episode:
    samples: Floats
    labels: Int16s  # a context label for every LABEL_SAMPLES

    @property
    def speaking(self) -> slice:
        spoken = np.flatnonzero(self.labels != SILENCE)
        return slice(spoken[0] * LABEL_SAMPLES, (spoken[-1] + 1) * LABEL_SAMPLES) if len(spoken) else slice(None)


def _face_silence(labels: Int16s, half: int, phone_count: int) -> None:
    """A phone at a cut has lost its neighbour; `labels` starts at the cut."""
    edge = labels[0]
    if edge > SILENCE and edge // phone_count**2 == half:
        labels[: np.argmax(labels != edge)] = edge - edge % phone_count + SILENCE


def _background(blocks: Int16s, labels: Int16s, count: int, random: Random) -> Int16s:
    """Random blocks from the quieter half of a recording's pauses."""
    silent = np.flatnonzero(labels == SILENCE)
    if len(silent) < 6:
        return np.zeros((count, LABEL_SAMPLES), np.int16)
    quiet = silent[np.argsort(blocks[silent].max(axis=1))[: len(silent) // 2]]
    return blocks[random.choice(quiet, count)]


class Episodes:
    def __init__(
        self,
        work: Workspace,
        alignments: Sequence[Alignment],
        phone_count: int,
        held_out: bool,
        severity: Severity = FOR_NETWORKS,
        dropped_share: float = WORST_FITS_DROPPED,
    ) -> None:
        self._work = work
        self._alignments = alignments
        self._phone_count = phone_count
        fits = np.array([each.fit for each in alignments])
        spoken = np.array([np.count_nonzero(each.labels > SILENCE) for each in alignments])
        chosen = (work.index.held_out == held_out) & (spoken > 0)
        if not chosen.any():
            raise MynaError("the recordings cannot be aligned with their text; check that the two belong together")
        usable = chosen & (fits >= np.quantile(fits[chosen], dropped_share))
        weights = (spoken + SHORT_RECORDING_BONUS_LABELS) * usable
        self._cumulative_shares = np.cumsum(weights) / weights.sum()
        self.augmenter = work.augmenter(severity, held_out)

    def draw_utterance(self, random: Random) -> int:
        return int(np.searchsorted(self._cumulative_shares, random.random(), side="right"))

    def _word_edges(self, utterance: int) -> list[int]:
        alignment = self._alignments[utterance]
        return [*np.flatnonzero(alignment.word_starts).tolist(), len(alignment.labels)]

    def word_lengths(self, utterance: int) -> list[int]:
        """In labels."""
        spoken = self._alignments[utterance].labels != SILENCE
        return [int(spoken[start:end].sum()) for start, end in pairwise(self._word_edges(utterance))]

    def draw_words(self, utterance: int, count: int, random: Random) -> range:
        """A query ends at a pause, where speech slows and falls, so most runs do too."""
        edges, labels = self._word_edges(utterance), self._alignments[utterance].labels
        words = len(edges) - 1
        ends = range(min(count, words), words + 1)
        if random.random() < 0.6:
            end = pick([at for at in ends if at == words or labels[edges[at] - 1] == SILENCE], random)
        else:
            end = pick(ends, random)
        return range(end - ends[0], end)

    def cut(self, utterance: int, words: range, random: Random, around: Sequence[int] | None = None) -> Episode:
        """Those words, with so many labels of the recording's own background before and after, or a random number."""
        all_labels, edges = self._alignments[utterance].labels, self._word_edges(utterance)
        blocks = self._work.samples(utterance)[FIRST_LABEL_SAMPLE:][: len(all_labels) * LABEL_SAMPLES]
        blocks = blocks.reshape(-1, LABEL_SAMPLES)
        start, end, spoken = edges[words.start], edges[words.stop], np.flatnonzero(all_labels != SILENCE)
        cropped = around is None and random.random() < 0.12  # as recordings are trimmed, or a button is pressed
        # Keep some of the true pause on either side: it holds the breath and the echo.
        start = max(start - int(random.integers(2 if cropped else 15)), int(spoken[spoken < start].max(initial=-1)) + 1)
        end = min(end, int(spoken[spoken < end].max() + 1 + random.integers(3 if cropped else 20)))
        labels = all_labels[start:end].copy()
        _face_silence(labels, FIRST_HALF, self._phone_count)
        _face_silence(labels[::-1], SECOND_HALF, self._phone_count)

        if around is None:
            around = [0, 0] if cropped else random.exponential([8, 7]).astype(int).tolist()
        before, after = around
        background = _background(blocks, all_labels, before + after, random)
        samples = np.concatenate([background[:before], blocks[start:end], background[before:]], dtype=np.float32)
        labels = np.pad(labels, (before, after), constant_values=SILENCE)
        if random.random() < 0.08:  # a recorder that suppresses noise
            samples[labels == SILENCE] *= from_db(-random.uniform(5, 35))
        return Episode(samples.ravel(), labels)

    def noise_alone(self, labels: int, random: Random) -> Episode:
        return Episode(self.augmenter.noise(labels * LABEL_SAMPLES, random), np.full(labels, SILENCE, np.int16))

    def hear(self, episode: Episode, random: Random, speed: float = 1, tempo: float = 1) -> tuple[Int16s, Int16s]:
        """Log mel frames and the label of each. `speed` changes the voice, and `tempo` is the rate of speech."""
        samples = at_speed(np.pad(episode.samples, (FIRST_LABEL_SAMPLE, WINDOW_SAMPLES)), speed)
        start, end, _ = episode.speaking.indices(len(episode.samples))
        log_mel_q8 = log_mel(self.augmenter.surround(samples, random, slice(int(start / speed), int(end / speed) + 1)))
        frames = np.arange(0.5, len(log_mel_q8), tempo / speed).astype(np.intp)
        middles = (frames * HOP_SAMPLES + WINDOW_SAMPLES / 2) * speed - FIRST_LABEL_SAMPLE
        labels = episode.labels.take((middles // LABEL_SAMPLES).astype(np.intp), mode="clip")
        return log_mel_q8[frames], labels

    def draw(self, random: Random, lead_in_share: float = 0) -> tuple[Int16s, Int16s]:
        """Log mel frames and their labels. That share of them start with a long stretch of background."""
        kind = random.random()
        if kind < 0.09:
            return self.hear(self.noise_alone(int(random.integers(15, 100)), random), random)
        utterance = self.draw_utterance(random)
        words = self.draw_words(
            utterance, int(random.integers(1, 3) if kind < 0.42 else random.integers(3, 15)), random
        )
        around = random.integers([60, 15]).tolist() if random.random() < lead_in_share else None
        # A word from running speech is about half as long as it is when said alone.
        from_sentence = len(words) < 3 < len(self._work.utterances[utterance].words)
        tempo = log_uniform(0.6, 1.05, random) if from_sentence else log_uniform(0.8, 1.35, random)
        return self.hear(self.cut(utterance, words, random, around), random, self.augmenter.speed(random), tempo)
