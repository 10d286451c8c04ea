"""A railway enquiry. It answers on the kiosk page, and asks for a missing slot by switching grammar.

Run it beside: myna serve -c examples/railway/myna.yaml
"""

import csv
import sys
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from dialogue import Dialogue, Turn
from myna_client import Event

with Path(__file__).with_name("timetable.csv").open(encoding="utf-8-sig", newline="") as file:
    TIMETABLE = {row["destination"]: row for row in csv.DictReader(file)}
LISTS = {(grammar, "station"): list(TIMETABLE) for grammar in ("enquiry", "destination")}
# Each slot has a grammar of its own name, which takes just the answer.
QUESTIONS = {"destination": "Where are you going?", "travellers": "How many are travelling?"}
OPENING = Turn("Ask about trains, platforms and fares.", grammar="enquiry")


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


def respond(turn: Turn, result: Event) -> Turn | None:
    """The state is the enquiry that waits for a slot. Each answer repeats the slots, in case one was doubtful."""
    if not (heard := result.get("question") if result["status"] == "rejected" else result):
        return None
    intent, slots = heard["intent"], heard["slots"]
    if intent == "cancel" or (intent == "answer" and not turn.state):
        return Turn("How else can I help?", grammar="enquiry")
    if intent == "answer":
        intent, slots = turn.state[0], turn.state[1] | slots
    for slot in ("destination", "travellers") if intent == "fare" else ("destination",):
        if slot not in slots:
            rivals = (
                list(map(str, heard["rivals"])) if result.get("reason") == "ambiguous" and slot == heard["slot"] else []
            )
            if len(rivals) > 1:
                return Turn(f"{' or '.join(rivals)}?", (intent, slots), slot, [*rivals, "cancel"])
            return Turn(QUESTIONS[slot], (intent, slots), slot)
    return Turn(answer(intent, slots, time.strftime("%H:%M")), grammar="enquiry")


if __name__ == "__main__":
    Dialogue(respond, OPENING).run(LISTS)
