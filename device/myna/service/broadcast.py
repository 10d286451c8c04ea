"""Numbers the daemon's events, counts them, and hands them to every client without waiting for any."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from myna.base.events import Event, to_json
from myna.live.events import Level, LivePitch

BACKLOG_EVENTS = 500


@dataclass(eq=False)
class Subscription:
    """A client that falls BACKLOG_EVENTS behind is cut off, so that none ever misses an event unawares."""

    cut_off: Callable[[], None]
    lines: asyncio.Queue[str] = field(default_factory=lambda: asyncio.Queue(BACKLOG_EVENTS))


class Broadcast:
    def __init__(self) -> None:
        self.subscriptions: set[Subscription] = set()
        self.counts: Counter[str] = Counter()
        self.slow_clients = 0
        self.echo: Callable[[str], None] | None = None  # gets all but the levels and the live pitch

    def publish(self, event: Event, listen: int | None = None) -> None:
        self.counts[event.status] += 1
        echo = None if isinstance(event, Level | LivePitch) else self.echo
        if not (echo or self.subscriptions):
            return
        line = to_json(event, sequence=self.counts.total(), listen=listen)
        if echo:
            echo(line)
        for subscription in list(self.subscriptions):
            if subscription.lines.full():
                self.subscriptions.remove(subscription)
                self.slow_clients += 1
                subscription.cut_off()
            else:
                subscription.lines.put_nowait(line)
