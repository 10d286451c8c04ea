"""What every event has, and their one serialisation. Each package defines its own events."""

import json
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Protocol


class Event(Protocol):
    """A dataclass."""

    status: ClassVar[str]


@dataclass(frozen=True)
class Unreadable:
    status: ClassVar[str] = "error"
    message: str


def _as_object(part: Any) -> dict[str, Any]:
    """Unlike asdict, copies nothing."""
    return {each.name: getattr(part, each.name) for each in fields(part)}


def to_json(event: Event, file: str | None = None, **tags: int | None) -> str:
    return json.dumps({"file": file, "status": event.status, **_as_object(event), **tags}, default=_as_object)
