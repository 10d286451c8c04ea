"""The outcomes of listening, and their one serialisation."""

import json
from dataclasses import asdict, dataclass, field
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


@dataclass(frozen=True)
class GradedSyllable:
    pinyin: str
    start: float
    end: float
    tone: int  # as heard: 1 to 4, or 5 for neutral
    confidence: float  # that this was the tone said
    expected: list[int]  # every tone that is right, after sandhi
    correct: bool | None  # None with no tone to grade against, or when the audio is too unclear
    hint: str | None
    contour_hz: list[float]  # at even steps through the syllable's sounding part


@dataclass(frozen=True)
class Tones:
    status: ClassVar[str] = "ok"
    syllables: list[GradedSyllable]


@dataclass(frozen=True)
class NotThePrompt:
    status: ClassVar[str] = "rejected"
    heard: str  # the best guess, in toneless pinyin
    reason: str = field(default="not_the_prompt", init=False)
    syllables: list[GradedSyllable] = field(default_factory=list, init=False)


@dataclass(frozen=True)
class NoTones:
    status: ClassVar[str] = "no_speech"
    syllables: list[GradedSyllable] = field(default_factory=list, init=False)


@dataclass(frozen=True)
class Ready:
    status: ClassVar[str] = "ready"
    url: str
    wyoming_port: int | None


@dataclass(frozen=True)
class State:
    status: ClassVar[str] = "state"
    mode: str
    muted: bool
    grammar: str | None
    grammars: list[str]
    prompt: str | None


@dataclass(frozen=True)
class MicrophoneState:
    status: ClassVar[str] = "microphone"
    state: str  # opening, open, lost or off
    message: str


@dataclass(frozen=True)
class Level:
    status: ClassVar[str] = "level"
    dbfs: float


@dataclass(frozen=True)
class Listening:
    status: ClassVar[str] = "listening"
    trigger: str  # speech, call or wake


@dataclass(frozen=True)
class Cancelled:
    status: ClassVar[str] = "cancelled"
    reason: str  # muted, microphone, mode, stopping or error


Result = Understood | Rejected
ToneResult = Tones | NotThePrompt | NoTones
DaemonEvent = Ready | State | MicrophoneState | Level | Listening | Cancelled
Event = Result | NoSpeech | Unreadable | Partial | ToneResult | DaemonEvent


def to_json(event: Event, file: str | None = None, **tags: int | None) -> str:
    return json.dumps({"file": file, "status": event.status, **asdict(event), **tags})
