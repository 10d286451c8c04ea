"""The events of listening to a microphone, and of the daemon that does."""

from dataclasses import dataclass, field
from typing import ClassVar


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
    speaking: bool
    wake_phrase: str | None  # one way to say it
    keeps_refused_audio: bool
    revision: int  # goes up when a grammar or its lists change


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
    reason: str  # muted, speaking, microphone, mode, drill, stopping or error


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
    examples: list[str] = field(default_factory=list)  # answers to offer, in place of the grammar's own
