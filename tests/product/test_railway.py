"""The railway example's dialogue, on typed text. tests/service/test_pages.py speaks to it."""

import pytest
import yaml

from helpers import EXAMPLES
from myna import Grammar

RAILWAY = EXAMPLES / "railway"


@pytest.fixture
def enquiry(monkeypatch):
    monkeypatch.syspath_prepend(RAILWAY)
    return __import__("enquiry")


def test_each_missing_slot_is_asked_for_with_its_own_grammar(enquiry, monkeypatch):
    files = yaml.safe_load((RAILWAY / "myna.yaml").read_text())["grammars"]
    dialogue, turns = enquiry.Dialogue(), [("", "enquiry")]
    monkeypatch.setattr(enquiry, "say", lambda text, grammar="enquiry": turns.append((text, grammar)))
    for text in ("how much is a ticket", "to leeds", "two people", "which platform", "never mind"):
        meaning = Grammar(RAILWAY / files[turns[-1][1]]).parse(text)
        dialogue.hear(
            meaning.intent, {name: "Leeds" if said == "leeds" else said for name, said in meaning.slots.items()}
        )
    assert turns[1:] == [
        ("Where are you going?", "destination"),
        ("How many are travelling?", "travellers"),
        ("2 to Leeds: £8.00.", "enquiry"),
        ("Where are you going?", "destination"),
        ("How else can I help?", "enquiry"),
    ]


@pytest.mark.parametrize(("now", "leaves"), [("09:41", "12:40,"), ("23:00", "06:40 tomorrow")])
def test_the_next_train_comes_from_the_timetable(enquiry, now, leaves):
    assert leaves in enquiry.answer("next_train", {"destination": "York"}, now)
