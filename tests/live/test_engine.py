"""The daemon's listening, driven with samples and no clock."""

import random
from collections import Counter

import numpy as np
import pytest

from helpers import ORDER_SLOTS, TICKETS, hiss, synthesised
from myna.audio.files import read_audio
from myna.live.config import Config
from myna.live.engine import Engine
from myna.live.tasks import Practice, Tasks
from myna.recognition.results import standing

CLOSING = {"ok", "amended", "rejected", "no_speech", "cancelled"}


class Rig:
    def __init__(self, judging_blocks=0, **settings):
        """Judging an utterance lasts for so many tenths of a second."""
        self.events, self._jobs, self._judging_blocks = [], [], judging_blocks
        config = Config(**{"grammars": {"tickets": TICKETS}, "listen_seconds": 2, **settings})
        self.engine = Engine(
            Tasks.build(config), lambda event, listen: self.events.append((event, listen)), self._defer
        )

    def _defer(self, job, then):
        if self._judging_blocks:
            self._jobs.append([self._judging_blocks, job, then])
        else:
            then(job())

    def play(self, *parts):
        audio = np.concatenate([hiss(part) if isinstance(part, int | float) else part for part in parts])
        for start in range(0, len(audio), 1600):
            self.engine.hear(audio[start : start + 1600])
            if self._jobs:
                self._jobs[0][0] -= 1
                if not self._jobs[0][0]:
                    _, job, then = self._jobs.pop(0)
                    then(job())

    @property
    def closings(self):
        return [event for event, _ in self.events if event.status in CLOSING]

    @property
    def outline(self):
        return [getattr(event, "intent", None) or getattr(event, "reason", event.status) for event in self.closings]


def test_always_hears_each_query_with_levels_and_partials(order):
    rig = Rig()
    rig.play(5, order, 2, synthesised("cancel"), 2)
    assert rig.outline == ["buy", "cancel"]
    assert rig.closings[0].slots == ORDER_SLOTS
    assert 5.1 < rig.closings[0].start < 5.5
    assert {event.status for event, _ in rig.events} == {"level", "listening", "partial", "ok"}


def test_a_quiet_room_dozes_and_a_faint_word_wakes_it():
    rig, word = Rig(), synthesised("cancel") // 50
    rig.play(4)
    assert rig.engine.dozing
    rig.play(word + hiss(len(word) / 16000), 3)
    assert (rig.outline, rig.engine.dozing) == (["cancel"], True)


def test_push_hears_only_after_a_call_and_times_out(order):
    rig = Rig(mode="push")
    rig.play(order, 1)
    rig.engine.listen()
    rig.play(0.5, synthesised("cancel"), 1, order, 1)
    rig.engine.listen()
    rig.play(3)
    assert rig.outline == ["cancel", "no_speech"]


def test_push_keeps_a_word_begun_just_before_the_call_and_stop_ends_the_wait():
    rig, fare = Rig(mode="push"), synthesised("fare")
    rig.play(1, fare[:4000])
    rig.engine.listen()
    rig.play(fare[4000:], 0.1)
    assert rig.outline == []
    rig.engine.stop()
    assert rig.outline == ["fare"]


def test_nothing_said_while_muted_is_heard(order):
    rig = Rig()
    rig.play(order[:30000])
    for muted, audio in ((True, synthesised("cancel")), (False, hiss(2))):
        rig.engine.muted = muted
        rig.engine.interrupt("muted")
        rig.play(audio)
    assert rig.outline == ["muted"]


@pytest.mark.parametrize("pause", [0.0, 1.0])
def test_the_wake_phrase_opens_one_listen_with_or_without_a_pause(pause):
    rig, wake = Rig(mode="wake", wake_phrase="hello computer"), synthesised("wake")
    rig.play(
        synthesised("fare"), 2, synthesised("other"), wake, pause, synthesised("fare"), 2, synthesised("cancel"), 1
    )
    rig.play(wake, 4)
    assert rig.outline == ["fare", "no_speech"]
    assert [event.trigger for event, _ in rig.events if event.status == "listening"] == ["wake", "wake"]


@pytest.mark.parametrize("mode", ["always", "push", "wake"])
@pytest.mark.parametrize("judging_blocks", [0, 8])
@pytest.mark.parametrize(("later", "status"), [("for-two-people", "amended"), ("no-wait", "rejected")])
def test_a_customer_may_go_on_or_take_it_back_in_every_mode(mode, judging_blocks, later, status):
    rig = Rig(judging_blocks, mode=mode, wake_phrase="hello computer")
    rig.engine.listen()
    rig.play(0.3, synthesised("fare"), 1.6, synthesised(later), 4)
    assert [event.status for event in rig.closings] == ["ok", status]
    assert [event.slots.get("count") for event in standing(rig.closings)] == [2 if status == "amended" else None]


@pytest.mark.parametrize("mode", ["always", "push"])
def test_the_kiosks_own_speech_is_not_heard_and_uses_up_none_of_the_customers_time(mode, order):
    rig = Rig(mode=mode)
    rig.engine.listen()
    for customer in ("fare", "for-two-people"):  # the first waits in an open listen, and the second amends it
        rig.engine.set_speaking(True)
        rig.play(order, 1)
        rig.engine.set_speaking(False)
        rig.play(0.5, synthesised(customer), 1.6)
    rig.play(2)
    assert [(event.status, event.slots.get("count")) for event in rig.closings] == [("ok", None), ("amended", 2)]


