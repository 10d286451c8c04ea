"""Spoken replies, with real espeak-ng."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from helpers import TICKETS, hiss, synthesised
from myna.audio.files import read_audio
from running_daemon import RunningDaemon
from virtual_microphone import SpeakingMicrophone

pytestmark = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")

ANSWER = {"text": "How much is a ticket to Manchester?", "speak": True}
# A loudspeaker beside the microphone: it plays into the virtual microphone's file, in real time.
LOUDSPEAKER = """#!{python}
import sys, time, numpy, soxr
open("{folder}/said.wav", "wb").write(wav := sys.stdin.buffer.read())
samples = soxr.resample(numpy.frombuffer(wav[44:], numpy.int16), 22050, 48000)
with open("{folder}/mic.raw", "ab") as microphone:
    microphone.write(samples.repeat(2).tobytes())
time.sleep(len(samples) / 48000)
"""


def serve(folder, settings, environment):
    (folder / "myna.yaml").write_text(f"grammar: {TICKETS}\n{settings}")
    return RunningDaemon("-c", folder / "myna.yaml", environment=environment)


@pytest.fixture
def room(shared, tmp_path):
    pytest.importorskip("pyaudio", reason="needs the mic extra")
    microphone = SpeakingMicrophone(shared, tmp_path)
    (tmp_path / "aplay").write_text(LOUDSPEAKER.format(python=sys.executable, folder=tmp_path))
    (tmp_path / "aplay").chmod(0o755)
    environment = microphone.environment | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    with serve(tmp_path, "microphone: usb", environment) as daemon:
        daemon.wait_for(state="open")
        yield daemon, microphone
    assert not [line for line in daemon.log if "Traceback" in line or "Manchester" in line]


def test_it_does_not_hear_itself(room, tmp_path):
    daemon, microphone = room
    assert daemon.call("POST", "/reply", ANSWER) == (200, {"spoken": True})
    daemon.wait_for(speaking=True)
    daemon.wait_for(speaking=False)
    microphone.say(np.concatenate([hiss(1), synthesised("cancel")]))
    assert daemon.wait_for(status="ok")["listen"] == 1
    microphone.say(read_audio(tmp_path / "said.wav"))  # the same sound is heard when it is not the kiosk's
    daemon.wait_for(status="partial", listen=2)


def test_a_reply_gives_way_to_a_customer_who_goes_on_and_to_the_button(room):
    daemon, microphone = room
    microphone.say(np.concatenate([synthesised("fare"), hiss(1.6), synthesised("for-two-people")]))
    daemon.wait_for(status="ok")
    daemon.wait_for(status="listening")
    assert daemon.call("POST", "/reply", ANSWER) == (200, {"spoken": False})
    assert daemon.wait_for(status="amended")["slots"]["count"] == 2
    assert not [event for event in daemon.events if event.get("speaking")]

    with ThreadPoolExecutor() as pool:
        reply = pool.submit(daemon.call, "POST", "/reply", ANSWER | {"text": "This goes on and on. " * 10})
        daemon.wait_for(speaking=True)
        assert daemon.call("POST", "/listen")[0] == 200
        assert reply.result() == (200, {"spoken": False})
    daemon.wait_for(speaking=False)


@pytest.mark.skipif(not shutil.which("aplay"), reason="needs aplay")
def test_any_text_is_only_said(tmp_path):
    played, made = tmp_path / "played.raw", tmp_path / "made"
    (tmp_path / "alsa.conf").write_text(f'pcm.speaker {{ type file; file "{played}"; slave.pcm {{ type null }} }}')
    environment = os.environ | {"ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf")}

    def sound_of(text):
        assert daemon.call("POST", "/reply", {"text": text, "speak": True}) == (200, {"spoken": True})
        sound = played.read_bytes()
        played.unlink()
        return sound

    with serve(tmp_path, "microphone: none\nloudspeaker: speaker", environment) as daemon:
        for text in ("--version", f"-w{made}", f"$(touch {made})", "a\0b \ud800"):
            assert np.frombuffer(sound_of(text), np.int16).max() > 1000
        assert sound_of("[[two]]") == sound_of("  two  ")
    assert not made.exists()


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("loudspeaker: absent", "aplay"), ("voice: nosuchvoice", "espeak-ng"), ("voice: absent.onnx", "absent.onnx")],
)
def test_a_reply_that_cannot_be_said_is_shown_and_leaves_the_kiosk_listening(tmp_path, setting, cause):
    (tmp_path / "alsa.conf").touch()
    environment = os.environ | {"ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf")}
    with serve(tmp_path, f"microphone: none\n{setting}", environment) as daemon:
        status, refusal = daemon.call("POST", "/reply", ANSWER)
        assert (status, cause in refusal["message"]) == (503, True)
        daemon.wait_for(status="reply", text=ANSWER["text"])
        if daemon.call("GET", "/health")[1]["speaking"]:
            daemon.wait_for(speaking=False)
    assert not [line for line in daemon.log if "Traceback" in line]
