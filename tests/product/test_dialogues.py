"""The examples' dialogues, on typed text. tests/service/test_pages.py speaks to the railway's."""

import runpy
import sys
import time
from functools import cache
from types import SimpleNamespace

import pytest
import yaml

from helpers import EXAMPLES
from myna import Grammar

WITHDRAWN = {"status": "rejected", "reason": "withdrawn", "intent": None, "slots": {}}


class Customer:
    def __init__(self, program, files):
        self.program = runpy.run_path(EXAMPLES / program)
        self.dialogue = self.program["Dialogue"](self.program["respond"], self.program["OPENING"])
        self._files, self.grammar = files, next(iter(files))
        self._read = cache(self._read)

    def _read(self, name):
        lists = self.program.get("LISTS", {}).items()
        slots = {slot: [(each, each) for each in values] for (grammar, slot), values in lists if grammar == name}
        return Grammar(EXAMPLES / self._files[name], slots=slots)

    def causes(self, result):
        turn = self.dialogue.hear(result)
        self.grammar = (turn and turn.grammar) or self.grammar
        assert all(map(self._read(self.grammar).parse, turn.examples if turn else ()))
        return turn and turn.text

    def says(self, text, status="ok", doubtful=(), grammar=None):
        [meaning] = self._read(grammar or self.grammar).parse_all(text)
        return self.causes({"status": status, **meaning.as_json(), "doubtful": doubtful})

    def mumbles(self, reason="no_match", **question):
        return self.causes(WITHDRAWN | {"reason": reason, "question": question or None})


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())


@pytest.fixture
def traveller():
    files = yaml.safe_load((EXAMPLES / "railway/myna.yaml").read_text())["grammars"]
    return Customer("railway/enquiry.py", {name: f"railway/{file}" for name, file in files.items()})


@pytest.fixture
def patient():
    return Customer("clinic/reception.py", {"default": "clinic/clinic.yaml"})


@pytest.fixture
def diner():
    return Customer("menu/counter.py", {"default": "menu/menu.yaml"})


def test_the_railway_asks_for_each_missing_slot_with_its_own_grammar(traveller):
    said = ("how much is a ticket", "to leeds", "two people", "which platform", "never mind")
    assert [(traveller.says(text), traveller.grammar) for text in said] == [
        ("Where are you going?", "destination"),
        ("How many are travelling?", "travellers"),
        ("2 to Leeds: £8.00.", "enquiry"),
        ("Where are you going?", "destination"),
        ("How else can I help?", "enquiry"),
    ]


def test_the_railway_takes_a_question_an_amendment_and_a_withdrawal(traveller):
    rivals = {"slot": "destination", "rivals": ["Leeds", "London"]}
    assert traveller.mumbles("ambiguous", intent="fare", slots={}, **rivals) == "Leeds or London?"
    assert traveller.mumbles() is None
    assert traveller.says("london") == "How many are travelling?"
    assert traveller.says("two") == "2 to London: £116.00."
    assert traveller.says("two people", "amended", grammar="travellers") == "2 to London: £116.00."
    assert traveller.causes(WITHDRAWN) == "All right, not that. How many are travelling?"
    assert traveller.says("three") == "3 to London: £174.00."


@pytest.mark.parametrize(("now", "leaves"), [("09:41", "12:40,"), ("23:00", "06:40 tomorrow")])
def test_the_next_train_comes_from_the_timetable(traveller, now, leaves):
    assert leaves in traveller.program["answer"]("next_train", {"destination": "York"}, now)


def test_a_patient_is_checked_in_only_once_the_yes_stands(patient, capsys):
    assert "booking code" in patient.says("I'd like to check in")
    assert patient.says("oh four four seven two three", doubtful=["code"]) == "I heard 0 4 4 7 2 3. Is that right?"
    assert "booking code" in patient.says("no")
    patient.says("oh double four seven double two", doubtful=["code"])
    assert "date of birth" in patient.says("yes")
    assert "with the year" in patient.says("the fifth of march")
    assert "at 14:30" in patient.says("the fifth of march nineteen eighty four", "amended")
    assert "room 3" in patient.says("yes")
    assert "Shall I check you in?" in patient.causes(WITHDRAWN)
    patient.dialogue.act()
    assert capsys.readouterr().out == ""
    patient.says("yes please")
    patient.dialogue.start_again()
    assert capsys.readouterr().out == "checked in: 044722\n"


def test_the_clinic_tells_nothing_unless_the_details_fit(patient):
    assert "date of birth" in patient.says("my surname is spelled h a double l")
    assert patient.says("the first of may 1960") == "I cannot find that appointment. Please go to the desk."
    smiths = {"slot": "doctor", "rivals": ["D4", "D5"]}
    assert "missed the doctor" in patient.mumbles("ambiguous", intent="check_in", slots={"time": "11:00"}, **smiths)
    assert "at 11:00" in patient.says("the fourteenth of july 1957")
    assert "Nothing has changed" in patient.says("that's not right")
    assert "main entrance" in patient.says("where is the pharmacy")


def test_an_action_waits_for_silence_and_an_abandoned_order_is_dropped(diner, capsys, monkeypatch):
    now, replies, sent_at = 0, [], []
    fries = {"status": "ok", "intent": "order", "slots": {"line": {"count": 1, "item": "S1"}}}
    script = {0: {"status": "connected"}, 1: fries, 2: {"status": "ok", "intent": "pay", "slots": {}}}
    script |= {4: {"status": "listening"}, 9: {"status": "no_speech"}, 20: fries}

    def events():
        nonlocal now
        for now in range(60):
            yield script.get(now, {"status": "level"})
            sent_at.extend([now] * len(capsys.readouterr().out.splitlines()))

    monkeypatch.setattr(time, "monotonic", lambda: now)
    diner.dialogue.follow(SimpleNamespace(events=events, reply=lambda text, *_: replies.append((now, text))), False)
    assert (sent_at, replies[-1]) == ([10], (46, ""))


def test_an_order_is_built_changed_and_sent(diner, capsys):
    assert diner.says("two cheeseburgers") == "2 cheeseburger: £8.00. Anything else?"
    assert diner.says("two cheeseburgers and a coke", "amended").startswith("2 cheeseburger, 1 coke: £9.50.")
    assert diner.says("make that large").startswith("2 cheeseburger, 1 large coke: £10.00.")
    assert "Is that what you said?" in diner.says("a gyro", doubtful=["line"])
    assert diner.causes(WITHDRAWN).startswith("All right, not that. 2 cheeseburger, 1 large coke: £10.00.")
    assert diner.says("take off the fries") == "Your order has no fries."
    assert diner.says("how much is a small lemonade") == "The price of the small lemonade is £1.50."
    rivals = [{"count": 1, "item": "D1"}, {"count": 1, "item": "D2"}]
    assert "1 coke or 1 diet coke?" in diner.mumbles("ambiguous", intent="order", slots={}, slot="line", rivals=rivals)
    assert diner.says("remove the cheeseburgers").startswith("1 large coke: £2.00.")
    assert diner.says("that's all") == "Thank you. Please pay £2.00 at the till."
    assert capsys.readouterr().out == ""
    assert diner.says("fries").startswith("1 fries: £2.00.")  # the next customer
    assert capsys.readouterr().out == "to the kitchen: 1 large coke\n"
