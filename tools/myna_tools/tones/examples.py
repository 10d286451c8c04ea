"""Draws training examples for the tone classifier. Few voices are open, so it makes more from their contours."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from myna.base.arrays import Floats, Int8s
from myna.tones.classifier import TONES
from myna.tones.features import POINTS, Indices, Profiles, describe, mean_pitch, profile
from myna.tones.tracks import CEPSTRA, FIRST_CEPSTRUM, GLIDE, PITCH, STRENGTH, VOICED
from myna_tools.common.randomness import Random

Mask = NDArray[np.bool_]

WORST_FITS_DROPPED = 0.02
RESYNTHESISED = 0.45  # of the steadily voiced lone syllables
USUAL_SEMITONES = (4.5, 14.0)  # 130 Hz for men and 225 Hz for women
COLOUR_DB = 5
TOWARDS_USUAL = 0.4
SPEAKER_DAMPING = 0.35  # a speaker's share grows as the amount of speech to the power of one less this
# Shares of the syllables drawn. Cut-outs are the first or last few syllables of longer speech, taken as if said alone.
SHARES = {"syllables": 0.22, "words": 0.24, "sentences": 0.49, "cut_outs": 0.05}
# The tone, then the range of Chao's level (1 to 5) at the start, at a turn and at the end, and of the turn's time.
SHAPES = np.array(
    [
        [1, 4.0, 5.0, -0.1, 0.2, -0.35, 0.2, 0.3, 0.6],  # the last two levels are relative to the first
        [1, 4.0, 5.0, -0.6, 0.0, -0.6, 0.1, 0.2, 0.6],
        [2, 2.2, 3.4, -0.5, 0.1, 1.0, 2.4, 0.15, 0.45],
        [2, 2.8, 3.8, -1.3, -0.4, -0.3, 0.8, 0.3, 0.55],  # Taiwan's shallow second tone
        [3, 1.8, 2.8, -1.8, -1.0, -0.6, 1.6, 0.35, 0.6],
        [3, 2.0, 3.2, -1.7, -0.8, -2.1, -1.1, 0.4, 0.7],  # the half third, which only falls
        [3, 2.8, 3.7, -1.4, -0.5, -3.2, -1.8, 0.35, 0.6],  # Taiwan's falls from the middle of the voice
        [3, 2.8, 3.7, -1.4, -0.5, -3.2, -1.8, 0.35, 0.6],
        [4, 4.6, 5.6, -0.6, 0.1, -4.4, -2.4, 0.15, 0.45],
        [4, 4.6, 5.6, -0.5, 0.1, -2.8, -1.5, 0.2, 0.5],
    ]
)
_STEPS = np.linspace(0, 1, POINTS)


def _chance(random: Random, among: Mask, probability: float) -> Indices:
    return np.flatnonzero(among & (random.random(len(among)) < probability))


def _vary_voice(profiles: Profiles, voices: Floats, random: Random) -> None:
    """Another height, range, rate and microphone for each utterance."""
    utterances, points = profiles.utterances, profiles.points
    count = utterances[-1] + 1
    shift, stretch, rate = (
        random.normal(mean, sd, count)[utterances] for mean, sd in ((0, 1), (-0.08, 0.22), (-0.05, 0.2))
    )
    # The few voices that give most of the speech are high women and low men, so all are drawn towards the usual.
    shift += TOWARDS_USUAL * (np.where(voices[:, 0] < sum(USUAL_SEMITONES) / 2, *USUAL_SEMITONES) - voices[:, 0])
    stretch, rate = np.exp(stretch), np.exp(rate)
    points[..., PITCH] = (voices[:, :1] + shift[:, None]) + (points[..., PITCH] - voices[:, :1]) * stretch[:, None]
    points[..., GLIDE] *= stretch[:, None]
    colours = random.normal(0, COLOUR_DB, (count, 1, CEPSTRA)) / np.sqrt(np.arange(1, CEPSTRA + 1))
    points[..., FIRST_CEPSTRUM:] += colours[utterances]
    voices[:, 0] += shift + random.normal(0, 0.8, count)[utterances]
    voices[:, 1] *= stretch * np.exp(random.normal(0, 0.15, count))[utterances]
    for times in (profiles.start_seconds, profiles.seconds, profiles.onset_seconds):
        times *= rate


def _add_creak(points: Floats, chosen: Indices, random: Random) -> None:
    """Around the lowest point the voice loses its period, and the tracker loses it or halves it."""
    lowest = points[chosen, :, PITCH].argmin(axis=1)[:, None]
    creaky = (np.abs(np.arange(POINTS) - lowest) < random.uniform(1, 5, lowest.shape)) & (np.arange(POINTS) > 3)
    halved = random.random(lowest.shape) < 0.4
    points[chosen, :, STRENGTH] *= np.where(creaky, random.uniform(0.4, 0.9, creaky.shape), 1)
    points[chosen, :, VOICED] *= ~creaky | halved
    points[chosen, :, PITCH] -= creaky * halved * random.uniform(5, 12, lowest.shape)


def _slip_octave(points: Floats, chosen: Indices, random: Random) -> None:
    """In noise the tracker may follow half the pitch for part of a syllable."""
    first, second = random.integers(-6, POINTS + 6, (2, len(chosen), 1))
    points[chosen, :, PITCH] -= 12 * ((np.arange(POINTS) >= first) != (np.arange(POINTS) >= second))


def _bend_edges(points: Floats, chosen: Indices, random: Random) -> None:
    """An initial pushes the first periods up or down, and a closing glottis the last, whatever the tone."""
    size = (len(chosen), 1)
    start = random.normal(1, 2, size) * np.exp(-_STEPS * random.uniform(10, 30, size))
    end = random.normal(0.3, 1.8, size) * np.exp(-_STEPS[::-1] * random.uniform(8, 25, size))
    points[chosen, :, PITCH] += start + end
    points[chosen, :, GLIDE] += (start + end).clip(-2, 2)


def _resynthesise(profiles: Profiles, chosen: Indices, allowed: Mask, voices: Floats, random: Random) -> None:
    """Puts a made-up contour, of any tone, on a real syllable. That also cuts any tie between a sound and its tone."""
    shapes = SHAPES[random.integers(len(SHAPES), size=len(chosen))]
    start, turn, end, time = (random.uniform(shapes[:, at], shapes[:, at + 1])[:, None] for at in (1, 3, 5, 7))

    def eased(share: NDArray[np.float64]) -> NDArray[np.float64]:
        return 0.3 * share + 0.35 * (1 - np.cos(np.pi * share))

    levels = start + np.where(
        time > _STEPS, turn * eased(_STEPS / time), turn + (end - turn) * eased((_STEPS - time) / (1 - time))
    )
    level_semitones = random.uniform(1.3, 3.2, start.shape)
    contour = voices[chosen, :1] + (levels - 3.3) * level_semitones + random.normal(0, 0.12, levels.shape)
    profiles.points[chosen, :, PITCH] = profiles.points[chosen, :, GLIDE] = contour
    voices[chosen, 1] = 1.2 * level_semitones[:, 0]
    allowed[chosen] = shapes[:, :1] == np.arange(1, TONES + 1)


class ToneExamples:
    def __init__(self, corpus: dict[str, Any], held_out: bool) -> None:
        self._corpus = corpus
        self._firsts = np.flatnonzero(np.diff(corpus["utterances"], prepend=-1))
        self._lengths = np.diff(self._firsts, append=len(corpus["utterances"]))
        speakers, fits = corpus["speakers"], corpus["whole_fits"][self._firsts]
        usable = (corpus["held_out"][self._firsts] == held_out) & (fits >= np.quantile(fits, WORST_FITS_DROPPED))
        self._weights = usable * np.bincount(speakers)[speakers[self._firsts]] ** -SPEAKER_DAMPING

        self._speed_shifts = 12 * np.log2(corpus["speeds"])
        points = profile(corpus["tracks"], corpus["starts"], corpus["ends"], corpus["utterances"]).points
        self._lowest_shares = points[..., PITCH].argmin(axis=1) / (POINTS - 1)
        pitches, sizes = points[..., PITCH] - self._speed_shifts[:, None], np.maximum(np.bincount(speakers), 1)
        means = np.bincount(speakers, mean_pitch(points) - self._speed_shifts) / sizes
        spreads = np.sqrt(np.bincount(speakers, ((pitches - means[speakers, None]) ** 2).mean(axis=1)) / sizes)
        self._voices = np.column_stack([means[speakers] + self._speed_shifts, spreads[speakers]]).astype(np.float32)

    def _runs(self, kind: str, syllables: int, random: Random) -> tuple[Indices, Indices]:
        """The first syllable and the length of each run."""
        shortest, longest = {"syllables": (1, 1), "words": (2, 4), "sentences": (5, 999), "cut_outs": (2, 999)}[kind]
        weights = self._weights * ((self._lengths >= shortest) & (self._lengths <= longest))
        if not weights.any():
            return np.zeros(0, np.intp), np.zeros(0, np.intp)
        weights /= weights.sum()
        usual_length = 2 if kind == "cut_outs" else weights @ self._lengths
        chosen = random.choice(len(weights), int(syllables / usual_length) + 1, p=weights)
        firsts, lengths = self._firsts[chosen], self._lengths[chosen]
        if kind != "cut_outs":
            return firsts, lengths
        kept = np.minimum(random.choice([1, 1, 2, 2, 2, 3, 4], len(chosen)), lengths - 1)
        return firsts + (random.random(len(chosen)) < 0.6) * (lengths - kept), kept

    def draw(self, syllables: int, random: Random, varied: bool = True) -> tuple[Int8s, Mask]:
        """Features, and the tones that each syllable may have."""
        runs = [
            self._runs(kind, int(share * syllables), random)
            for kind, share in SHARES.items()
            if varied or kind != "cut_outs"
        ]
        firsts, lengths = (np.concatenate(each) for each in zip(*runs, strict=True))
        utterances = np.repeat(np.arange(len(firsts)), lengths)
        rows = np.arange(len(utterances)) + (firsts - np.cumsum(lengths) + lengths)[utterances]
        starts, ends, allowed = (self._corpus[name][rows] for name in ("starts", "ends", "allowed"))
        voices, alone = self._voices[rows], lengths[utterances] == 1
        if varied:
            # A third tone said alone may stop at its lowest point, and any recording may be cut short.
            halved = _chance(random, alone & allowed[:, 2] & (self._lowest_shares[rows] > 0.3), 0.25)
            kept = np.ones(len(rows))
            trimmed = _chance(random, alone, 0.25)
            kept[trimmed] = random.uniform(0.75, 1, len(trimmed))
            kept[halved] = np.minimum(1, self._lowest_shares[rows[halved]] + random.uniform(0, 0.15, len(halved)))
            ends = starts + np.maximum(
                1, np.rint((ends - starts) * kept).astype(np.intp) - random.integers(2, size=len(rows))
            )
        profiles = profile(self._corpus["tracks"], starts, ends, utterances)
        if varied:
            steady = profiles.points[..., VOICED].mean(axis=1) > 0.75
            _resynthesise(
                profiles, _chance(random, alone & steady & ~allowed[:, 2], RESYNTHESISED), allowed, voices, random
            )
            _bend_edges(profiles.points, _chance(random, alone, 0.5), random)
            rough = _chance(random, np.ones_like(alone), 0.3)
            profiles.points[rough, :, PITCH : GLIDE + 1] += random.normal(0, 0.35, (len(rough), POINTS, 1))
            _vary_voice(profiles, voices, random)
            _add_creak(profiles.points, _chance(random, allowed[:, 2] | allowed[:, 3], 0.08), random)
            _slip_octave(profiles.points, _chance(random, mean_pitch(profiles.points) > 10, 0.03), random)
            retimed = _chance(random, alone, 0.5)
            profiles.seconds[retimed] = np.exp(random.uniform(np.log(0.15), np.log(0.6), len(retimed)))
        voices *= (random.random(len(firsts)) < 0.25 * varied)[utterances, None]
        shares = self._corpus["neutral_shares"][self._corpus["syllables"][rows]]
        return describe(profiles, voices, shares), allowed
