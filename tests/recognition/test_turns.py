"""What follows a sentence: the customer going on or taking it back, and other people's talk."""

import numpy as np
import pytest

import myna
from helpers import ORDER_SLOTS, TICKETS, hiss, in_random_chunks, synthesised

FARE = {"destination": "manchester"}


def spoken(name):
    """Without the silence around it."""
    samples = synthesised(name)
    loud = np.flatnonzero(np.abs(samples) > 0.03 * np.abs(samples).max())
    return samples[max(0, loud[0] - 400) : loud[-1] + 400]


def one_after_another(first, seconds, second):
    audio = np.concatenate([np.zeros(8000), first, np.zeros(round(16000 * seconds)), second, np.zeros(8000)])
    return (0.7 * audio).astype(np.int16) + hiss(len(audio) / 16000)


def outline(results):
    return [(each.status, getattr(each, "reason", None) or each.slots) for each in results]


@pytest.mark.parametrize("seconds", [1.7, 2.7])
def test_going_on_after_a_pause_amends_the_result(recognizer, seconds):
    audio = one_after_another(spoken("fare"), seconds, spoken("for-two-people"))
    first, second = results = recognizer.recognize(audio)
    assert outline(results) == [("ok", FARE), ("amended", FARE | {"count": 2})]
    assert second.text == f"{first.text} for two people"
    assert second.start == first.start
    assert second.words[-3].start == pytest.approx(first.end + seconds, abs=0.25)
    assert myna.standing(results) == [second]
    assert list(recognizer.stream(in_random_chunks(audio, 0, 3000))) == results


@pytest.mark.parametrize(("seconds", "pauses"), [(3.6, myna.Pauses()), (1.7, myna.Pauses(amend=0))])
def test_speech_that_comes_too_late_amends_nothing(seconds, pauses):
    audio = one_after_another(spoken("fare"), seconds, spoken("for-two-people"))
    results = myna.Recognizer(TICKETS, pauses=pauses).recognize(audio)
    assert [each.status for each in results] == ["ok", "rejected"]
    assert myna.standing(results) == results


@pytest.mark.parametrize("seconds", [0.2, 0.8, 2])
def test_no_wait_undoes_a_sentence(recognizer, seconds):
    results = recognizer.recognize(one_after_another(spoken("fare"), seconds, spoken("no-wait")))
    assert [each.status for each in myna.standing(results)] == ["rejected"]


def test_going_on_with_what_the_grammar_lacks_undoes_a_sentence():
    text = "intents: {fare: ['how much is a ticket to manchester [for a group of children]']}"
    audio = one_after_another(spoken("fare"), 2, spoken("for-two-people"))
    results = myna.Recognizer(myna.Grammar("g.yaml", text=text)).recognize(audio)
    assert outline(results) == [("ok", {}), ("rejected", "withdrawn")]


@pytest.mark.parametrize("pauses", [myna.Pauses(), myna.Pauses(falling=2, open=2)])
def test_a_bystander_does_not_undo_a_sentence(pauses):
    audio = one_after_another(spoken("fare"), 1, spoken("other"))
    first, *rest = myna.standing(myna.Recognizer(TICKETS, pauses=pauses).recognize(audio))
    assert (first.status, first.slots) == ("ok", FARE)
    assert {each.status for each in rest} == {"rejected"}


@pytest.mark.parametrize("pauses", [myna.Pauses(), myna.Pauses(falling=2, open=2)])
def test_two_queries_a_second_apart_are_both_understood(order, pauses):
    results = myna.Recognizer(TICKETS, pauses=pauses).recognize(one_after_another(spoken("fare"), 0.7, order))
    assert outline(results) == [("ok", FARE), ("ok", ORDER_SLOTS)]
    assert results[0].end + 0.7 < results[1].start < results[0].end + 1.3


def test_a_partial_that_is_a_whole_sentence_has_its_meaning_within_400_ms(recognizer):
    audio = one_after_another(spoken("fare"), 1, hiss(0))
    [result] = recognizer.recognize(audio)
    recognizer.feed(audio[: round(16000 * (result.end - 0.8))])
    assert recognizer.partial().intent is None
    recognizer.reset()
    recognizer.feed(audio[: round(16000 * (result.end + 0.3))])
    assert (recognizer.partial().intent, recognizer.partial().slots) == ("fare", FARE)


@pytest.mark.parametrize(("name", "seconds"), [("opne", "1"), ("open", "soon"), ("open", "0"), ("amend", "nan")])
def test_a_bad_pause_is_named(name, seconds):
    with pytest.raises(myna.MynaError, match=name):
        myna.Pauses.from_texts({name: seconds})
