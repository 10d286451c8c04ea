"""Synthesised speech drives these tests. It shows that the parts work together, not how accurate they are."""

import json

import numpy as np
import pytest

import myna
from helpers import ORDER, ORDER_SLOTS, TICKETS, hiss, in_random_chunks, manifest_rows, synthesised


def seconds_until_result(recognizer, speech):
    recognizer.reset()
    audio = np.concatenate([speech, np.zeros(64000, np.int16)])
    audio += hiss(len(audio) / 16000)
    for end in range(320, len(audio), 320):
        if results := recognizer.feed(audio[end - 320 : end]):
            return results[0], end / 16000 - results[0].end
    raise AssertionError("the utterance never ended")


def test_an_order_gives_its_slots_and_word_times(recognizer):
    [result] = recognizer.recognize(ORDER)
    assert (result.status, result.intent, result.slots) == ("ok", "buy", ORDER_SLOTS)
    assert [word.word for word in result.words] == result.text.split()
    times = [time for word in result.words for time in (word.start, word.end)]
    assert times == sorted(times)
    assert (times[0], times[-1]) == (result.start, result.end)
    assert 0.25 < result.start < 0.45


@pytest.mark.parametrize("longest", [100, 3000, 70000])
def test_neither_chunk_size_nor_earlier_audio_changes_a_result(recognizer, order, longest):
    audio = np.concatenate([order, hiss(2), synthesised("fare")])
    expected = myna.Recognizer(TICKETS).recognize(audio)
    recognizer.feed(synthesised("other"))
    assert list(recognizer.stream(in_random_chunks(audio, 0, longest))) == expected
    assert [result.intent for result in expected] == ["buy", "fare"]


def test_other_speech_is_rejected(recognizer):
    results = recognizer.recognize(synthesised("other"))
    assert {(result.status, result.intent, str(result.slots)) for result in results} == {("rejected", None, "{}")}


def test_half_a_sentence_is_rejected_as_incomplete(recognizer, order):
    [whole] = recognizer.recognize(order)
    cut = next(word.end for word in whole.words if word.word == "tickets")
    [result] = recognizer.recognize(order[: round(cut * 16000)])
    assert (result.status, result.reason) == ("rejected", "incomplete")


@pytest.mark.parametrize("audio", [np.zeros(0, np.int16), np.zeros(40000, np.int16), hiss(30), hiss(3, 8000)], ids=len)
def test_silence_and_hiss_are_no_speech(recognizer, audio):
    assert recognizer.recognize(audio) == [myna.NoSpeech()]


def test_a_word_with_no_silence_around_it(recognizer):
    [result] = recognizer.recognize(synthesised("cancel"))
    assert result.intent == "cancel"


def test_a_quiet_recording_gives_the_same_slots(recognizer, order):
    assert recognizer.recognize(order // 30)[0].slots == ORDER_SLOTS


def test_a_sentence_that_cannot_go_on_ends_soon_and_one_that_can_waits(recognizer, order):
    closed, closed_wait = seconds_until_result(recognizer, order)
    opened, open_wait = seconds_until_result(recognizer, synthesised("fare"))
    assert (closed.intent, opened.intent) == ("buy", "fare")
    assert closed_wait < 0.55
    assert 0.6 < open_wait < 0.9


def test_a_sentence_whose_voice_has_not_fallen_waits_longer(recognizer, order):
    [whole] = recognizer.recognize(order)
    start = order[: round(16000 * next(word.end for word in whole.words if word.word == "three"))]
    grammar = myna.Grammar("g.yaml", text='intents: {a: ["i\'d like twenty three [tickets]"]}')
    result, wait = seconds_until_result(myna.Recognizer(grammar), start)
    assert result.status == "ok"
    assert 1 < wait < 1.8


def test_a_long_pause_inside_a_sentence_does_not_end_it(recognizer, order):
    [whole] = recognizer.recognize(order)
    cut = round(16000 * next(word.end for word in whole.words if word.word == "tickets"))
    [result] = recognizer.recognize(np.concatenate([order[:cut], hiss(1.5), order[cut:]]))
    assert result.slots == ORDER_SLOTS


def test_endless_speech_is_capped(recognizer):
    [result] = recognizer.recognize(synthesised("fare"))
    unbroken = synthesised("fare")[round(16000 * result.start) : round(16000 * result.end)]
    grammar = myna.Grammar("g.gram", text="public <a> = (how much is a ticket to manchester)+;")
    first, *_ = myna.Recognizer(grammar).recognize(np.tile(unbroken, 15))
    assert (first.status, first.reason) == ("rejected", "too_long")
    assert 19 < first.end <= 20.1


def test_partials_grow_into_the_result(recognizer, order):
    *partials, result = recognizer.stream(np.array_split(order, 40), partials=True)
    assert len(partials) > 4
    assert partials[-1].text in result.text


def test_nbest_gives_different_sentences_best_first():
    grammar = myna.Grammar("g.yaml", text="intents: {a: [cancel], b: [council], c: [cancels]}")
    [result] = myna.Recognizer(grammar, threshold=0, nbest=3).recognize(synthesised("cancel"))
    assert result.confidence == myna.Recognizer(grammar).recognize(synthesised("cancel"))[0].confidence
    ranked = [result, *result.alternatives]
    assert len({each.text for each in ranked}) == len(ranked) > 1
    assert [each.confidence for each in ranked] == sorted((each.confidence for each in ranked), reverse=True)


def test_a_higher_threshold_rejects_and_keeps_the_best_guess():
    [result] = myna.Recognizer(TICKETS, threshold=1).recognize(synthesised("cancel"))
    assert (result.status, result.text) == ("rejected", "cancel")


def test_real_orders_are_understood_and_other_speech_is_not(shared):
    recognizer = myna.Recognizer(shared / "data/en-coffee/coffee.yaml")

    def first_slots(folder, row):
        results = recognizer.recognize(shared / "data" / folder / row["path"])
        return next((result.slots for result in results if result.status == "ok"), None)

    orders, others = (
        manifest_rows(shared / "data" / name / "test.tsv")[:60] for name in ("en-coffee", "en-other-speech")
    )
    assert sum(first_slots("en-coffee", row) == json.loads(row["slots"]) for row in orders) >= 55
    assert sum(first_slots("en-other-speech", row) is not None for row in others) <= 1


@pytest.mark.parametrize("pause_seconds", [0, 1])
def test_a_greeting_before_an_order_and_a_please_after_it_cost_nothing(order, pause_seconds):
    hello, please = synthesised("hello"), synthesised("please")
    audio = np.concatenate([hello, hiss(pause_seconds), order[4000:], please])
    result = myna.Recognizer(TICKETS).recognize(audio)[0]
    assert (result.status, result.slots, result.doubtful) == ("ok", ORDER_SLOTS, [])
    assert result.start > len(hello) / 16000 - 0.1


def test_an_aside_alone_is_no_query(recognizer):
    assert [result.status for result in recognizer.recognize(synthesised("hello"))] == ["rejected"]
