"""A railway enquiry. It answers on the kiosk page, and asks for a missing slot by switching grammar.

Run it beside: myna serve -c examples/railway/myna.yaml
"""

import csv
import json
import sys
import time
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

URL = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8573"
with Path(__file__).with_name("timetable.csv").open(encoding="utf-8-sig", newline="") as file:
    TIMETABLE = {row["destination"]: row for row in csv.DictReader(file)}
# Each slot has a grammar of its own name, which takes just the answer.
QUESTIONS = {"destination": "Where are you going?", "travellers": "How many are travelling?"}
PATIENCE_SECONDS = 20  # then the traveller is taken to have left


def call(method: str, path: str, body: Any) -> None:
    urlopen(Request(URL + path, json.dumps(body).encode(), method=method)).close()


def say(text: str, next_grammar: str = "enquiry") -> None:
    call("PUT", "/grammar", {"name": next_grammar})
    call("POST", "/reply", {"text": text})
    print(text, flush=True)


def answer(intent: str, slots: dict[str, Any], now: str) -> str:
    town = slots["destination"]
    route = TIMETABLE[town]
    departures = sorted(route["departures"].split())
    if intent == "fare":
        return f"{slots['travellers']} to {town}: £{slots['travellers'] * float(route['pounds']):.2f}."
    if intent == "platform":
        return f"Trains to {town} leave from platform {route['platform']}."
    if intent == "last_train":
        return f"The last train to {town} leaves at {departures[-1]}."
    leaves = next((each for each in departures if each >= now), f"{departures[0]} tomorrow")
    return f"The next train to {town} leaves at {leaves}, from platform {route['platform']}."


class Dialogue:
    def __init__(self) -> None:
        self.intent = ""  # of the enquiry that waits for a slot
        self.slots: dict[str, Any] = {}
        self.deadline = 0.0

    def hear(self, intent: str, slots: dict[str, Any]) -> None:
        if intent == "cancel" or (intent == "answer" and not self.intent):
            return self.end("How else can I help?")
        if intent != "answer":
            self.intent, self.slots = intent, {}
        self.slots |= slots
        for slot in ("destination", "travellers") if self.intent == "fare" else ("destination",):
            if slot not in self.slots:
                self.deadline = time.monotonic() + PATIENCE_SECONDS
                return say(QUESTIONS[slot], slot)
        return self.end(answer(self.intent, self.slots, time.strftime("%H:%M")))

    def end(self, words: str) -> None:
        self.intent = ""
        say(words)


def main() -> None:
    dialogue, events = Dialogue(), urlopen(URL + "/events")
    for grammar in ("enquiry", "destination"):
        call("PUT", f"/grammars/{grammar}/slots/station", list(TIMETABLE))
    say("Ask about trains, platforms and fares.")
    for line in events:
        event = json.loads(line.removeprefix(b"data:")) if line.startswith(b"data:") else {}
        if event.get("status") in ("ok", "amended") and "intent" in event:
            dialogue.hear(event["intent"], event["slots"])
        elif event.get("reason") == "withdrawn":
            dialogue.hear("cancel", {})
        elif (question := event.get("question")) and question["slot"] in QUESTIONS:
            dialogue.hear(question["intent"], question["slots"])  # which asks for the slot that is missing
        elif dialogue.intent and time.monotonic() > dialogue.deadline:  # the levels keep this loop turning
            dialogue.end("")


if __name__ == "__main__":
    main()
