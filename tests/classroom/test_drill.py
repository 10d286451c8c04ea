import json
import signal
import subprocess

import numpy as np
import pytest

import myna
from helpers import MYNA, hiss
from myna.audio.files import read_at_most, read_audio
from myna.classroom.drill import Drill
from myna.classroom.lessons import parse_lesson
from myna.classroom.progress import Learner, Progress
from myna.classroom.schedule import Schedule


def drill_of(grader, *items, keep=None):
    lesson = parse_lesson("\n".join(["pinyin", *items]), "a.csv", "a.csv", grader.model)
    return Drill(grader, lesson, Learner("Ana" if keep else None), keep)


def turns(schedule, verdict_of):
    order = []
    while schedule.waiting:
        order.append(schedule.waiting[0])
        schedule.advance(verdict_of(order))
    return order


def test_a_missed_item_returns_after_two_others():
    schedule = Schedule([[]] * 5)
    assert turns(schedule, lambda order: order != [0]) == [0, 1, 2, 0, 3, 4]
    assert schedule.right_first_time == 4


def test_a_lesson_ends_even_if_nothing_is_ever_right():
    assert sorted(turns(Schedule([[]] * 6), lambda _: False)) == sorted(list(range(6)) * 4)


def test_the_next_sitting_starts_with_what_was_wrong_and_ends_with_what_is_known():
    assert Schedule([[True, True], [True], [], [False, True], [True, False]]).waiting == [4, 3, 2, 1, 0]


def test_only_attempts_at_the_item_count_and_the_first_decides(grader, beijing, shared):
    kept, background = [], read_audio(shared / "data/cmn-dspspeech/audio/dsp02/bei4_jing3-04.opus")
    drill = drill_of(grader, "bei3 jing1", "shu4 xue2", keep=kept.append)
    assert [drill.hear(each).status for each in (hiss(1), background, read_audio(beijing))] == ["no_speech", "ok", "ok"]
    assert [each.syllables for each in kept] == [
        [("bei", 3, 4, False), ("jing", 1, 3, False)],
        [("bei", 3, 3, True), ("jing", 1, 1, True)],
    ]
    assert (drill.state(None).correct, kept[-1].voice.syllables) == (True, 4)
    drill.advance()
    assert (drill.hear(background).status, drill.state(None).syllables, len(kept)) == ("rejected", [], 2)
    drill.advance()
    assert drill.card.pinyin == "běi jīng"


@pytest.mark.parametrize(("tone", "least_rise", "most_rise"), [(2, 4, 8), (4, -12, -6)])
def test_the_corrected_attempt_has_the_right_tone_and_keeps_the_rest(grader, beijing, tone, least_rise, most_rise):
    drill, samples = drill_of(grader, f"bei3 jing{tone}"), read_audio(beijing)
    _, wrong = drill.hear(samples).syllables
    assert np.array_equal(read_at_most(drill.recording.wav(corrected=False), 9), samples)
    corrected, untouched = read_at_most(drill.recording.wav(corrected=True), 9), round(wrong.start * 16000)
    assert np.array_equal(corrected[:untouched], samples[:untouched])
    assert [each.correct for each in grader.grade(corrected, f"bei3 jing{tone}").syllables] == [True, True]
    track = myna.pitch(corrected, "rapt")
    hz = track.hz[(track.hz > 0) & (track.times > wrong.start) & (track.times < wrong.end)]
    assert least_rise < 12 * np.log2(np.median(hz[-3:]) / np.median(hz[:3])) < most_rise


def test_the_terminal_runs_the_drill_and_keeps_its_progress(microphone, beijing, tmp_path):
    (tmp_path / "a.csv").write_text("pinyin\nbei3 jing1\nbei3 jing4\n")
    microphone.plug_in(np.tile(read_audio(beijing)[4000:28000], 2))
    options = ["--json", "--mic", "usb", "--learner", "Ana", "--classroom", tmp_path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": microphone.environment, "bufsize": 0}
    with subprocess.Popen(["timeout", "60", MYNA, "practice", tmp_path / "a.csv", *options], **pipes) as process:
        states = (event for event in map(json.loads, process.stdout) if event["status"] == "drill")
        assert [next(states)["correct"] for _ in range(4)] == [None, True, None, False]
        process.stdin.write(b"\n")
        assert next(states)["card"]["pinyin"] == "běi jìng"
        process.stdin.write(b"\n")
        assert next(states).items() >= {"card": None, "right_first_time": 1, "total": 2}.items()
    assert process.returncode == 0
    histories = Progress(tmp_path).learner("Ana", "a.csv").histories
    assert histories == {("", "běi jīng"): [True], ("", "běi jìng"): [False]}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_the_terminal_saves_waiting_attempts_when_it_is_stopped(microphone, beijing, tmp_path, stop):
    (tmp_path / "a.csv").write_text("pinyin\nbei3 jing4\n")
    (obstacle := tmp_path / "class").touch()
    microphone.plug_in(read_audio(beijing)[4000:28000])
    options = ["--json", "--mic", "usb", "--learner", "Ana", "--classroom", obstacle]
    command = ["timeout", "--foreground", "60", MYNA, "practice", tmp_path / "a.csv", *options]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=microphone.environment
    ) as process:
        assert any(json.loads(line).get("warning") for line in process.stdout)
        obstacle.unlink()
        process.send_signal(stop)
        assert process.wait() == 0
    assert Progress(tmp_path / "class").names() == ["Ana"]