def test_speaking_over_a_customer_is_announced(order):
    rig = Rig()
    rig.play(order[:30000])
    assert rig.engine.is_spoken_to
    rig.engine.set_speaking(True)
    assert rig.outline == ["speaking"]


def test_only_the_audio_of_a_reported_refusal_is_handed_on(order):
    rig, clips, other = Rig(mode="push"), [], synthesised("other")
    rig.engine.on_refusal = lambda query, result, samples: clips.append((query.name, samples))
    rig.play(other, 2)
    for speech in (order, other):
        rig.engine.listen()
        rig.play(0.5, speech, 5)
    [(name, samples)] = clips
    loudest = other[np.argmax(other) - 400 : np.argmax(other) + 400]
    assert (name, loudest.tobytes() in samples.tobytes()) == ("tickets", True)
    assert len(samples) < len(other) + 16000


def test_slow_judging_holds_up_no_audio_and_changes_no_result(order):
    quick, slow = Rig(), Rig(30)
    for rig in (quick, slow):
        rig.play(1, order, 0.6, synthesised("fare"), 1.6, synthesised("for-two-people"), 9)
    assert [event.status for event in slow.closings] == ["ok", "ok", "amended"]
    assert [(each.text, each.end) for each in slow.closings] == [
        (each.text, pytest.approx(each.end, abs=0.05)) for each in quick.closings
    ]
    assert len({sum(event.status == "level" for event, _ in rig.events) for rig in (quick, slow)}) == 1


def test_a_call_while_the_last_listen_is_being_judged_gets_the_next():
    rig = Rig(3, mode="push")
    first = rig.engine.listen()
    rig.play(0.3, synthesised("fare"))
    rig.engine.stop()
    second = rig.engine.listen()
    rig.play(0.6, synthesised("cancel"), 1.5)
    assert [(event.intent, listen) for event, listen in rig.events if event.status == "ok"] == [
        ("fare", first),
        ("cancel", second),
    ]


def test_muting_drops_an_utterance_that_is_being_judged():
    rig = Rig(30)
    rig.play(0.3, synthesised("cancel"), 1)
    rig.engine.muted = True
    rig.engine.interrupt("muted")
    rig.play(4)
    assert rig.outline == ["muted"]


def test_a_grammar_changes_between_utterances_only(tmp_path, order):
    (tmp_path / "other.yaml").write_text("intents: {stop: [cancel]}")
    rig = Rig(grammars={"tickets": TICKETS, "other": tmp_path / "other.yaml"})
    rig.play(order[:30000])
    rig.engine.grammar_name = "other"
    rig.engine.settle()
    rig.play(order[30000:], 0.5, synthesised("cancel"), 1)
    assert rig.outline == ["buy", "stop"]


def test_tone_practice_grades_each_attempt(beijing):
    rig = Rig(mode="tones")
    rig.engine.tasks.practice = Practice.build(rig.engine.tasks.practice.grader, "北京")
    rig.engine.settle()
    rig.play(read_audio(beijing), read_audio(beijing), 2)
    assert [[(each.tone, each.correct) for each in event.syllables] for event in rig.closings] == [
        [(3, True), (1, True)]
    ] * 2


@pytest.mark.parametrize("pause", [0.0, 0.5])
def test_an_exercise_has_live_pitch_and_ends_with_its_last_syllable(grader, beijing, pause):
    rig, samples = Rig(mode="push"), read_audio(beijing)
    _, last = grader.grade(samples, "北京").syllables
    rig.engine.set_exercise(Practice.build(grader, "北京"))
    rig.play(samples[: round(last.start * 16000)], pause)
    assert not rig.closings
    assert 80 < np.median([event.hz for event, _ in rig.events if event.status == "pitch"][-1]) < 130
    rig.play(samples[round(last.start * 16000) : round((last.end + 0.35) * 16000)])
    assert [[each.correct for each in event.syllables] for event in rig.closings] == [[True, True]]


@pytest.mark.parametrize(("seed", "judging_blocks"), [(0, 0), (1, 0), (2, 0), (3, 4), (4, 25)])
def test_every_listen_ends_in_exactly_one_closing_event(order, seed, judging_blocks):
    chance, rig = random.Random(seed), Rig(judging_blocks, mode="wake", wake_phrase="hello computer")
    engine, sounds = rig.engine, [order, synthesised("wake"), synthesised("cancel"), synthesised("other"), hiss(3)]
    for _ in range(120):
        sound = chance.choice(sounds)
        rig.play(sound[: chance.choice([len(sound), chance.randrange(1, len(sound))])])
        action = chance.randrange(5)
        if action < 2 and not engine.muted:
            engine.listen()
        elif action == 2:
            engine.stop()
        elif action == 3:
            engine.mode, engine.muted = chance.choice(["always", "push", "wake"]), chance.random() < 0.2
            engine.interrupt("mode")
    engine.interrupt("stopping")
    marks = [
        (event.status == "listening", listen) for event, listen in rig.events if event.status in {"listening", *CLOSING}
    ]
    assert marks == [(opens, listen) for listen in range(1, len(marks) // 2 + 1) for opens in (True, False)]
    assert Counter(opens for opens, _ in marks)[True] > 10
