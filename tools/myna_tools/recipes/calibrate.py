"""Fits confidence to trials on the speakers that training set aside."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from myna.base.errors import MynaError
from myna.model.acoustic_model import Model
from myna.model.confidence import Calibration, Cues
from myna.recognition.evidence import Evidence
from myna.search.hypotheses import Heard
from myna_tools.common.parallel import parallel_map
from myna_tools.hmm.alignment import Alignment
from myna_tools.lang.language import Language
from myna_tools.prepare.workspace import Workspace
from myna_tools.recipes.trials import Trial, Trials

TRIALS_PER_MINUTE = 80  # of the speech set aside
TRIALS = 600, 6000  # at least and at most
PULL = 3.0  # towards the weights that the fit starts from
# How much a trial counts beside one whose sentence is in the grammar, so that each is as common as at a kiosk.
NOISE_COUNT = 3
SHORT_MISS_COUNT = 0.5  # any word or two that is said nearby may be taken for a short query
LONG_MISS_COUNT = 0.2  # which loses one or two in a hundred of the long sentences that are heard rightly
MOST_SHORT_WORDS = 2

type Case = tuple[Cues, bool, float]  # its cues, its outcome and how much it counts


@dataclass(frozen=True)
class Outcome:
    """What a fit needs of one pass over one trial, without its scores."""

    is_speech: bool
    count: float
    heard: Heard
    rank: int | None  # of the sentence that was said, among the rivals
    cues: Cues
    words: list[tuple[Cues, bool]]

    @staticmethod
    def of(trial: Trial, evidence: Evidence) -> Outcome:
        heard, missed = evidence.heard, SHORT_MISS_COUNT if len(trial.said) <= MOST_SHORT_WORDS else LONG_MISS_COUNT
        weighed = trial.kind != "noise", {"same": 1, "noise": NOISE_COUNT}.get(trial.kind, missed)
        if not heard.sentences:
            return Outcome(*weighed, heard, None, evidence.speech_cues, [])
        texts = [sentence.texts for sentence in heard.sentences[: heard.rivals]]
        words = [(evidence.word_cues(word), word.text in trial.said) for word in heard.sentences[0].words]
        rank = texts.index(trial.said) if trial.said in texts else None
        return Outcome(*weighed, heard, rank, evidence.sentence_cues(), words)


def fit_logistic(cases: Sequence[Case], start: Cues) -> dict[str, float]:
    """Newton's method with a slight pull towards `start`, which names the cues that are weighed."""
    rows = np.array([[cues[name] for name in start] for cues, _, _ in cases])
    outcomes, counts = np.array([case[1:] for case in cases], float).T
    weights, prior = np.zeros(len(start)), np.array(list(start.values()))
    for _ in range(25):
        chances = 0.5 + 0.5 * np.tanh(rows @ weights / 2)
        curvature = (rows.T * (counts * chances * (1 - chances))) @ rows + PULL * np.eye(len(weights))
        slope = rows.T @ (counts * (outcomes - chances)) - PULL * (weights - prior)
        weights += np.linalg.solve(curvature, slope)
    return dict(zip(start, weights.round(3).tolist(), strict=True))


def fit_calibration(outcomes: Sequence[Outcome], start: Calibration) -> Calibration:
    ranked = [(each.heard, each.rank) for each in outcomes if each.rank is not None]
    if not ranked:
        raise MynaError("the model understands none of the speech set aside; check the transcripts, or record more")

    def surprise(temperature: float) -> float:
        shares = replace(start, temperature=temperature).shares
        return -sum(float(np.log(shares(heard)[rank] + 1e-4)) for heard, rank in ranked)

    whole = [each for each in outcomes if each.heard.sentences]
    words = [(cues, right, each.count) for each in whole for cues, right in each.words]
    return Calibration(
        min((round(0.5 * 1.15**step, 2) for step in range(25)), key=surprise),
        fit_logistic([(each.cues, each.is_speech, each.count) for each in outcomes], start.speech),
        fit_logistic([(each.cues, each.rank is not None, each.count) for each in whole], start.sentence),
        fit_logistic(words, start.word),
    )


def calibrate(model: Model, work: Workspace, alignments: Sequence[Alignment], language: Language) -> Model:
    trials = Trials(model, work, alignments, language)

    def run(seed: int) -> list[Outcome | None]:
        trial = trials.run(seed)
        return [Outcome.of(trial, each) if each else None for each in trial.passes] if trial else []

    count = int(np.clip(TRIALS_PER_MINUTE * work.minutes * work.index.held_out.mean(), *TRIALS))
    by_trial = [each for each in parallel_map(run, range(count), "calibrating") if each]

    def fitted(number: int) -> Calibration:
        return fit_calibration([outcome for each in by_trial if (outcome := each[number])], model.calibration)

    return replace(model, calibration=fitted(0), second_calibration=fitted(1) if model.encoder else None)
