"""Decides whether an utterance was understood, and words the result."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from myna.base.text import join_words
from myna.decoder.decoder import Decoder
from myna.decoder.pauses import USUAL_PAUSES, Pauses
from myna.decoder.utterance import Utterance
from myna.grammar import Grammar, Meaning
from myna.model.confidence import chance
from myna.model.folder import reporting_damage
from myna.recognition.evidence import Evidence
from myna.recognition.passes import Passes
from myna.recognition.results import Alternative, Partial, Question, Reason, Rejected, TimedWord, Understood
from myna.search.hypotheses import Heard, Hypothesis
from myna.search.viterbi import MAX_NBEST

DEFAULT_THRESHOLD = 0.6  # above a half, so that of two meanings that sound the same neither passes
DOUBTFUL_BELOW = 0.8  # the confidence of a slot's least sure word
# The first pass is unsure between these confidences.
HOPELESS, SURE = 0.005, 0.95
LEAST_RIVAL_SHARE = 0.05


@dataclass(frozen=True)
class Candidate:
    sentence: Hypothesis
    meaning: Meaning
    share: float  # of all the sentences that have this meaning


class Reading:
    """The meanings that one pass finds in an utterance, best first."""

    def __init__(self, evidence: Evidence, grammar: Grammar) -> None:
        self.evidence, sentences = evidence, evidence.heard.sentences
        meanings = [grammar.meanings(sentence.texts) for sentence in sentences]
        shared = [
            (sentence, meaning, share / len(each))
            for sentence, each, share in zip(sentences, meanings, evidence.shares, strict=True)
            for meaning in each
        ]
        self.candidates = [
            Candidate(sentence, meaning, sum(share for _, other, share in shared if other == meaning))
            for sentence, meaning, _ in shared
        ]
        self.in_grammar = 0.0
        if meanings and meanings[0]:  # a date that cannot be is in the graph, so that it is not bent into another
            # A bigram's sentence has no meaning that one wrong word would spoil.
            words = evidence.word_confidences if grammar.word_graph.is_bigram else [evidence.in_grammar]
            self.in_grammar = sum(words) / len(words)

    @property
    def confidence(self) -> float:
        return round(self.in_grammar * self.candidates[0].share, 3) if self.in_grammar else 0.0


@dataclass(frozen=True)
class Verdict:
    result: Understood | Rejected
    evidence: Evidence


def _is_half_sentence(heard: Heard) -> bool:
    """Whether the words so far fit the speech better than free phones do, but do not make a sentence."""
    unfinished = not heard.sentences or heard.leader.score > heard.sentences[0].score
    return unfinished and bool(heard.leader.words) and heard.leader.score > 0


def _timed(utterance: Utterance, sentence: Hypothesis, confidences: Sequence[float]) -> list[TimedWord]:
    words = zip(sentence.texts, utterance.word_seconds(sentence), confidences, strict=True)
    return [TimedWord(text, start, end, round(sure, 3)) for text, (start, end), sure in words]


def _question_about(slot: str, reading: Reading) -> tuple[float, Question]:
    """With the confidence that all the rest is right. The gaps beside the slot may hold more of what was said."""
    best, evidence = reading.candidates[0], reading.evidence
    words, places = best.sentence.words, best.meaning.places[slot]
    first, last = min(places), max(places)
    excused = slice(
        words[first - 1].end - 2 if first else words[0].start,
        words[last + 1].start + 2 if last + 1 < len(words) else words[-1].end,
    )

    def rest(meaning: Meaning) -> Meaning:
        return Meaning(meaning.intent, {name: value for name, value in meaning.slots.items() if name != slot})

    agreeing: list[Candidate] = []
    for each in reading.candidates:
        if rest(each.meaning) == rest(best.meaning) and all(each.meaning != other.meaning for other in agreeing):
            agreeing.append(each)
    in_grammar = chance(evidence.calibration.sentence, evidence.sentence_cues(excused))
    rivals = [
        each.meaning.slots[slot] for each in agreeing if each.share >= LEAST_RIVAL_SHARE and slot in each.meaning.slots
    ]
    question = Question(best.meaning.intent, rest(best.meaning).slots, slot, rivals)
    # Nothing is known of a sentence that is all one slot, unless its words fit.
    rest_is_known = len(places) < len(words) or reading.in_grammar >= 0.5
    return rest_is_known * in_grammar * sum(each.share for each in agreeing), question


class Judge:
    """Of the utterances of one grammar. It belongs to one thread, which need not be that of its streaming decoder."""

    def __init__(self, grammar: Grammar, threshold: float = DEFAULT_THRESHOLD, nbest: int = 1) -> None:
        self.grammar, self.threshold, self._nbest = grammar, threshold, nbest
        # Sentences that only tone tells apart tie in the search, so with characters it keeps all that it can.
        self._kept, rerank = MAX_NBEST if grammar.characters else nbest, None
        if grammar.characters:
            from myna.recognition.tone_evidence import weigh_tones
            from myna.tones.classifier import ToneModel

            rerank = partial(weigh_tones, characters=grammar.characters, tones=ToneModel(grammar.model))
        self._passes = Passes(grammar.model, grammar.word_graph, grammar.pronunciations, self._kept, rerank)

    def streaming_decoder(self, pauses: Pauses = USUAL_PAUSES) -> Decoder:
        grammar = self.grammar
        with reporting_damage(grammar.model.folder):
            return Decoder(grammar.model, grammar.word_graph, grammar.pronunciations, self._kept, pauses)

    def hears_like(self, other: Judge) -> bool:
        return self is other or self.grammar.model.fingerprint == other.grammar.model.fingerprint

    def partial(self, hypothesis: Hypothesis) -> Partial:
        meanings = [] if self.grammar.word_graph.is_bigram else self.grammar.meanings(hypothesis.texts)
        text = join_words(hypothesis.texts)
        return Partial(text, meanings[0].intent, meanings[0].slots) if len(meanings) == 1 else Partial(text)

    def _read(self, utterance: Utterance) -> Reading | None:
        if not (first := self._passes.first(utterance)):
            return None
        reading = Reading(first, self.grammar)
        unsure = (
            reading.confidence < max(SURE, self.threshold) and first.heard.sentences and first.in_grammar >= HOPELESS
        )
        if not self.grammar.model.encoder or not unsure or first.heard.capped:
            return reading
        second = self._passes.second(first)
        return Reading(second, self.grammar) if second else None

    def _question(self, reading: Reading) -> Question | None:
        slots = reading.candidates[0].meaning.places if reading.in_grammar else {}
        asked = [_question_about(slot, reading) for slot, places in slots.items() if places]
        confidence, question = max(asked, key=lambda pair: pair[0], default=(0, None))
        return question if confidence >= self.threshold else None

    def judge(self, utterance: Utterance) -> Verdict | None:
        """None if it is only a noise."""
        if not (reading := self._read(utterance)):
            return None
        evidence, heard = reading.evidence, reading.evidence.heard
        sentence = heard.sentences[0] if heard.sentences else heard.leader
        confidences = evidence.word_confidences if heard.sentences else [0.0] * len(sentence.words)
        text, words = join_words(sentence.texts), _timed(utterance, sentence, confidences)
        ranked = [
            Alternative(
                join_words(each.sentence.texts),
                each.meaning.intent,
                each.meaning.slots,
                round(reading.in_grammar * each.share, 3),
            )
            for each in reading.candidates[: self._nbest if self._nbest > 1 else 0]
        ]
        if reading.in_grammar and reading.confidence >= self.threshold and not heard.capped:
            meaning, times = reading.candidates[0].meaning, (words[0].start, words[-1].end)
            doubtful = [slot for slot, at in meaning.places.items() if any(confidences[i] < DOUBTFUL_BELOW for i in at)]
            understood = text, meaning.intent, meaning.slots, reading.confidence, *times, words, ranked[1:], doubtful
            return Verdict(Understood(*understood), evidence)
        if evidence.is_speech < 0.5:
            return None
        reason: Reason = "incomplete" if _is_half_sentence(heard) else "no_match"
        reason = (
            "too_long" if heard.capped else "ambiguous" if reading.in_grammar >= max(self.threshold, 0.5) else reason
        )
        start, end = map(utterance.seconds_at, (heard.speech_start, heard.speech_end))
        question = None if heard.capped else self._question(reading)
        return Verdict(Rejected(text, reason, reading.confidence, start, end, words, ranked, question), evidence)
