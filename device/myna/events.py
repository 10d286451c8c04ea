"""The events of tones, the daemon and the classroom, together with those of recognition."""

from dataclasses import dataclass, field
from typing import ClassVar

from myna.results import NoSpeech as NoSpeech
from myna.results import Partial as Partial
from myna.results import Rejected as Rejected
from myna.results import Result as Result
from myna.results import Understood as Understood
from myna.results import Unreadable as Unreadable
from myna.results import to_json as to_json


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
    reason: str  # muted, microphone, mode, drill, stopping or error


@dataclass(frozen=True)
class LivePitch:
    """The attempt so far, from its first voiced frame to its latest. Later audio may change it."""

    status: ClassVar[str] = "pitch"
    hz: list[int]  # 10 ms apart; 0 when unvoiced


@dataclass(frozen=True)
class Reply:
    """What the kiosk's own program has to tell the person in front of it."""

    status: ClassVar[str] = "reply"
    text: str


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


ToneResult = Tones | NotThePrompt | NoTones
DaemonEvent = Ready | State | MicrophoneState | Level | Listening | Cancelled | LivePitch | Reply
Event = Result | NoSpeech | Unreadable | Partial | ToneResult | DaemonEvent | DrillState | DrillEnded
