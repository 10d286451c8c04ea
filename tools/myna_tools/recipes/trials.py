"""Plays the speech that training set aside to random grammars, which hold what was said or just miss it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from myna.base.arrays import Int16s
from myna.decoder.decoder import Decoder
from myna.decoder.stream import UtteranceStream
from myna.decoder.utterance import Utterance
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.features.stream import LOG_MEL
from myna.model.acoustic_model import Model
from myna.recognition.evidence import Evidence
from myna.recognition.passes import Passes
from myna.search.graph import WordGraph
from myna_tools.augment.augmenter import Severity, at_speed
from myna_tools.common.randomness import Random, log_uniform, pick
from myna_tools.hmm.alignment import Alignment
from myna_tools.lang.language import Language
from myna_tools.nnet.episodes import Episode, Episodes
from myna_tools.prepare.workspace import Workspace

AT_A_KIOSK = Severity(1, 0, 0.22, -14, 0.55, (0, 10, 35), 0.05, 0.1, 0.005)
AT_A_QUIET_KIOSK = Severity(1, 0, 0, 0, 0.4, (12, 20, 35))  # mixtures and the MLP are of no use in more noise
WORST_FITS_DROPPED = 0.2  # a customer speaks with more care than these readers, and the transcript must be exact
STRESSED_LABELS = 14  # a shorter word is mumbled, and would be no slot's value
FEWEST_VALUE_PHONES = 3
LONGEST_BACKGROUND_LABELS = 60
LENGTHS = [1, 1, 1, 2, 2, 3, 4, 6, 8, 10, 12, 14]
# The grammar holds the sentence, or that with a word swapped, added or dropped, or other words. Or nobody speaks.
KINDS = {"same": 0.5, "swapped": 0.16, "added": 0.06, "dropped": 0.07, "other": 0.06, "noise": 0.15}


@dataclass(frozen=True)
class Trial:
    kind: str
    said: list[str]
    passes: list[Evidence | None]


class Vocabulary:
    """The corpus's words, of which grammars are made."""

    def __init__(self, work: Workspace, language: Language) -> None:
        spoken = [word for each in work.utterances for word in each.words if word in language.lexicon]
        self._language, self._words = language, sorted(set(spoken))
        self._by_use = [word for word in spoken if len(language.lexicon[word][0]) >= FEWEST_VALUE_PHONES] or spoken

    def any(self, count: int, random: Random) -> list[str]:
        """Grammars favour common words."""
        return [pick(self._words if random.random() < 0.6 else self._by_use, random) for _ in range(count)]

    def like(self, word: str, random: Random) -> str:
        """The nearest in sound of a random few, or of a random few hundred."""
        from rapidfuzz.distance import Levenshtein

        phones = self._language.lexicon[word][0]
        choices = self.any(round(log_uniform(5, 300, random)), random)
        distances = {each: Levenshtein.distance(phones, self._language.lexicon[each][0]) for each in choices}
        return min(distances, key=lambda each: distances[each] or np.inf)

    def sound_the_same(self, first: str, second: str) -> bool:
        return not set(self._language.lexicon[first]).isdisjoint(self._language.lexicon[second])


