"""`myna serve` as a process, through real sockets and real PyAudio."""

import asyncio
import io
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from urllib.request import Request, urlopen

import numpy as np
import pytest
import soundfile

from helpers import EXAMPLES, ORDER, ORDER_SLOTS, TICKETS, hiss, run_myna, synthesised
from myna.audio.files import read_audio
from myna.live.events import Level
from myna.service.broadcast import BACKLOG_EVENTS, Broadcast, Subscription
from running_daemon import RunningDaemon
from virtual_microphone import StallingMicrophone

TOKEN = "0123456789abcdef"


@pytest.fixture(scope="module")
def daemon():
    with RunningDaemon("-g", TICKETS, "--mic", "none") as running:
        yield running
    assert not [line for line in running.log if "Traceback" in line]


def configured(tmp_path, text, **options):
    (tmp_path / "myna.yaml").write_text(f"grammars: {{tickets: {TICKETS}}}\n{text}")
    return RunningDaemon("-c", tmp_path / "myna.yaml", **options)


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_posted_audio_health_and_counters(daemon):
    status, [result] = daemon.call("POST", "/recognize", ORDER.read_bytes())
    assert (status, result["slots"]) == (200, ORDER_SLOTS)
    assert daemon.call("GET", "/health")[1]["grammars"] == ["default"]
    assert 'myna_events_total{status="ready"} 1\n' in daemon.call("GET", "/metrics")[1]
    assert not [line for line in daemon.log if "birmingham" in line]


def test_n_best_is_a_setting_and_a_parameter(microphone, order, tmp_path):
    microphone.plug_in(order)
    with configured(tmp_path, "microphone: usb\nnbest: 3", environment=microphone.environment) as daemon:
        live = daemon.wait_for(status="ok")
        posted = [daemon.call("POST", f"/recognize{each}", ORDER.read_bytes())[1][0] for each in ("", "?nbest=1")]
    assert [1 <= len(each["alternatives"]) <= 2 for each in (live, *posted)] == [True, True, False]


def test_a_channel_of_posted_audio_can_be_picked(daemon, order):
    soundfile.write(wav := io.BytesIO(), np.column_stack([np.zeros_like(order), order]), 16000, format="WAV")
    replies = [daemon.call("POST", f"/recognize?channel={each}", wav.getvalue()) for each in (0, 1, 2, "left")]
    assert [status for status, _ in replies] == [200, 200, 400, 400]
    assert [results[0]["status"] for _, results in replies[:2]] == ["no_speech", "ok"]
    assert "no channel 2" in daemon.call("POST", "/tone?channel=2", wav.getvalue())[1]["message"]


def test_the_microphones_channel_is_a_setting_and_a_flag(microphone, order, tmp_path):
    microphone.plug_in(order)
    with configured(tmp_path, "microphone: usb\nchannel: 2", environment=microphone.environment) as daemon:
        assert "no channel 2" in daemon.wait_for(state="lost")["message"]
    with RunningDaemon("-c", tmp_path / "myna.yaml", "--channel", 0, environment=microphone.environment) as daemon:
        daemon.wait_for(state="open")


def test_posted_tones(daemon, beijing):
    _, [result] = daemon.call("POST", "/tone?say=bei3+jing2", beijing.read_bytes())
    assert [each["correct"] for each in result["syllables"]] == [True, False]


