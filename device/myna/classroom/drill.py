"""One learner going through one lesson. It does no I/O, so the page and the terminal run the same drill."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from myna.base.arrays import Int16s
from myna.classroom.events import Card, CardSyllable, DrillState
from myna.classroom.lessons import Item, Lesson
from myna.classroom.progress import Attempt, Learner
from myna.classroom.resynthesis import as_wav, correct_tones
from myna.classroom.schedule import Schedule
from myna.mandarin.prompts import LookUp, with_mark
from myna.mandarin.sandhi import expected_tones
from myna.tones.events import GradedSyllable, ToneResult, Tones
from myna.tones.grader import ToneGrader
from myna.tones.shapes import middle_hz, target_semitones


def _aim(written: int, expected: list[int]) -> int:
    """The one tone to show where several are right."""
    return written if written in expected else expected[0]


def card_of(item: Item, look_up: LookUp) -> Card:
    syllables = []
    for place, (each, expected) in enumerate(zip(item.prompt, expected_tones(item.prompt, look_up), strict=True), 1):
        written = each.tones[0]
        target = target_semitones(_aim(written, expected), each.ends_phrase or place == len(item.prompt))
        syllables.append(CardSyllable(each.character, with_mark(each.pinyin, written), written, expected, target))
    return Card(item.characters, item.pinyin, item.meaning, syllables)


def _verdict(syllables: list[GradedSyllable]) -> bool | None:
    """One wrong tone makes the attempt wrong. Otherwise one that is unclear leaves it undecided."""
    verdicts = {each.correct for each in syllables}
    return False if False in verdicts else True if verdicts == {True} else None


@dataclass(frozen=True)
class Recording:
    """The latest graded attempt. It lives in memory, until the next one or the end of the drill."""

    samples: Int16s
    syllables: list[GradedSyllable]
    card: Card
    middle_hz: float

    def wav(self, corrected: bool) -> bytes:
        return as_wav(
            correct_tones(self.samples, self.syllables, self.card, self.middle_hz) if corrected else self.samples
        )


class Drill:
    """`keep` is given each attempt of a named learner."""

    def __init__(self, grader: ToneGrader, lesson: Lesson, learner: Learner, keep: Callable[[Attempt], object]) -> None:
        self.grader, self.lesson, self.learner, self._keep = grader, lesson, learner.name, keep
        self.id = os.urandom(4).hex()  # tells a page whether the drill is still its own
        self._voice = learner.voice
        self._schedule = Schedule([learner.histories.get((each.characters, each.pinyin), []) for each in lesson.items])
        self.recording: Recording | None = None
        self._begin_turn()

    def _begin_turn(self) -> None:
        self.item = next((self.lesson.items[place] for place in self._schedule.waiting), None)
        self.card = card_of(self.item, self.grader.model.dictionary.look_up) if self.item else None
        self._verdicts: list[bool | None] = []

    def advance(self) -> None:
        if self.item:
            self._schedule.advance(next((each for each in self._verdicts if each is not None), None))
            self._begin_turn()

    def hear(self, samples: Int16s) -> ToneResult:
        """Grades an attempt at the present item. Silence and other speech count for nothing."""
        assert self.item and self.card
        result, self._voice = self.grader.judge(samples, self.item.prompt, self._voice)
        if isinstance(result, Tones) and (middle := middle_hz(self._voice, result.syllables)):
            self.recording = Recording(samples, result.syllables, self.card, middle)
            self._verdicts.append(verdict := _verdict(result.syllables))
            rows = [
                (
                    said.pinyin,
                    said.tone if said.correct else _aim(shown.written, said.expected),
                    said.tone,
                    said.correct,
                )
                for said, shown in zip(result.syllables, self.card.syllables, strict=True)
            ]
            if self.learner:
                item = self.item.characters, self.item.pinyin
                self._keep(Attempt(self.learner, self._voice, self.lesson.name, *item, verdict, rows))
        return result

    def state(self, warning: str | None) -> DrillState:
        syllables = self.recording.syllables if self.recording and self._verdicts else []
        return DrillState(
            self.id,
            self.learner,
            self.lesson.title,
            self.card,
            done=len(self.lesson.items) - len(self._schedule.waiting),
            total=len(self.lesson.items),
            right_first_time=self._schedule.right_first_time,
            attempts=len(self._verdicts),
            correct=_verdict(syllables),
            syllables=syllables,
            middle_hz=self.recording.middle_hz if self.recording else middle_hz(self._voice, []),
            warning=warning if self.learner else None,
        )
