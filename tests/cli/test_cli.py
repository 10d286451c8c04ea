import io
import json
import os
import shutil
import subprocess

import numpy as np
import pytest
import soundfile

from helpers import MYNA, ORDER, ORDER_SLOTS, TICKETS, hiss, json_lines, run_myna
from myna.audio.files import read_audio


def test_a_result_has_the_documented_fields():
    done = run_myna("recognize", "-g", TICKETS, "--json", ORDER.name, cwd=ORDER.parent)
    [line] = json_lines(done)
    assert (done.returncode, done.stderr) == (0, "")
    assert line.keys() >= {"text", "confidence", "start", "end"}
    assert (line["file"], line["status"], line["intent"], line["slots"]) == (ORDER.name, "ok", "buy", ORDER_SLOTS)
    assert line["words"][0].keys() == {"word", "start", "end", "confidence"}


def test_a_rejection_has_a_null_intent_and_no_slots():
    done = run_myna("recognize", "-g", TICKETS, "--json", "--threshold", "1", ORDER)
    assert [(line["status"], line["intent"], line["slots"]) for line in json_lines(done)] == [("rejected", None, {})]


def test_each_bad_file_gives_one_line_and_the_rest_go_on(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "cut.flac").write_bytes(ORDER.read_bytes()[:20000])
    soundfile.write(tmp_path / "quiet.wav", hiss(1), 16000)
    odd_name = shutil.copy(ORDER, tmp_path / os.fsdecode(b"caf\xe9 order.raw"))
    files = ["empty.wav", "missing.wav", "cut.flac", ".", TICKETS, "quiet.wav", odd_name]
    done = run_myna("recognize", files[0], "--json", "-g", TICKETS, *files[1:], cwd=tmp_path)
    lines = json_lines(done)
    assert [line["file"] for line in lines] == list(map(str, files))
    assert [line["status"] for line in lines] == ["error"] * 5 + ["no_speech", "ok"]
    assert all(line["message"] for line in lines[:5])
    assert done.returncode == 1
    assert len(run_myna("recognize", "-g", TICKETS, *files, cwd=tmp_path).stdout.splitlines()) == len(files)


@pytest.mark.parametrize("container", ["WAV", "OGG"])
def test_audio_from_a_pipe(order, container):
    soundfile.write(content := io.BytesIO(), order, 16000, format=container)
    [line] = json_lines(run_myna("recognize", "-g", TICKETS, "--json", "-", stdin=content.getvalue()))
    assert (line["file"], line["slots"]) == ("-", ORDER_SLOTS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["recognize", "-g", TICKETS], "audio files or --mic"),
        (["recognize", "-g", "missing.yaml", ORDER], "missing.yaml: No such file"),
        (["recognize", "-g", TICKETS, "--model", "nowhere", ORDER], "nowhere is neither"),
        (["recognize", "-g", TICKETS, "--threshold", "nan", ORDER], "from 0 to 1"),
        (["grammar", "check"], "give one grammar"),
        (["grammar", "check", ORDER], "not UTF-8"),
        (["pitch", "--channel", "-1", ORDER], "counted from 0"),
        ([], "usage"),
    ],
)
def test_a_bad_call_exits_with_2(arguments, message):
    done = run_myna(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize("command", [["recognize", "-g", TICKETS], ["tone"], ["pitch"]], ids=lambda each: each[0])
def test_a_channel_of_a_file_is_heard_as_if_alone(tmp_path, order, command):
    soundfile.write(tmp_path / ORDER.name, np.column_stack([order[::-1], order]), 16000)
    picked = run_myna(*command, "--json", "--channel", 1, ORDER.name, cwd=tmp_path)
    assert json_lines(picked) == json_lines(run_myna(*command, "--json", ORDER.name, cwd=ORDER.parent))
    assert picked.returncode == 0


def test_a_manifest_is_graded_or_refused_whatever_its_column_is_called(tmp_path, beijing):
    (tmp_path / "m.csv").write_text(f"Path,Pīnyīn\r\n{beijing},běi jīng\r\n", "gbk")
    [line] = json_lines(run_myna("tone", "--json", "--manifest", tmp_path / "m.csv"))
    assert [each["expected"] for each in line["syllables"]] == [[3], [1]]
    (tmp_path / "m.csv").write_text(f"path,prompt\n{beijing},bei3 jing1\n")
    done = run_myna("tone", "--manifest", tmp_path / "m.csv")
    assert (done.returncode, "no column is named pinyin" in done.stderr) == (2, True)


def test_practice_plays_an_attempt_back(tmp_path, microphone, beijing):
    (tmp_path / "a.csv").write_text("pinyin\nbei3 jing4\n")
    os.mkfifo(loudspeaker := tmp_path / "loudspeaker")
    (tmp_path / "aplay").write_text(f"#!/bin/sh\ncat > {loudspeaker}\n")
    (tmp_path / "aplay").chmod(0o755)
    microphone.plug_in(read_audio(beijing))
    environment = microphone.environment | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    command = ["timeout", "60", MYNA, "practice", tmp_path / "a.csv", "--json", "--classroom", tmp_path / "class"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*command, "--mic", "usb"], env=environment, **pipes) as process:
        assert any(json.loads(line).get("attempts") for line in process.stdout)
        process.stdin.write(b"h\n")
        played = subprocess.check_output(["cat", loudspeaker], timeout=30)
        process.stdin.write(b"q\n")
    assert 0.5 < soundfile.info(io.BytesIO(played)).duration < 3


def test_check_shows_guesses_and_unused_lists(tmp_path):
    (tmp_path / "g.yaml").write_text("intents:\n  go: [to blorpington]\nslots:\n  spare: [a]")
    done = run_myna("grammar", "check", "g.yaml", cwd=tmp_path)
    assert done.returncode == 0
    assert "g.yaml:2: guessed the pronunciation blorpington: B L" in done.stdout
    assert "{spare} is never used" in done.stdout


def test_every_sample_parses():
    samples = run_myna("grammar", "sample", TICKETS, "-n", 30, "--seed", 1).stdout
    lines = json_lines(run_myna("grammar", "parse", TICKETS, "--json", stdin=f"{samples}good morning\n".encode()))
    assert [line["status"] for line in lines] == ["ok"] * 30 + ["rejected"]
