"""The events of a drill."""

from dataclasses import dataclass
from typing import ClassVar

from myna.tones.events import GradedSyllable


@dataclass(frozen=True)
class CardSyllable:
    character: str
    pinyin: str  # with the mark of its written tone
    written: int
    expected: list[int]
    target: list[float]  # semitones from the middle of the voice, at even steps


@dataclass(frozen=True)
class Card:
    """One item of a lesson, as a learner is shown it."""

    characters: str
    pinyin: str
    meaning: str
    syllables: list[CardSyllable]


@dataclass(frozen=True)
class DrillState:
    status: ClassVar[str] = "drill"
    id: str
    learner: str | None
    lesson: str
    card: Card | None  # None once the lesson is finished
    done: int
    total: int
    right_first_time: int
    attempts: int  # at this card, this time round
    correct: bool | None  # of the latest of them; None if there is none or it was unclear
    syllables: list[GradedSyllable]  # likewise
    middle_hz: float | None  # of the learner's voice
    warning: str | None  # why progress is not being saved


@dataclass(frozen=True)
class DrillEnded:
    status: ClassVar[str] = "drill_ended"
    id: str
