"""Ranks an utterance's best sentences again, by how well the tones that were heard suit each."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from myna.base.arrays import Floats
from myna.decoder.rivals import RIVALS
from myna.decoder.utterance import Utterance
from myna.features.frontend import HOP_SAMPLES, log_mel
from myna.features.pitch import pitch
from myna.grammar.characters import Characters
from myna.model.folder import reporting_damage
from myna.search.hypotheses import Heard, Hypothesis
from myna.tones.classifier import ToneModel
from myna.tones.features import profile
from myna.tones.segmenting import SYLLABLE_COST
from myna.tones.tracks import measure_tracks

USUAL_SHARES = np.array([0.22, 0.23, 0.17, 0.32, 0.06])  # of the five tones in speech
STRAY_SHARE = 0.05  # of syllables, whose pitch says nothing: an accent, creak or a wrong reading
LEAD_IN_FRAMES = 30  # let the pitch tracker settle


def _log_ratio(chances: Floats, tones: list[int]) -> float:
    """Against a syllable of unknown tone, so that sentences of different lengths compare fairly."""
    columns = np.array(tones, np.intp) - 1
    ratio = chances[columns].sum() / USUAL_SHARES[columns].sum() if tones else 1
    return float(np.log(STRAY_SHARE + (1 - STRAY_SHARE) * ratio))


def _pauses(sentence: Hypothesis) -> list[bool]:
    return [*(this.end < following.start for this, following in pairwise(sentence.words)), True]


def _log_ratios(sentences: list[Hypothesis], utterance: Utterance, characters: Characters, tones: ToneModel) -> Floats:
    spans = np.array([(word.start, word.end) for each in sentences for word in each.words])
    spans *= utterance.step
    first = max(0, int(spans.min()) - LEAD_IN_FRAMES)
    samples = utterance.samples[first * HOP_SAMPLES : int(spans.max()) * HOP_SAMPLES]
    tracks = measure_tracks(pitch(samples), log_mel(samples))
    if not len(tracks):
        return np.zeros(len(sentences), np.float32)
    starts, ends = np.minimum(spans - first, [len(tracks) - 1, len(tracks)]).T
    owners = np.repeat(np.arange(len(sentences)), [len(each.words) for each in sentences])
    with reporting_damage(tones.folder):
        read = [pair for each in sentences for pair in characters.read(each.texts, _pauses(each))]
        chances = tones.classify(profile(tracks, starts, ends, owners), [pinyin for pinyin, _ in read])
    return np.bincount(owners, list(map(_log_ratio, chances, (right for _, right in read), strict=False))).astype(
        np.float32
    )


def weigh_tones(heard: Heard, utterance: Utterance, characters: Characters, tones: ToneModel) -> Heard:
    """The winner keeps its own score, on which rejection was calibrated, and the others follow at their new distance.

    Scores over the model's temperature are log odds, as the classifier's ratios are, so no weight needs fitting.
    """
    model = tones.acoustic
    gains = model.calibration.temperature * _log_ratios(heard.sentences, utterance, characters, tones)
    # A long vowel passes for two syllables unless each costs as much as it does in the loop of all syllables.
    gains -= max(0, SYLLABLE_COST - model.weights.word_cost) * np.array([len(each.words) for each in heard.sentences])
    totals = np.array([each.score for each in heard.sentences]) + gains
    order = np.argsort(-totals, kind="stable")
    sentences = [replace(heard.sentences[at], score=float(totals[at] - gains[order[0]])) for at in order]
    rivals = int(np.sum(totals[order[:RIVALS]] >= totals.max() - model.weights.nbest_beam))
    return replace(heard, sentences=sentences, rivals=rivals)
