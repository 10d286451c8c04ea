import json
import signal
import subprocess

import numpy as np
import pytest

from helpers import MYNA, ORDER_SLOTS, TICKETS, json_lines, run_myna
from myna.audio.faults import opening_faults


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
