import json
import signal
import subprocess

import numpy as np
import pytest

from helpers import MYNA, ORDER_SLOTS, TICKETS, hiss, json_lines, run_myna
from myna.audio.capture_process import _choose
from myna.audio.faults import opening_faults, usb_arrays
from virtual_microphone import ArrayMicrophone


@pytest.fixture
def array(microphone, shared, tmp_path):
    return ArrayMicrophone(shared, tmp_path)


def on_channels(signals):
    frames = np.zeros((max(map(len, signals.values())), 6), np.int16)
    for channel, samples in signals.items():
        frames[: len(samples), channel] = samples
    return frames


@pytest.mark.parametrize(("ending", "status"), [("interrupt", 0), ("unplug", 1)])
def test_an_order_is_heard_live(microphone, order, ending, status):
    microphone.plug_in(order)
    command = ["timeout", "--foreground", "60", MYNA, "recognize", "-g", TICKETS, "--json", "--mic", "usb"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=microphone.environment) as process:
        assert json.loads(process.stdout.readline())["slots"] == ORDER_SLOTS
        if ending == "unplug":
            microphone.unplug()
            assert "unplugged" in json.loads(process.stdout.readline())["message"]
        else:
            process.send_signal(signal.SIGINT)
    assert process.returncode == status


@pytest.mark.parametrize(("channel", "options"), [(0, []), (3, ["--channel", "3"])])
def test_an_arrays_loudspeaker_is_not_heard(array, order, channel, options):
    array.plug_in(on_channels({channel: order // 8, 5: order[::-1]}))
    command = ["timeout", "--foreground", "60", MYNA, "recognize", "-g", TICKETS, "--json", "--mic", "usb", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=array.environment) as process:
        line = process.stdout.readline()
        process.send_signal(signal.SIGINT)
    assert json.loads(line)["slots"] == ORDER_SLOTS


def test_doctor_points_to_the_channel_that_has_sound(array):
    array.plug_in(on_channels({2: hiss(4, 30)}))
    *_, channels, _ = json_lines(run_myna("doctor", "--json", "--mic", "usb", env=array.environment))
    assert (channels["check"], channels["status"]) == ("channels", "fault")
    assert "--channel 2" in channels["cures"][0]


def test_an_array_is_found_behind_a_sound_server(tmp_path):
    for card, (name, playing, recording) in enumerate([("Surround", 6, 2), ("Array", 2, 6)]):
        (folder := tmp_path / f"proc/asound/card{card}").mkdir(parents=True)
        ways = f"Playback:\n    Channels: {playing}\n\nCapture:\n    Channels: {recording}\n"
        (folder / "stream0").write_text(f"{name} at usb-xhci-hcd.0-1, full speed : USB Audio\n\n{ways}")
    assert list(usb_arrays(tmp_path)) == ["Array"]


def test_a_number_is_never_taken_for_part_of_a_name():
    inputs = [{"index": 0, "name": "i2s: (hw:2,0)"}, {"index": 3, "name": "usb"}]
    assert [_choose(None, inputs, wanted)["index"] for wanted in ("3", "I2S", "hw:2")] == [3, 0, 0]
    with pytest.raises(OSError, match="number '2'; there are: 0 'i2s"):
        _choose(None, inputs, "2")


def test_an_unknown_name_lists_the_microphones(microphone, order):
    microphone.plug_in(order)
    done = run_myna("recognize", "-g", TICKETS, "--json", "--mic", "studio", env=microphone.environment)
    assert "'usb'" in json_lines(done)[0]["message"]
    assert done.returncode == 1


@pytest.mark.parametrize(("level", "cure"), [(30, None), (0, "silent"), (40000, "clips")])
def test_doctor_judges_the_level(microphone, level, cure):
    microphone.plug_in(np.clip(np.random.default_rng(0).normal(0, level, 64000), -32767, 32767).astype(np.int16))
    done = run_myna("doctor", "--json", "--mic", "usb", env=microphone.environment)
    *others, last = json_lines(done)
    assert {each["check"]: each["status"] for each in others} == dict.fromkeys(
        ["simd", "model bn", "model cmn", "model en", "model hi", "model my", "microphones"], "ok"
    )
    assert (done.returncode, "48000 Hz" in last["detail"]) == (bool(cure), True)
    assert [cure in each for each in last["cures"]] == [True] * bool(cure)


def test_doctor_names_the_program_that_holds_the_microphone(tmp_path):
    assert "no recording device" in " ".join(opening_faults(tmp_path))
    files = {
        "dev/snd/pcmC1D0c": "",
        "proc/asound/card1/pcm0c/sub0/status": "owner_pid   : 77",
        "proc/77/comm": "arecord",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    [fault] = opening_faults(tmp_path)
    assert "arecord (process 77)" in fault
