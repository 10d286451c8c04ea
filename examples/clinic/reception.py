"""A clinic's check-in. It tells nothing of an appointment until the date of birth and one more detail fit it.

Run it beside: myna serve -g examples/clinic/clinic.yaml
"""

import csv
import sys
from functools import partial
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from dialogue import Dialogue, Turn
from myna_client import Event

with Path(__file__).with_name("appointments.csv").open(encoding="utf-8-sig", newline="") as file:
    APPOINTMENTS = list(csv.DictReader(file))
PLACES = {
    "radiology": "Radiology is on the second floor.",
    "emergency": "A&E is through the red doors on your left.",
    "pharmacy": "The pharmacy is beside the main entrance.",
    "toilets": "The toilets are behind the lifts.",
}
DETAILS = {"code": "booking code", "surname": "surname", "born": "date of birth", "doctor": "doctor", "time": "time"}
ANSWERS = {
    "code": ["one two three, four five six", "my surname is spelled L E E", "I need help"],
    "born": ["the ninth of May 1970", "I need help"],
    "agree": ["yes", "no"],
}
OPENING = Turn("Welcome. Do you have an appointment?")


def check_in(code: str) -> None:
    print(f"checked in: {code}", flush=True)


def _fitting(known: dict[str, Any]) -> list[dict[str, str]]:
    return [each for each in APPOINTMENTS if all(each[name] == known[name] for name in known.keys() & DETAILS)]


def _ask_next(known: dict[str, Any]) -> Turn:
    if not known.keys() & DETAILS.keys() - {"born"}:
        return Turn("What is your booking code? Or spell your surname.", known, examples=ANSWERS["code"])
    if len(known.get("born", "")) < len("1984-03-05"):
        return Turn("What is your date of birth, with the year?", known, examples=ANSWERS["born"])
    if len(found := _fitting(known)) != 1:
        return Turn("I cannot find that appointment. Please go to the desk.")
    question = f"Your appointment is at {found[0]['time']}. Shall I check you in?"
    return Turn(question, known | {"offered": found[0]}, examples=ANSWERS["agree"])


def _take_answer(turn: Turn, agrees: bool) -> Turn:
    known = dict(turn.state or {})
    if unsure := known.pop("unsure", None):
        return _ask_next(known | unsure if agrees else known)
    if offered := known.get("offered"):
        if not agrees:
            return Turn("Nothing has changed. Please go to the desk.")
        welcome = f"You are checked in. Please wait outside room {offered['room']}."
        return Turn(welcome, action=partial(check_in, offered["code"]))
    return _ask_next(known | {"begun": True}) if agrees or known else Turn("Please go to the desk.")


def respond(turn: Turn, result: Event) -> Turn | None:
    """The state holds the details so far, and either the `unsure` ones or the appointment that was `offered`."""
    known = {name: value for name, value in (turn.state or {}).items() if name in DETAILS} | {"begun": True}
    intent, slots = result["intent"], result["slots"]
    if question := result.get("question"):
        if question["slot"] not in DETAILS:
            return None
        following = _ask_next(known | question["slots"])  # two Smiths need not be told apart: the code will do that
        return following._replace(text=f"Sorry, I missed the {DETAILS[question['slot']]}. {following.text}")
    if result["status"] == "rejected":
        return None
    if intent == "answer":
        return _take_answer(turn, slots["agree"])
    if intent == "find_room":
        return Turn(PLACES[slots["place"]] if "place" in slots else f"Take the lift to floor {slots['floor']}.")
    if intent == "help":
        return Turn("Someone is on the way.", action=partial(print, "help is wanted", flush=True))
    if intent == "check_in":  # a new patient
        known = {"begun": True}
    if unsure := {name: slots[name] for name in result["doubtful"] if name in ("code", "surname")}:
        spelt = " ".join("".join(unsure.values()))
        return Turn(f"I heard {spelt}. Is that right?", known | {"unsure": unsure}, examples=ANSWERS["agree"])
    return _ask_next(known | slots)


if __name__ == "__main__":
    Dialogue(respond, OPENING).run()
