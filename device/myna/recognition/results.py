"""The outcomes of recognition."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from myna.grammar.meaning import Slots

Reason = Literal["no_match", "incomplete", "ambiguous", "too_long", "withdrawn"]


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
class Amended(Understood):
    """The customer went on. This is the whole sentence, and it takes the place of the last one that was understood."""

    status: ClassVar[str] = "amended"


@dataclass(frozen=True)
class Question:
    """What is left to ask when only one slot is in doubt."""

    intent: str
    slots: Slots  # the sure ones
    slot: str
    rivals: list[object]  # its likeliest values, best first; what was said may be none of them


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
    alternatives: list[Alternative]  # the best guess first, when n-best is asked for
    question: Question | None = None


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
    intent: str | None = None  # if they are already a whole sentence
    slots: Slots = field(default_factory=dict)


Result = Understood | Rejected


def replaces_earlier(event: object) -> bool:
    return isinstance(event, Amended) or (isinstance(event, Rejected) and event.reason == "withdrawn")


def standing[Event](events: Iterable[Event]) -> list[Event]:
    """Leaves out each result that a later one amends or withdraws."""
    kept: list[Event] = []
    for event in events:
        if replaces_earlier(event):
            replaced = max((at for at, each in enumerate(kept) if isinstance(each, Understood)), default=len(kept))
            del kept[replaced : replaced + 1]
        kept.append(event)
    return kept