class Trials:
    def __init__(self, model: Model, work: Workspace, alignments: Sequence[Alignment], language: Language) -> None:
        severity = AT_A_KIOSK if model.features.kind == LOG_MEL else AT_A_QUIET_KIOSK
        self._episodes = Episodes(work, alignments, len(language.phones), True, severity, WORST_FITS_DROPPED)
        self._model, self._work, self._language, self._vocabulary = model, work, language, Vocabulary(work, language)
        lengths = [
            each for at in np.flatnonzero(work.index.held_out).tolist() for each in self._episodes.word_lengths(at)
        ]
        self._stressed_labels = min(STRESSED_LABELS, np.median(lengths))  # where words are syllables, all are short

    def _speech(self, shortest: int, random: Random) -> tuple[list[str], list[int], Episode] | None:
        """The words, the places of those that are stressed, and their sound."""
        for _ in range(20):
            utterance = self._episodes.draw_utterance(random)
            words = self._episodes.draw_words(utterance, max(shortest, pick(LENGTHS, random)), random)
            said = list(self._work.utterances[utterance].words[words.start : words.stop])
            lengths = self._episodes.word_lengths(utterance)[words.start : words.stop]
            stressed = [at for at, length in enumerate(lengths) if length >= self._stressed_labels]
            if len(said) >= shortest and stressed:
                around = random.integers(LONGEST_BACKGROUND_LABELS, size=2) * (random.random() < 0.75)
                return said, stressed, self._episodes.cut(utterance, words, random, around.tolist())
        return None

    def _strange_noise(self, random: Random) -> Int16s:
        """The networks know their training noise too well, so this is slowed or hurried, and comes in a burst."""
        augmenter, count = self._episodes.augmenter, round(log_uniform(0.3, 3, random) * SAMPLE_RATE_HZ)
        speed = log_uniform(0.35, 1.5, random)
        noise = at_speed(augmenter.sound(round(count * speed), random), speed)
        noise *= np.hanning(len(noise)) ** random.uniform(0, 1)
        return augmenter.surround(np.pad(noise, SAMPLE_RATE_HZ // 2), random)

    def _grammar(self, said: list[str], stressed: list[int], kind: str, random: Random) -> WordGraph:
        vocabulary, missed = self._vocabulary, pick(stressed, random)
        places = []
        for at, word in enumerate(said):
            swapped = kind == "other" or (kind == "swapped" and at == missed)
            is_slot = swapped or (at in stressed and random.random() < 0.5 + 0.5 / len(said))
            rivals = vocabulary.any(round(log_uniform(1, 25, random)), random) if is_slot else []
            rivals += [vocabulary.like(word, random)] if is_slot and random.random() < 0.4 else []
            rivals = [each for each in rivals if not vocabulary.sound_the_same(word, each)]
            places.append(rivals or vocabulary.any(1, random) if swapped else [word, *rivals])
        if kind == "added":
            places.insert(random.integers(len(said) + 1), vocabulary.any(round(log_uniform(1, 12, random)), random))
        elif kind == "dropped":
            del places[missed]
        elif kind == "other":
            places = places[: random.integers(1, 6)]
        return WordGraph([*(dict.fromkeys(words, at + 1) for at, words in enumerate(places)), {}], {len(places)})

    @cached_property
    def _stream(self) -> UtteranceStream:
        return UtteranceStream(self._model, Decoder(self._model, WordGraph([{}], {0}), {}))

    def hear(self, seed: int) -> tuple[str, list[str], WordGraph, Utterance] | None:
        """The kind of trial, what was said, the grammar and the utterance. None if the first pass hears no speech."""
        random = np.random.default_rng(seed)
        kind = str(random.choice(list(KINDS), p=list(KINDS.values())))
        if kind == "noise":
            said, samples = list[str](), self._strange_noise(random)
            graph = self._grammar(self._vocabulary.any(pick([1, 1, 1, 2, 4], random), random), [0], "other", random)
        elif speech := self._speech(2 if kind == "dropped" else 1, random):
            said, stressed, episode = speech
            samples = self._episodes.augmenter.surround(episode.samples, random, episode.speaking)
            graph = self._grammar(said, stressed, kind, random)
        else:
            return None
        self._stream.start(Decoder(self._model, graph, self._spellings(graph)))
        utterances = [*self._stream.feed(samples), *self._stream.finish()]
        longest = max(utterances, key=lambda each: each.heard.speech_frames if each.heard else 0, default=None)
        return (kind, said, graph, longest) if longest else None

    def _spellings(self, graph: WordGraph) -> dict[str, list[tuple[int, ...]]]:
        return {word: self._language.spell(word) for arcs in graph.arcs for word in arcs}

    def run(self, seed: int) -> Trial | None:
        if not (heard := self.hear(seed)):
            return None
        kind, said, graph, utterance = heard
        passes = Passes(self._model, graph, self._spellings(graph))
        first = passes.first(utterance)
        return Trial(kind, said, [first, *([first and passes.second(first)] if self._model.encoder else [])])