@pytest.mark.parametrize(
    ("method", "path", "body", "headers", "status"),
    [
        ("GET", "/health", None, {"Host": "rebound.example"}, 403),
        ("PUT", "/mute", {"muted": True}, {"Origin": "http://page.example"}, 403),
        ("PUT", "/mute", {"muted": True}, {"Origin": "null"}, 403),
        ("GET", "/events", None, {"Sec_Fetch_Site": "cross-site"}, 403),
        ("PUT", "/mute", {"muted": "yes"}, {}, 400),
        ("PUT", "/mute", {"mute": True}, {}, 400),
        ("PUT", "/mute", b"[" * 100_000, {}, 400),
        ("PUT", "/mode", {"mode": "wake"}, {}, 409),
        ("PUT", "/grammar", {"name": "other"}, {}, 404),
        ("PUT", "/grammars/default/slots/town", ["york"], {}, 400),
        ("PUT", "/grammars/default/slots/station", [], {}, 400),
        ("PUT", "/prompt", {"say": "hello"}, {}, 400),
        ("POST", "/reply", {"text": "a", "speak": "yes"}, {}, 400),
        ("POST", "/reply", {"text": "a", "examples": [1]}, {}, 400),
        ("POST", "/recognize?nbest=17", ORDER.read_bytes(), {}, 400),
        ("POST", "/listen", None, {}, 409),
        ("POST", "/recognize", b"not audio", {}, 400),
        ("POST", "/recognize", b"", {"Content_Length": "999999999"}, 413),
        ("GET", "/listen", None, {}, 405),
        ("GET", "/nowhere", None, {}, 404),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_has_its_status_and_a_message(daemon, method, path, body, headers, status):
    answered, reply = daemon.call(method, path, body, **headers)
    assert (answered, reply["status"], bool(reply["message"])) == (status, "error", True)
    assert daemon.call("GET", "/health")[1]["muted"] is False


def test_event_clients_are_limited_and_their_places_freed(daemon):
    with ExitStack() as stack:
        streams = [stack.enter_context(urlopen(daemon.ready["url"] + "/events")) for _ in range(16)]
        assert json.loads(streams[0].readline().removeprefix(b"data:"))["status"] == "state"
        assert daemon.call("GET", "/events")[0] == 503
    eventually(lambda: "myna_event_clients 0" in daemon.call("GET", "/metrics")[1])


def test_a_slow_client_is_cut_off_and_the_others_miss_nothing():
    broadcast, cut = Broadcast(), []
    slow, quick = Subscription(lambda: cut.append("slow")), Subscription(lambda: cut.append("quick"))
    broadcast.subscriptions |= {slow, quick}
    for number in range(1, 2 * BACKLOG_EVENTS):
        broadcast.publish(Level(0))
        assert json.loads(quick.lines.get_nowait())["sequence"] == number
    assert cut == ["slow"]


def test_slot_values_stay_text_and_a_bad_list_leaves_the_old(tmp_path):
    with configured(tmp_path, "microphone: none") as daemon:
        assert daemon.call("PUT", "/grammars/tickets/slots/station", ["(Birmingham)", "[York", "Blorpington"])[1][
            "guesses"
        ]
        status, reply = daemon.call("PUT", "/grammars/tickets/slots/station", ["北京"])
        assert (status, re.findall("cannot pronounce '(.)'", reply["message"])) == (400, ["北", "京"])
        assert daemon.call("POST", "/recognize", ORDER.read_bytes())[1][0]["slots"]["destination"] == "(Birmingham)"


def test_a_posted_list_takes_templates_and_names_what_it_leaves_out(tmp_path):
    entries = ["Leeds", {"say": "leeds [city]", "value": 2}, {"say": "Alnwick", "pronunciation": "AE N IH K"}, "Київ"]
    with configured(tmp_path, "microphone: none") as daemon:
        status, reply = daemon.call("PUT", "/grammars/tickets/slots/station", entries)
        assert (status, reply["guesses"], "київ" in reply["warnings"][0]) == (200, {}, True)
        reply = daemon.call("POST", "/grammars/tickets/parse", {"text": "how much is a ticket to leeds"})[1]
        assert reply["reason"] == "ambiguous"
        assert [each["slots"]["destination"] for each in reply["alternatives"]] == ["Leeds", 2]


def test_a_token_a_listed_origin_and_the_rate_limit(tmp_path):
    with configured(tmp_path, f"microphone: none\ntoken: {TOKEN}\nallowed_origins: [http://localhost:3000]") as daemon:
        assert [daemon.call("GET", f"/health?token={token}")[0] for token in ("", "wrong", TOKEN)] == [401, 401, 200]
        headers = {"Authorization": f"Bearer {TOKEN}", "Origin": "http://localhost:3000"}
        asking = Request(f"{daemon.ready['url']}/mute", headers={"Origin": headers["Origin"]}, method="OPTIONS")
        with urlopen(asking) as permission:
            assert permission.headers["Access-Control-Allow-Origin"] == headers["Origin"]
        statuses = []
        while 429 not in statuses and len(statuses) < 5000:
            statuses.append(daemon.call("POST", "/stop", **headers)[0])
        assert set(statuses) == {200, 429}
        assert daemon.call("GET", "/health", **headers)[0] == 200


def test_systemd_notices_reloading_and_stopping(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{tmp_path.name}-{os.getpid()}")
        systemd.settimeout(20)
        environment = os.environ | {"NOTIFY_SOCKET": f"@{tmp_path.name}-{os.getpid()}", "WATCHDOG_USEC": "40000000"}
        with configured(tmp_path, "microphone: none", environment=environment) as daemon:
            assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
            for text, outcome, mode in (("mod: push", "kept the old", "always"), ("mode: push", "reloaded", "push")):
                (tmp_path / "myna.yaml").write_text(f"microphone: none\ngrammars: {{tickets: {TICKETS}}}\n{text}")
                daemon.process.send_signal(signal.SIGHUP)
                eventually(lambda outcome=outcome: outcome in "".join(daemon.log))
                assert daemon.call("GET", "/health")[1]["mode"] == mode
    assert daemon.process.returncode == 0


def test_a_port_in_use_is_named(daemon):
    done = run_myna("serve", "--mic", "none", "--port", daemon.port)
    assert (done.returncode, "already in use" in done.stderr) == (2, True)


def test_it_hears_after_a_late_plug_an_unplug_and_a_crash_of_the_sound_library(microphone, order):
    with RunningDaemon("-g", TICKETS, "--mic", "usb", environment=microphone.environment) as daemon:
        daemon.wait_for(status="microphone", state="lost")
        assert daemon.call("GET", "/health")[0] == 503
        microphone.plug_in(order)
        assert daemon.wait_for(status="ok")["slots"] == ORDER_SLOTS

        listen = daemon.call("POST", "/listen")[1]["listen"]
        microphone.unplug()
        assert daemon.wait_for(status="cancelled", listen=listen)["reason"] == "microphone"
        microphone.plug_in(np.concatenate([hiss(0.5), synthesised("cancel")]))
        daemon.wait_for(intent="cancel")
        os.kill(int(daemon.process_folders()[1].name), signal.SIGABRT)
        daemon.wait_for(state="lost")
        daemon.wait_for(intent="cancel")
        capture = daemon.process_folders()[1]
    assert not capture.exists()


def test_audio_that_comes_while_the_daemon_is_frozen_is_counted_as_dropped(microphone):
    microphone.plug_in(hiss(1))
    with RunningDaemon("-g", TICKETS, "--mic", "usb", environment=microphone.environment) as daemon:
        daemon.wait_for(state="open")
        daemon.process.send_signal(signal.SIGSTOP)
        time.sleep(4.5)
        daemon.process.send_signal(signal.SIGCONT)
        eventually(lambda: "myna_dropped_blocks_total 0" not in daemon.call("GET", "/metrics")[1])
        assert daemon.call("GET", "/health")[0] == 200


@pytest.mark.skipif(not shutil.which("pulseaudio"), reason="needs pulseaudio")
def test_it_recovers_from_a_stall(tmp_path):
    pytest.importorskip("pyaudio", reason="needs the mic extra")
    with ExitStack() as stack:
        stack.callback((microphone := StallingMicrophone(tmp_path)).close)
        daemon = stack.enter_context(RunningDaemon("-g", TICKETS, "--mic", "usb", environment=microphone.environment))
        daemon.wait_for(state="open")
        microphone.stall()
        daemon.wait_for(state="lost")
        assert daemon.call("POST", "/recognize", ORDER.read_bytes())[0] == 200
        microphone.resume()
        daemon.wait_for(state="open")


def test_the_example_client_answers(microphone, order):
    with RunningDaemon("-g", TICKETS, "--mic", "usb", environment=microphone.environment) as daemon:
        command = ["timeout", "30", sys.executable, EXAMPLES / "kiosk_client.py", daemon.ready["url"]]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as client:
            client.stdout.readline()
            microphone.plug_in(order)
            assert next(line for line in client.stdout if "microphone" not in line) == "23 to Birmingham: 690 pounds.\n"
            client.terminate()


@pytest.mark.parametrize("allowed", ["127.0.0.1", "127.0.0.2"])
def test_wyoming_transcribes_for_allowed_addresses_only(tmp_path, order, allowed):
    pytest.importorskip("wyoming", reason="needs the wyoming extra")
    from wyoming.asr import Transcribe
    from wyoming.audio import AudioChunk, AudioStart, AudioStop
    from wyoming.client import AsyncTcpClient
    from wyoming.info import Describe

    async def converse(port):
        async with AsyncTcpClient("127.0.0.1", port) as client:
            await client.write_event(Describe().event())
            replies = [await client.read_event()]
            for audio in (order, synthesised("other")) if replies[0] else ():
                chunks = [AudioChunk(16000, 2, 1, each.tobytes()) for each in np.array_split(audio, 50)]
                for event in (Transcribe(language="en"), AudioStart(16000, 2, 1), *chunks, AudioStop()):
                    await client.write_event(event.event())
                replies.append(await client.read_event())
            return replies

    with configured(tmp_path, f"microphone: none\nwyoming_port: 0\nwyoming_allowed: [{allowed}]") as daemon:
        try:
            info, *transcripts = asyncio.run(converse(daemon.ready["wyoming_port"]))
        except ConnectionError:
            info = None
    assert (info is not None) == (allowed == "127.0.0.1")
    if info:
        assert info.data["asr"][0]["models"][0]["languages"] == ["en"]
        assert [each.data["text"] for each in transcripts] == [
            "i'd like twenty three return tickets to birmingham please",
            "",
        ]


def test_wyoming_chooses_the_grammar_by_language(tmp_path, order, beijing):
    pytest.importorskip("wyoming", reason="needs the wyoming extra")
    from wyoming.asr import Transcribe
    from wyoming.audio import AudioChunk, AudioStop
    from wyoming.client import AsyncTcpClient
    from wyoming.info import Describe

    async def ask(*events):
        async with AsyncTcpClient("127.0.0.1", daemon.ready["wyoming_port"]) as client:
            for event in events:
                await client.write_event(event.event())
            return (await client.read_event()).data

    def transcript(language, audio):
        return asyncio.run(ask(Transcribe(language=language), AudioChunk(16000, 2, 1, audio.tobytes()), AudioStop()))

    (tmp_path / "zh.yaml").write_text("language: cmn\nintents: {city: [北京, 上海]}")
    (tmp_path / "gb.yaml").write_text("language: en-GB\nintents: {stop: [cancel]}")
    settings = f"grammars: {{a: {TICKETS}, b: zh.yaml, c: gb.yaml}}\nwyoming_port: 0\nwyoming_allowed: [127.0.0.1]"
    (tmp_path / "myna.yaml").write_text(settings)
    with RunningDaemon("-c", tmp_path / "myna.yaml", "--mic", "none") as daemon:
        models = asyncio.run(ask(Describe()))["asr"][0]["models"]
        assert [each["languages"] for each in models] == [["en"], ["zh", "cmn"], ["en", "en-GB"]]
        assert [transcript(tag, read_audio(beijing))["text"] for tag in ("zh", "zh-CN")] == ["北京"] * 2
        assert [bool(transcript(tag, order)["text"]) for tag in ("en", "en-US", "en-GB")] == [True, True, False]
        assert transcript("fr", order[:160])["text"] == "no grammar has the language 'fr'"


@pytest.mark.parametrize(
    ("sent", "message"),
    [(b'{"type": "audio-chunk", "payload_length": 2000001}\n', "larger than the limit"), (b"[]\n", "malformed")],
)
def test_wyoming_explains_a_bad_event(tmp_path, sent, message):
    pytest.importorskip("wyoming", reason="needs the wyoming extra")
    with (
        configured(tmp_path, "microphone: none\nwyoming_port: 0\nwyoming_allowed: [127.0.0.1]") as daemon,
        socket.create_connection(("127.0.0.1", daemon.ready["wyoming_port"]), 20) as client,
        client.makefile() as replies,
    ):
        client.sendall(sent + bytes(100_000))
        assert message in replies.read()
