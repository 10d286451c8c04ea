"""The outcomes of recognition."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from myna.grammar.meaning import Slots

Reason = Literal["no_match", "incomplete", "ambiguous", "too_long"]


@dataclass(frozen=True)
class TimedWord:
    word: str
    start: float  # seconds from the start of the stream
    end: float
    confidence: float


@dataclass(frozen=True)
class Alternative:
    text: str
    intent: str
    slots: Slots
    confidence: float


@dataclass(frozen=True)
class Understood:
    status: ClassVar[str] = "ok"
    text: str
    intent: str
    slots: Slots
    confidence: float  # that the intent and all the slots are right
    start: float
    end: float
    words: list[TimedWord]
    alternatives: list[Alternative]  # other sentences, best first, when n-best is asked for
    doubtful: list[str] = field(default_factory=list)  # slots to have confirmed: something else may have been said


@dataclass(frozen=True)
class Rejected:
    """Speech that is not in the grammar, or not clearly. `text` and `words` are the best guess."""

    status: ClassVar[str] = "rejected"
    text: str
    intent: None = field(default=None, init=False)
    slots: Slots = field(default_factory=dict, init=False)
    reason: Reason
    confidence: float
    start: float
    end: float
    words: list[TimedWord]
    alternatives: list[Alternative]


@dataclass(frozen=True)
class NoSpeech:
    status: ClassVar[str] = "no_speech"
    intent: None = field(default=None, init=False)
    slots: Slots = field(default_factory=dict, init=False)


@dataclass(frozen=True)
class Partial:
    """The words so far. Later audio may change them."""

    status: ClassVar[str] = "partial"
    text: str


Result = Understood | Rejected
