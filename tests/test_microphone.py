import json
import signal
import subprocess

import numpy as np
import pytest

from helpers import MYNA, ORDER_SLOTS, TICKETS, hiss, json_lines, run_myna
from virtual_microphone import VirtualMicrophone


@pytest.fixture
def microphone(shared, tmp_path, order):
    device = VirtualMicrophone(shared, tmp_path)
    device.plug_in(np.concatenate([order, hiss(20)]))
    return device


@pytest.mark.parametrize(("ending", "status"), [("interrupt", 0), ("unplug", 1)])
def test_an_order_is_heard_live(microphone, ending, status):
    command = ["timeout", "--foreground", "60", MYNA, "recognize", "-g", TICKETS, "--json", "--mic", "usb"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=microphone.environment) as process:
        assert json.loads(process.stdout.readline())["slots"] == ORDER_SLOTS
        if ending == "unplug":
            microphone.unplug()
            assert "unplugged" in json.loads(process.stdout.readline())["message"]
        else:
            process.send_signal(signal.SIGINT)
    assert process.returncode == status


def test_an_unknown_name_lists_the_microphones(microphone):
    done = run_myna("recognize", "-g", TICKETS, "--json", "--mic", "studio", env=microphone.environment)
    assert "'usb'" in json_lines(done)[0]["message"]
    assert done.returncode == 1
