"""Decides whether an utterance was understood, and words the result."""

from myna.base.text import join_words
from myna.decoder.stream import UtteranceStream
from myna.features.frontend import FIRST_FRAME_SECONDS, FRAME_SECONDS, HOP_SAMPLES, SAMPLE_RATE_HZ
from myna.grammar import Grammar, Meaning
from myna.recognition.results import Alternative, Reason, Rejected, Result, TimedWord, Understood
from myna.search.hypotheses import Heard, Hypothesis

DEFAULT_THRESHOLD = 0.25
DOUBTFUL_BELOW = 0.8  # the confidence of a slot's least sure word
PASSED_OVER_SCORE = -30


def _is_half_sentence(heard: Heard) -> bool:
    """Whether the words so far fit the speech better than free phones do, but do not make a sentence."""
    unfinished = not heard.sentences or heard.leader.score > heard.sentences[0].score
    return unfinished and bool(heard.leader.words) and heard.leader.score > 0


def _doubtful_slots(meaning: Meaning | None, sentence: Hypothesis, words: list[TimedWord]) -> list[str]:
    """A value that the grammar lacks shows as a word that fits badly, or as speech beside it that was passed over."""
    gaps = [0, *(word.lead_in_score for word in sentence.words[1:]), 0]
    return [
        slot
        for slot, places in (meaning.places if meaning else {}).items()
        if any(words[at].confidence < DOUBTFUL_BELOW or min(gaps[at : at + 2]) < PASSED_OVER_SCORE for at in places)
    ]


def judge(
    heard: Heard, stream: UtteranceStream, grammar: Grammar, threshold: float, nbest: int = 1, offset_seconds: float = 0
) -> Result:
    """`heard` is the last that `stream` gave. `offset_seconds` is added to every time."""
    calibration = grammar.model.calibration
    if grammar.characters and heard.sentences:
        from myna.recognition.tone_evidence import tone_model_of, weigh_tones

        heard = weigh_tones(heard, stream, grammar.characters, tone_model_of(grammar.model))

    def seconds(frame: int) -> float:
        return round(
            offset_seconds + min(FIRST_FRAME_SECONDS + frame * FRAME_SECONDS, stream.samples / SAMPLE_RATE_HZ), 2
        )

    def timed(hypothesis: Hypothesis, confidences: list[float]) -> list[TimedWord]:
        words = zip(hypothesis.texts, stream.word_frames(hypothesis), confidences, strict=True)
        return [TimedWord(text, seconds(start), seconds(end), round(sure, 3)) for text, (start, end), sure in words]

    reason: Reason = "too_long" if heard.capped else "incomplete" if _is_half_sentence(heard) else "no_match"
    start, end = (seconds(samples // HOP_SAMPLES) for samples in stream.speech_samples(heard))
    if not heard.sentences:
        words = timed(heard.leader, [0.0] * len(heard.leader.words))
        return Rejected(join_words(heard.leader.texts), reason, 0.0, start, end, words, [])

    in_grammar, shares = calibration.in_grammar(heard), calibration.shares(heard)
    words = timed(heard.sentences[0], calibration.word_confidences(heard))
    if grammar.word_graph.is_bigram:  # a bigram's sentence has no meaning that one wrong word would spoil
        in_grammar = sum(word.confidence for word in words) / len(words)
    meanings = [grammar.interpret(sentence.texts) for sentence in heard.sentences]
    ranked = []
    for sentence, meaning in zip(heard.sentences[:nbest], meanings, strict=False):
        assert meaning is not None
        agreeing = sum(share for share, other in zip(shares, meanings, strict=True) if other == meaning)
        confidence = round(in_grammar * agreeing, 3)
        ranked.append(Alternative(join_words(sentence.texts), meaning.intent, meaning.slots, confidence))
    best, *others = ranked
    if best.confidence >= threshold and not heard.capped:
        doubtful = _doubtful_slots(meanings[0], heard.sentences[0], words)
        times = words[0].start, words[-1].end
        return Understood(best.text, best.intent, best.slots, best.confidence, *times, words, others, doubtful)
    reason = "ambiguous" if in_grammar >= max(threshold, 0.5) and not heard.capped else reason
    return Rejected(best.text, reason, best.confidence, start, end, words, others)
