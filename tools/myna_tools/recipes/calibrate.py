"""Fits confidence on the speakers that training set aside, with random grammars that may hold what was said."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from myna.base.errors import MynaError
from myna.decoder.decoder import Decoder
from myna.features.stream import LOG_MEL
from myna.model.acoustic_model import Model
from myna.model.confidence import Calibration, agreement, sentence_cues, word_cues
from myna.model.scorer import Scorer
from myna.search.graph import SILENCE, WordGraph
from myna.search.hypotheses import Heard
from myna_tools.augment.distortion import Random, colour, warp
from myna_tools.common.parallel import parallel_map
from myna_tools.lang.language import Language
from myna_tools.nnet.batches import Episode, Episodes
from myna_tools.prepare.workspace import Workspace

TRIALS_PER_MINUTE = 40  # of the speech set aside
TRIALS = 500, 8000  # at least and at most
LOWEST_SNR_DB = 2
LOWEST_CLASSIC_SNR_DB = 12  # mixtures and the MLP are of no use in more noise
PULL = 1.0  # towards the weights that the fit starts from
SHORTEST_SPEECH_FRAMES = 28  # less, cut from running speech, is no query that a listener could make out
# What the grammar holds: the sentence; another; it with one word changed; it with more words; a small part of it.
# Speech played backwards stands for words that the corpus lacks. Noise seldom makes an utterance at all.
KINDS = {
    "same": 0.45,
    "other": 0.1,
    "changed": 0.06,
    "longer": 0.045,
    "shorter": 0.045,
    "backwards": 0.05,
    "noise": 0.25,
}
# A kiosk meets noise far more often than these trials do, and a near miss of its grammar less often.
COUNTS = {"noise": 8.0, "changed": 0.08, "longer": 0.3, "shorter": 0.8, "other": 0.5, "backwards": 0.3}
LONGEST_BACKGROUND_FRAMES = 250
NOISE_FRAMES = 600


@dataclass(frozen=True)
class Trial:
    kind: str
    said: list[str]
    heard: Heard

    @property
    def rank(self) -> int | None:
        """Of the sentence that was said, among the rivals."""
        texts = [sentence.texts for sentence in self.heard.sentences[: self.heard.rivals]]
        return texts.index(self.said) if self.said in texts else None


def _grammar_for(said: list[str], kind: str, vocabulary: Sequence[str], random: Random) -> WordGraph:
    def others(count: int) -> list[str]:
        return [vocabulary[at] for at in random.integers(len(vocabulary), size=count)]

    spine = list(said)
    if kind in ("other", "backwards", "noise"):
        spine = others(int(random.integers(1, min(len(said), 5) + 1)))
    elif kind == "changed":
        spine[int(np.argmax(list(map(len, said))))] = others(1)[0]
    elif kind == "longer":
        extra = others(int(random.integers(1, 4)))
        spine = spine + extra if random.random() < 0.7 else extra + spine
    elif kind == "shorter":
        start = int(random.integers(len(said) * 2 // 3 + 1))
        spine = spine[start : start + max(1, len(said) // 3)]
    choices = [
        others(int(np.exp(random.uniform(0, 3.5)))) if random.random() < 0.4 + 0.6 / len(spine) else [] for _ in spine
    ]
    arcs = [
        dict.fromkeys([word, *rivals], at + 1) for at, (word, rivals) in enumerate(zip(spine, choices, strict=True))
    ]
    return WordGraph([*arcs, {}], {len(spine)})


def _with_background(episode: Episode, before: int, after: int) -> Episode:
    """Leaves room for noise alone around the speech, as a kiosk hears it. The speech sets the noise's level."""
    quietest = np.quantile(episode.power, 0.05, axis=0).astype(np.float32)
    power = np.vstack([np.tile(quietest, (before, 1)), episode.power, np.tile(quietest, (after, 1))])
    return Episode(power, np.pad(episode.labels, (before, after), constant_values=SILENCE))


def _strange_noise(episodes: Episodes, random: Random) -> Episode:
    """The network knows its training noise too well, so this is warped and slowed further than any that it met."""
    noise = episodes.noise_alone(NOISE_FRAMES, random)
    frames = np.arange(NOISE_FRAMES) * np.exp(random.uniform(-1.2, 0))
    power = warp(noise.power[frames.astype(np.intp)[:: random.choice([-1, 1])]], random, 1.0)
    return Episode(power * colour(random, 8), noise.labels)


