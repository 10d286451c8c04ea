"""Near misses are refused, and a refusal says what is left to ask."""

import json
import re

import numpy as np
import pytest

import myna
from helpers import TICKETS, hiss, knock, manifest_rows, synthesised
from myna.model.encoder import Encoder

DIGIT = "(zero|oh|one|two|three|four|five|six|seven|eight|nine)"


def recognize(text, audio, **options):
    return myna.Recognizer(myna.Grammar("g.yaml", text=text), **options).recognize(audio)


@pytest.mark.parametrize(
    ("template", "name"),
    [
        ("a large latte [with milk]", "without-milk"),
        ("(right|that's right|correct)", "not-right"),
        ("how much is a ticket to (manchester|leeds)", "luton"),
        pytest.param(
            "how much is a ticket to london",
            "luton",
            marks=pytest.mark.xfail(strict=True, reason="a value this near, in a long sentence, is still accepted"),
        ),
        ("how much is a return ticket to manchester", "fare"),
        ("how much is a ticket", "fare"),
    ],
)
def test_a_word_changed_added_or_dropped_is_not_accepted(template, name):
    results = myna.standing(recognize(f'intents: {{a: ["{template}"]}}', synthesised(name)))
    assert {each.status for each in results} == {"rejected"}


def test_a_value_that_the_grammar_lacks_leaves_one_question(order):
    grammar = myna.Grammar(TICKETS, slots={"station": [("new town", "NWT"), ("leeds", "LDS")]})
    [result] = myna.Recognizer(grammar).recognize(order)
    assert (result.status, result.reason, result.intent, result.slots) == ("rejected", "no_match", None, {})
    question = json.loads(myna.to_json(result))["question"]
    assert question.pop("rivals")[0] in ("NWT", "LDS")
    assert question == {"intent": "buy", "slots": {"count": 23, "kind": "return"}, "slot": "destination"}


def test_two_slots_in_doubt_leave_no_question(order):
    slots = {"station": [("new town", "NWT")], "kind": [("monthly", "monthly")]}
    [result] = myna.Recognizer(myna.Grammar(TICKETS, slots=slots)).recognize(order)
    assert (result.status, result.question) == ("rejected", None)


def test_homophones_are_ambiguous_and_the_best_keeps_its_slots():
    text = "intents: {a: ['for {n} people']}\nslots: {n: [two, too, nine]}"
    [result] = recognize(text, synthesised("for-two-people"), nbest=2)
    assert (result.status, result.reason) == ("rejected", "ambiguous")
    assert sorted(result.question.rivals) == sorted(each.slots["n"] for each in result.alternatives) == ["too", "two"]
    assert result.alternatives[0].text == result.text


def test_homophones_with_one_meaning_are_accepted():
    [result] = recognize("intents: {a: ['for (two|too) people']}", synthesised("for-two-people"))
    assert result.status == "ok"


def test_a_knock_alone_is_no_speech(recognizer):
    assert recognizer.recognize(np.concatenate([hiss(1), knock(), hiss(1)])) == [myna.NoSpeech()]


def test_the_second_pass_runs_only_on_doubt(recognizer, monkeypatch):
    calls, score = [], Encoder.score
    monkeypatch.setattr(Encoder, "score", lambda *arguments: calls.append(1) or score(*arguments))
    recognizer.recognize(synthesised("fare"))
    assert not calls
    myna.Recognizer(TICKETS, threshold=1).recognize(synthesised("fare"))
    assert calls


def test_real_orders_for_a_drink_that_is_off_the_menu_are_refused(shared):
    folder = shared / "data/en-coffee"
    text = re.sub("(cappuccino|latte), ", "", (folder / "coffee.yaml").read_text())
    rows = [row for row in manifest_rows(folder / "test.tsv") if re.search("cappuccino|latte", row["slots"])][:40]
    recognizer = myna.Recognizer(myna.Grammar("g.yaml", text=text))
    results = [recognizer.recognize(folder / row["path"]) for row in rows]
    assert sum(any(each.status == "ok" for each in one) for one in results) <= 2
    asked = [each.question.slot for one in results for each in one if getattr(each, "question", None)]
    assert asked.count("coffeeDrink") >= len(rows) / 2


@pytest.mark.parametrize(
    "with_oh", [False, pytest.param(True, marks=pytest.mark.xfail(strict=True, reason="a vowel can swallow an 'oh'"))]
)
def test_seven_real_digits_are_no_code_of_six(shared, with_oh):
    folder = shared / "data/en-an4"
    rows = [row for row in manifest_rows(folder / "test.tsv") if re.fullmatch(f"({DIGIT} ?){{7}}", row["text"])]
    rows = [row for row in rows if ("oh" in row["text"].split()) == with_oh]
    recognizer = myna.Recognizer(myna.Grammar("g.yaml", text=f"intents: {{code: ['{' '.join([DIGIT] * 6)}']}}"))
    results = [each for row in rows for each in myna.standing(recognizer.recognize(folder / row["path"]))]
    assert {each.status for each in results} == {"rejected"}


def test_real_spelt_words_are_not_refused_for_a_vowel_that_could_be_slipped_in(shared):
    folder = shared / "data/en-an4"
    rows = [row for row in manifest_rows(folder / "test.tsv") if re.fullmatch(r"(\w )+\w", row["text"])][:20]
    recognizer = myna.Recognizer(myna.Grammar("g.yaml", text="intents: {a: ['{n}']}\nslots: {n: {type: letters}}"))
    results = [(row["text"], recognizer.recognize(folder / row["path"])[0]) for row in rows]
    assert sum(each.status == "ok" and each.text == text for text, each in results) >= 7
