"""Training batches: many short, distorted episodes, packed end to end as one long stream."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from myna.base.arrays import Floats, Int8s, Int16s
from myna.base.errors import MynaError
from myna.features.frontend import BANDS, Normaliser
from myna.model.network import NO_SOUND, quantise_features
from myna.search.graph import FIRST_HALF, SECOND_HALF, SILENCE
from myna_tools.augment import distortion
from myna_tools.augment.distortion import Random, from_db
from myna_tools.hmm.alignment import FEATURE_FRAMES_PER_LABEL, UNKNOWN, Alignment
from myna_tools.hmm.tying import to_units
from myna_tools.prepare.workspace import Workspace

WORST_FITS_DROPPED = 0.03  # mostly readers who strayed from the transcript


@dataclass(frozen=True)
class Episode:
    """Mel power and a context label for every frame."""

    power: Floats
    labels: Int16s


def _face_silence(labels: Int16s, half: int, phone_count: int) -> None:
    """A phone at a cut has lost its neighbour; `labels` starts at the cut."""
    edge = labels[0]
    if edge > SILENCE and edge // phone_count**2 == half:
        labels[: np.argmax(labels != edge)] = edge - edge % phone_count + SILENCE


class Episodes:
    """Cuts runs of words from the chosen utterances and puts them in random surroundings."""

    def __init__(self, work: Workspace, alignments: Sequence[Alignment], phone_count: int, held_out: bool) -> None:
        self._work = work
        self._alignments = alignments
        self._phone_count = phone_count
        fits = np.array([each.fit for each in alignments])
        spoken = np.array([np.count_nonzero(each.labels > SILENCE) for each in alignments])
        chosen = (work.index["held_out"] == held_out) & (spoken > 0)
        if not chosen.any():
            raise MynaError("the recordings cannot be aligned with their text; check that the two belong together")
        usable = chosen & (fits >= np.quantile(fits[chosen], WORST_FITS_DROPPED))
        self._cumulative_shares = np.cumsum(spoken * usable) / np.sum(spoken * usable)
        self.noises = work.noises
        self._usual_loudness = distortion.loudness(distortion.to_power(work.index["prior_q8"][None]))

    def draw_utterance(self, random: Random) -> int:
        return int(np.searchsorted(self._cumulative_shares, random.random(), side="right"))

    def word_count(self, utterance: int) -> int:
        return len(self._work.utterances[utterance].words)

    def cut(self, utterance: int, first_word: int, end_word: int, random: Random, tempo: float = 1) -> Episode:
        """Those words, between stretches of the recording's own background of random lengths."""
        alignment = self._alignments[utterance]
        starts = np.append(np.flatnonzero(alignment.word_starts), len(alignment.labels))
        labels = np.repeat(alignment.labels, FEATURE_FRAMES_PER_LABEL)
        start, end = starts[[first_word, end_word]] * FEATURE_FRAMES_PER_LABEL
        spoken, silent = np.flatnonzero(labels != SILENCE), np.flatnonzero(labels == SILENCE)
        # Keep some of the true pause on either side: it holds the breath and the echo.
        start = max(start - random.integers(30), spoken[spoken < start].max(initial=-1) + 1)
        end = min(end, spoken[spoken < end].max() + 1 + random.integers(40))
        frames = np.arange(start, end, tempo).astype(np.intp)
        labels = labels[frames]
        _face_silence(labels, FIRST_HALF, self._phone_count)
        _face_silence(labels[::-1], SECOND_HALF, self._phone_count)

        recording_q8 = self._work.log_mel_q8(utterance, in_room=random.random() < 0.35)
        before, after = (0, 0) if random.random() < 0.15 else random.exponential([20, 10]).astype(int)
        before += int(random.integers(120)) if random.random() < 0.15 else 0  # the normaliser settles on the noise
        background = silent if len(silent) > 10 else np.arange(len(recording_q8))
        levels = recording_q8[background].sum(axis=1)
        background = background[np.argsort(levels)[: len(levels) // 2 if len(silent) > 10 else 5]]
        around = background[random.integers(len(background), size=before + after)]
        power = distortion.to_power(recording_q8[np.concatenate([around[:before], frames, around[before:]])])
        return Episode(power, np.pad(labels, (before, after), constant_values=SILENCE))

    def noise_alone(self, frames: int, random: Random) -> Episode:
        return Episode(self.noises.draw(frames, random), np.full(frames, SILENCE, np.int16))

    def surround(self, episode: Episode, random: Random, lowest_snr_db: float = 0) -> Int16s:
        """Adds noise, a microphone and a level, and gives log mel frames."""
        power, speaking = episode.power * distortion.colour(random, 2), episode.labels != SILENCE
        power /= distortion.loudness(power[speaking] if speaking.any() else power)
        if random.random() < 0.75:
            noise = self.noises.draw(len(power), random) * from_db(
                -random.triangular(lowest_snr_db - 2, lowest_snr_db + 4, 32)
            )
            power = self.noises.mix(power, noise, random)
        elif random.random() < 0.25:  # a recorder that suppresses noise
            power[~speaking] *= from_db(-random.uniform(5, 35))
        gain_db = 5 + random.normal(0, 7) - (random.uniform(0, 25) if random.random() < 0.2 else 0)
        return distortion.to_log_mel_q8(
            power * (distortion.microphone(random) * self._usual_loudness * from_db(gain_db))
        )

    def draw(self, random: Random) -> tuple[Int16s, Int16s]:
        """Log mel frames and their labels."""
        kind = random.random()
        if kind < 0.1:
            episode = self.noise_alone(int(random.integers(30, 200)), random)
        else:
            utterance = self.draw_utterance(random)
            available = self.word_count(utterance)
            count = min(available, int(random.integers(1, 3) if kind < 0.4 else random.integers(3, 18)))
            first = int(np.clip(random.integers(-count // 2, available - count // 2 + 1), 0, available - count))
            episode = self.cut(utterance, first, first + count, random, tempo=np.exp(random.uniform(-0.27, 0.2)))
            episode = Episode(distortion.warp(episode.power, random, 0.13), episode.labels)
        return self.surround(episode, random), episode.labels


def _mask(features: Int8s, random: Random) -> None:
    for width in random.integers(0, 7, size=2):
        low = random.integers(BANDS - width + 1)
        features[:, low : low + width] = 0
    for start in random.integers(len(features), size=random.poisson(len(features) / 150)):
        features[start : start + random.integers(2, 9)] = 0


def draw_batch(
    episodes: Episodes, prior_q8: Int16s, tying: Int16s, frames: int, random: Random
) -> tuple[Int8s, Int16s]:
    """Network input for `frames` frames, and the unit of each output."""
    features = np.full((frames, BANDS), NO_SOUND, np.int8)
    labels = np.full(frames, SILENCE, np.int16)
    normaliser = Normaliser(prior_q8)
    at = 0
    while at < frames:
        log_mel_q8, spoken = (each[: frames - at] for each in episodes.draw(random))
        if random.random() < 0.75:  # otherwise the mean is the last speaker's, as it is at a kiosk
            normaliser.reset()
        span = slice(at, at + len(spoken))
        features[span], labels[span] = quantise_features(normaliser.push(log_mel_q8)[0]), spoken
        if random.random() < 0.7:
            _mask(features[span], random)
        # The gaps teach the network the edges of a stream.
        at = span.stop + (int(4 + random.exponential(12)) if random.random() < 0.5 else 0)
    labels[-20:] = UNKNOWN  # the network cannot look past the end of the batch
    return features, to_units(labels[FEATURE_FRAMES_PER_LABEL - 1 :: FEATURE_FRAMES_PER_LABEL], tying)
