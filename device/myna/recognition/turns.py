"""Relates each utterance to the one before: a customer goes on or takes it back, and a bystander does neither."""

import math
from dataclasses import dataclass, replace

import numpy as np

from myna.decoder.utterance import Utterance
from myna.recognition.evidence import Evidence
from myna.recognition.judgement import Judge, Verdict
from myna.recognition.results import Amended, Rejected, Result, Understood, replaces_earlier
from myna.recognition.retractions import takes_back

PARTING_PAUSE_SECONDS = 0.5  # speech that follows sooner is part of the same sentence, whoever says it
KEPT_PAUSE_SECONDS = 0.2  # before the speech that follows a split
CLICK_FRAMES = 3  # do not end a pause
MOST_SPLITS_TRIED = 3


@dataclass(frozen=True)
class Accepted:
    """The latest sentence that was understood, which what follows may still change."""

    verdict: Verdict
    judge: Judge
    until_seconds: float

    @staticmethod
    def of(verdict: Verdict, judge: Judge, amend_seconds: float) -> Accepted | None:
        """Any words may follow a bigram's, so nothing amends them."""
        is_bigram = judge.grammar.word_graph.is_bigram
        return None if is_bigram else Accepted(verdict, judge, verdict.result.end + amend_seconds)


def _pause_ends(evidence: Evidence) -> list[int]:
    """Where each long pause inside the speech is nearly over."""
    heard, frames_per_second = evidence.heard, 100 / evidence.utterance.step
    silent = evidence.silent[heard.speech_start : heard.speech_end]
    silent = np.convolve(silent, np.ones(2 * CLICK_FRAMES + 1))[CLICK_FRAMES:-CLICK_FRAMES] > CLICK_FRAMES
    pauses = np.flatnonzero(np.diff(silent, prepend=False, append=False)).reshape(-1, 2) + heard.speech_start
    long = pauses[pauses[:, 1] - pauses[:, 0] >= PARTING_PAUSE_SECONDS * frames_per_second]
    return (long[:, 1] - round(KEPT_PAUSE_SECONDS * frames_per_second)).tolist()


def _split(whole: Verdict, judge: Judge) -> tuple[Verdict, Utterance] | None:
    """The longest start of a refused utterance that is a sentence and ends at a pause, and the rest."""
    utterance = whole.evidence.utterance
    for frame in reversed(_pause_ends(whole.evidence)[:MOST_SPLITS_TRIED]):
        head = judge.judge(utterance.part(0, frame))
        if head and isinstance(head.result, Understood):
            return head, utterance.part(frame)
    return None


def _change(accepted: Accepted, own: Verdict, judge: Judge) -> Verdict | None:
    """What the later speech makes of the accepted sentence: the same verdict if it is only filler, and None if the two
    have nothing to do with each other."""
    earlier, is_query = accepted.verdict, isinstance(own.result, Understood)
    if own.result.start > accepted.until_seconds or not accepted.judge.hears_like(judge):
        return None
    if is_query and accepted.judge is not judge:  # the answer to a new question
        return None
    whole = accepted.judge.judge(earlier.evidence.utterance.followed_by(own.evidence.utterance))
    if whole and isinstance(whole.result, Understood) and whole.result.end > own.result.start:
        return replace(whole, result=Amended(**vars(whole.result)))
    if not isinstance(own.result, Rejected):
        return None
    withdrawn = replace(own, result=replace(own.result, reason="withdrawn", question=None))
    if takes_back(own.evidence, earlier.evidence.heard.sentences[0], accepted.judge.grammar):
        return withdrawn
    if whole and isinstance(whole.result, Understood):
        return earlier
    return withdrawn if own.result.start - earlier.result.end < PARTING_PAUSE_SECONDS else None


def take_turn(
    utterance: Utterance, judge: Judge, accepted: Accepted | None, amend_seconds: float
) -> tuple[list[Result], Accepted | None]:
    """The results of an utterance, and the sentence that the next may change."""
    if not (own := judge.judge(utterance)):
        return [], accepted
    if accepted and (changed := _change(accepted, own, judge)):
        if changed is accepted.verdict:
            return [], accepted
        stands = isinstance(changed.result, Understood)
        return [changed.result], Accepted.of(changed, accepted.judge, amend_seconds) if stands else None
    if isinstance(own.result, Understood):
        return [own.result], Accepted.of(own, judge, amend_seconds)
    if not (split := _split(own, judge)):
        return [own.result], accepted
    head, rest = split
    later, latest = take_turn(rest, judge, Accepted.of(head, judge, math.inf), amend_seconds)
    if later and replaces_earlier(later[0]):
        return [own.result], None  # the two belong together, and together they have been refused
    return [head.result, *later], Accepted.of(latest.verdict, judge, amend_seconds) if latest else None
