"""The outcomes of recognition, and the one serialisation of every event.

They stand apart from the other events because each dataclass takes a millisecond of a command's start-up.
"""

import json
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from myna.grammar.meaning import Slots

if TYPE_CHECKING:
    from myna.events import Event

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
class Unreadable:
    status: ClassVar[str] = "error"
    message: str


@dataclass(frozen=True)
class Partial:
    """The words so far. Later audio may change them."""

    status: ClassVar[str] = "partial"
    text: str


Result = Understood | Rejected


def _as_object(part: Any) -> dict[str, Any]:
    """Unlike asdict, copies nothing."""
    return {each.name: getattr(part, each.name) for each in fields(part)}


def to_json(event: "Event", file: str | None = None, **tags: int | None) -> str:
    return json.dumps({"file": file, "status": event.status, **_as_object(event), **tags}, default=_as_object)