def run_trials(work: Workspace, episodes: Episodes, model: Model, language: Language, count: int) -> list[Trial]:
    vocabulary = sorted({word for each in work.utterances for word in each.words if word in language.lexicon})
    by_use = [word for each in work.utterances for word in each.words if word in language.lexicon and len(word) > 2]
    vocabulary += by_use[:: max(1, len(by_use) // len(vocabulary) // 2)]  # grammars favour common words
    lowest_snr_db = LOWEST_SNR_DB if model.features.kind == LOG_MEL else LOWEST_CLASSIC_SNR_DB
    scorer = cache(lambda: Scorer(model))

    def run(seed: int) -> Trial | None:
        random = np.random.default_rng(seed)
        kind = str(random.choice(list(KINDS), p=list(KINDS.values())))
        for _ in range(20):
            utterance = episodes.draw_utterance(random)
            words = work.utterances[utterance].words
            length = min(len(words), int(random.choice([1, 1, 1, 2, 3, 4, 6, 8, 11, 15])))
            first = int(random.integers(len(words) - length + 1))
            said = list(words[first : first + length])
            episode = episodes.cut(utterance, first, first + length, random)
            audible = np.count_nonzero(episode.labels != SILENCE) >= SHORTEST_SPEECH_FRAMES
            if audible and all(word in language.lexicon for word in said) and (kind != "shorter" or length >= 4):
                break
        else:
            return None
        graph = _grammar_for(said, kind, vocabulary, random)
        decoder = Decoder(model, graph, {word: language.spell(word) for arcs in graph.arcs for word in arcs})
        if kind == "backwards":
            episode = Episode(episode.power[::-1], episode.labels[::-1])
        around = random.integers(LONGEST_BACKGROUND_FRAMES, size=2) * (random.random() < 0.5)
        episode = _strange_noise(episodes, random) if kind == "noise" else _with_background(episode, *around)
        log_mel_q8 = episodes.surround(episode, random, lowest_snr_db)
        scorer().reset()
        scored = [*scorer().push(log_mel_q8), *scorer().finish()]
        heard = [*(each for block in scored for each in decoder.push(*block)), *decoder.finish()]
        longest = max(heard, key=lambda each: each.speech_end - each.speech_start, default=None)
        return (
            Trial(kind, [] if kind in ("backwards", "noise") else said, longest)
            if longest and longest.sentences
            else None
        )

    return [trial for trial in parallel_map(run, range(count), "calibrating") if trial]


def _logistic(cases: Sequence[tuple[list[float], bool, float]], start: Sequence[float]) -> list[float]:
    """Newton's method with a slight pull towards `start`. A case is its cues, its outcome and how much it counts."""
    cues, outcomes, counts = zip(*cases, strict=True)
    rows, weights, prior = np.array(cues), np.zeros(len(cues[0])), np.pad(start, (0, len(cues[0]) - len(start)))
    for _ in range(25):
        chances = 0.5 + 0.5 * np.tanh(rows @ weights / 2)
        curvature = (rows.T * (counts * chances * (1 - chances))) @ rows + PULL * np.eye(len(weights))
        slope = rows.T @ (counts * (np.array(outcomes) - chances)) - PULL * (weights - prior)
        weights += np.linalg.solve(curvature, slope)
    return [round(weight, 4) for weight in weights.tolist()]


def fit_calibration(trials: Sequence[Trial], start: Calibration) -> Calibration:
    ranked = [(trial.heard, trial.rank) for trial in trials if trial.rank is not None]

    def surprise(temperature: float) -> float:
        shares = replace(start, temperature=temperature).shares
        return -sum(float(np.log(shares(heard)[rank] + 1e-4)) for heard, rank in ranked)

    sentences = [(sentence_cues(each.heard), each.rank is not None, COUNTS.get(each.kind, 1)) for each in trials]
    temperature = min((round(0.5 * 1.15**step, 2) for step in range(25)), key=surprise)
    fitted, words = replace(start, temperature=temperature, sentence=_logistic(sentences, start.sentence)), []
    for trial in trials:
        shares, in_grammar = fitted.shares(trial.heard), fitted.in_grammar(trial.heard)
        for word in trial.heard.sentences[0].words:
            words.append(
                (word_cues(word, agreement(word, trial.heard, shares), in_grammar), word.text in trial.said, 1.0)
            )
    return replace(fitted, word=_logistic(words, start.word))


def calibrate(model: Model, work: Workspace, unseen: Episodes, language: Language) -> Model:
    count = int(np.clip(TRIALS_PER_MINUTE * work.minutes * work.index["held_out"].mean(), *TRIALS))
    trials = run_trials(work, unseen, model, language, count)
    if not any(trial.rank is not None for trial in trials):
        raise MynaError("the model understands none of the speech set aside; check the transcripts, or record more")
    return replace(model, calibration=fit_calibration(trials, model.calibration))
