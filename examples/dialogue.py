"""Runs a kiosk's dialogue, which is a function from one turn and a result to the next turn.

The function changes nothing, so when a customer amends or withdraws a sentence, the turn before it is simply taken up
again. Whatever cannot be undone is a turn's `action`, which waits until the customer can no longer take it back.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from myna_client import DEFAULT_URL, Client, Event, RefusalError

AMEND_SECONDS = 4  # the daemon's 3 s, and the time that it takes to notice speech
PATIENCE_SECONDS = 25  # then the customer is taken to have left
CLOSING = ("ok", "amended", "rejected", "no_speech", "cancelled")


class Turn(NamedTuple):
    text: str  # what the kiosk says
    state: Any = None  # what it remembers of this customer
    grammar: str = ""  # what it listens for next, if that changes
    examples: Sequence[str] = ()  # answers to offer
    action: Callable[[], object] | None = None


type Respond = Callable[[Turn, Event], Turn | None]  # with None, the kiosk page apologises


class Dialogue:
    def __init__(self, respond: Respond, opening: Turn) -> None:
        self._respond, self._opening = respond, opening
        self.turn = self._before = opening  # the latter is the turn before the last accepted sentence
        self._action: Callable[[], object] | None = None

    def act(self) -> None:
        """The last sentence stands for good."""
        action, self._action = self._action, None
        if action:
            self._before = self.turn
            action()

    def start_again(self) -> Turn:
        self.act()
        self.turn = self._before = self._opening
        return self.turn

    def hear(self, result: Event) -> Turn | None:
        """Gives the new turn, if there is one."""
        if result["status"] == "ok":
            self.act()
            self._before = self.turn
        if result["status"] != "rejected" or result["reason"] == "withdrawn":
            self.turn, self._action = self._before, None
        if result.get("reason") == "withdrawn":
            question = self.turn.text if self.turn.state else "Please say it again."
            return self.turn._replace(text=f"All right, not that. {question}")
        if turn := self._respond(self.turn, result):
            self.turn, self._action = turn, turn.action or self._action
        return turn

    def follow(self, client: Client, speak: bool) -> None:
        said_at, listening = time.monotonic(), False
        for event in client.events():
            status, turn, idle_seconds = event["status"], None, time.monotonic() - said_at
            listening = status == "listening" or (listening and status not in (*CLOSING, "connected"))
            if status == "connected":  # a question that was open is asked again
                turn = self.turn if self.turn.state and idle_seconds < PATIENCE_SECONDS else self.start_again()
            elif status in ("ok", "amended", "rejected") and "intent" in event:
                turn = self.hear(event)
            elif status in ("level", "heartbeat") and not listening and idle_seconds > AMEND_SECONDS:
                self.act()
                turn = self.start_again() if self.turn.state and idle_seconds > PATIENCE_SECONDS else None
            if turn:
                client.reply(turn.text, turn.grammar, turn.examples, speak)
                said_at = time.monotonic()

    def run(self, lists: Mapping[tuple[str, str], Sequence[Any]] | None = None) -> None:
        parser = argparse.ArgumentParser(epilog="If the daemon has a token, put it in MYNA_TOKEN.")
        parser.add_argument("url", nargs="?", default=DEFAULT_URL)
        parser.add_argument("--speak", action="store_true", help="also say the replies aloud")
        arguments = parser.parse_args()
        try:
            with suppress(KeyboardInterrupt):
                self.follow(Client(arguments.url, os.environ.get("MYNA_TOKEN", ""), lists), arguments.speak)
        except RefusalError as error:
            sys.exit(f"Myna refused: {error}")
