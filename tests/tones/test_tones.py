import itertools
import json
import subprocess

import numpy as np
import pytest

import myna
from helpers import MYNA, hiss, json_lines, manifest_rows, run_myna, synthesised
from myna.audio.files import read_audio
from myna.tones.hints import hint
from myna.tones.voices import Voice


def heard(result):
    return [
        (each.pinyin, each.start, each.end, each.tone, each.confidence, each.contour_hz) for each in result.syllables
    ]


def test_the_prompts_tones_never_change_what_is_heard(grader, shared):
    folder = shared / "data/cmn-lingualibre"
    for row in [row for row in manifest_rows(folder / "test.tsv") if row["pinyin"].count(" ") == 1][::40]:
        samples, toneless = read_audio(folder / row["path"]), [each[:-1] for each in row["pinyin"].split()]
        ungraded = grader.grade(samples, " ".join(toneless))
        assert [(each.expected, each.correct) for each in ungraded.syllables] == [([], None)] * 2
        for tones in itertools.product("12345", repeat=2):
            assert heard(grader.grade(samples, " ".join(map("".join, zip(toneless, tones, strict=True))))) == heard(
                ungraded
            )


@pytest.mark.parametrize(("name", "least"), [("cmguo", 0.95), ("lingualibre", 0.85), ("aishell3", 0.75)])
def test_tones_of_unseen_speakers(grader, shared, name, least):
    folder = shared / "data" / f"cmn-{name}"
    rows = manifest_rows(folder / "test.tsv")
    right = []
    for row in rows[:: len(rows) // 60 + 1]:
        result = grader.grade(folder / row["path"], "".join(each for each in row["pinyin"] if not each.isdigit()))
        tones = [str(each.tone) for each in result.syllables]
        right += [said == tone for said, tone in itertools.zip_longest(row["surface_tones"].split(), tones)]
    assert np.mean(right) >= least


def test_a_wrong_tone_gets_a_hint_from_its_contour(grader, beijing):
    first, second = grader.grade(beijing, "bei3 jing4").syllables
    assert (first.correct, first.hint) == (True, None)
    assert (second.tone, second.expected, second.correct) == (1, [4], False)
    assert "fall" in second.hint
    assert min(second.contour_hz) > max(first.contour_hz[-4:])  # none of the low first syllable is in it
    assert first.start < first.end <= second.start < second.end


def test_with_no_prompt_the_syllables_are_found(grader, beijing):
    assert [(each.tone, each.correct) for each in grader.grade(beijing).syllables] == [(3, None), (1, None)]


@pytest.mark.parametrize("say", ["shu4 xue2", "wo3 men5 dou1 shi4 xue2 sheng5"])
def test_speech_that_is_not_the_prompt_is_not_graded(grader, beijing, say):
    result = grader.grade(beijing, say)
    assert (result.status, result.reason, result.syllables) == ("rejected", "not_the_prompt", [])


def test_english_is_not_the_prompt(grader):
    assert grader.grade(synthesised("fare"), "ni3 hao3").status == "rejected"


@pytest.mark.parametrize("samples", [hiss(0), hiss(0.03), np.zeros(16000, np.int16), hiss(2, 2000)], ids=len)
@pytest.mark.parametrize("say", [None, "ma1"])
def test_no_speech(grader, samples, say):
    assert grader.grade(samples, say).status == "no_speech"


def test_a_whisper_is_never_marked_wrong(grader, beijing):
    samples, window = read_audio(beijing), np.hanning(128)
    whisper, random = np.zeros(len(samples)), np.random.default_rng(0)
    for at in range(0, len(samples) - 128, 32):
        spectrum = np.convolve(np.abs(np.fft.rfft(samples[at : at + 128] * window)), np.ones(3) / 3, "same")
        spectrum *= np.linspace(0, 3, 65).clip(0, 1) ** 2
        whisper[at : at + 128] += window * np.fft.irfft(spectrum * np.exp(2j * np.pi * random.random(65)))
    result = grader.grade((whisper / np.abs(whisper).max() * 8000).astype(np.int16), "bei1 jing4")
    assert False not in [each.correct for each in result.syllables]


def test_a_long_recording_is_refused(grader):
    with pytest.raises(myna.AudioError, match="60 s"):
        grader.grade(hiss(61))


def test_a_stream_is_cut_into_attempts(grader, beijing):
    results = grader.stream(np.array_split(np.tile(read_audio(beijing), 3), 77), "北京")
    assert [[each.tone for each in result.syllables] for result in results] == [[3, 1]] * 3


def test_attempts_through_a_microphone(microphone, beijing):
    microphone.plug_in(read_audio(beijing))
    command = ["timeout", "60", MYNA, "tone", "--json", "--say", "bei3 jing4", "--mic", "usb"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=microphone.environment) as process:
        result = json.loads(process.stdout.readline())
        process.terminate()
    assert [(each["tone"], each["correct"]) for each in result["syllables"]] == [(3, True), (1, False)]


def test_a_speakers_range_is_kept_only_when_asked(tmp_path, beijing):
    grader = myna.ToneGrader(voices=tmp_path)
    grader.grade(beijing, "北京")
    assert not list(tmp_path.iterdir())
    for name in ("../Ana", "../ana "):
        grader.grade(beijing, "北京", speaker=name)
    [path] = tmp_path.iterdir()
    assert (
        json.loads(path.read_text())["syllables"] == myna.ToneGrader(voices=tmp_path).voice_of("../ANA").syllables == 4
    )
    path.write_text("{")
    with pytest.raises(myna.MynaError, match="delete it"):
        grader.grade(beijing, "北京", speaker="../Ana")
    assert path.read_text() == "{"


def test_a_range_is_the_mean_and_spread_of_all_that_was_heard():
    contours, voice = np.random.default_rng(0).normal(9, 3, (30, 16)), Voice()
    assert voice.after_hearing(contours[:5]).pitch_range == (0, 0)
    for part in np.array_split(contours, 7):
        voice = voice.after_hearing(part)
    assert voice.pitch_range == pytest.approx((contours.mean(), contours.std()))


@pytest.mark.parametrize(
    ("wanted", "shape", "words"),
    [
        (1, [8, 0], "fell 6 semitones. Start high"),
        (1, [2, 2], "stayed level. Hold it higher"),
        (2, [4, 0, 4], "dipped 3 semitones and came back up. Start in the middle"),
        (3, [0, 4], "rose 3 semitones. Go lower"),
        (4, [5, 5], "stayed level. Start high and fall"),
        (5, [5, 5], "0.4 s. Make the neutral tone short"),
    ],
)
def test_hints(wanted, shape, words):
    assert words in hint(wanted, np.interp(np.linspace(0, len(shape) - 1, 16), range(len(shape)), shape), 0.4)


def test_a_manifest_as_a_spreadsheet_saves_it(tmp_path, beijing):
    rows = ["Path\tPinyin", f"{beijing}\tběijīng", "\t", "missing.wav\tma1", f"{beijing}\thello", f"{beijing}\t"]
    (tmp_path / "m.tsv").write_bytes("\r\n".join(rows).encode("utf-8-sig"))
    done = run_myna("tone", "--json", "--manifest", tmp_path / "m.tsv")
    graded, missing, bad, unprompted = json_lines(done)
    assert graded["syllables"][0].keys() >= {
        "pinyin",
        "start",
        "end",
        "tone",
        "confidence",
        "expected",
        "correct",
        "hint",
    }
    assert (missing["file"], missing["status"], done.returncode) == ("missing.wav", "error", 1)
    assert "m.tsv:5: 'hello' is not pinyin" in bad["message"]
    assert len(unprompted["syllables"]) == 2


@pytest.mark.parametrize(
    "arguments", [["--say", "hello", "a.wav"], [], ["--model", "en", "a.wav"], ["--plot", "a.wav", "b.wav"]]
)
def test_a_bad_call_exits_with_2(arguments):
    assert run_myna("tone", *arguments).returncode == 2


@pytest.mark.parametrize("command", [["tone", "--say", "北京"], ["pitch"]])
def test_plots(tmp_path, beijing, command):
    pytest.importorskip("matplotlib", reason="needs the plot extra")
    assert run_myna(*command, "--plot", tmp_path / "a.png", beijing).returncode == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
