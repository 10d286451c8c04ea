"""`myna-train review`."""

import json

import pytest
import soundfile

pytest.importorskip("tqdm", reason="needs the train extra")
pytest.importorskip("torch", reason="needs the train extra")

from downloads import downloaded
from helpers import TICKETS, synthesised
from myna_tools.cli.main import main

WHISPER = "openai/whisper-tiny"


def keep(folder, number, recording="cancel", grammar="tickets", transcript=None):
    clip = folder / f"refused-{number}.wav"
    soundfile.write(clip, synthesised(recording), 16000)
    clip.with_suffix(".json").write_text(json.dumps({"grammar": grammar, "reason": "no_match"}))
    if transcript is not None:
        clip.with_suffix(".whisper-tiny.txt").write_text(transcript)


def review(folder, *options):
    return main(["review", str(folder), "-g", str(TICKETS), "--whisper", WHISPER, *options])


def test_what_the_grammar_lacks_is_ranked(tmp_path, capsys):
    said = ["A ticket to York.", "How much is a ticket to Luton?", "Could I have 2 tickets to Luton", "To Leeds."]
    for number, text in enumerate([*said, "to leeds", "Yes, please!", "..."]):
        keep(tmp_path, number, transcript=text)
    keep(tmp_path, 9, grammar="other")
    assert review(tmp_path) == 2
    assert review(tmp_path, "--name", "tickets", "--json") == 0
    report = json.loads(capsys.readouterr().out)
    words, sentences, taken = (
        [(row["text"], row["clips"]) for row in report[table]] for table in ("words", "sentences", "in_grammar")
    )
    assert (words, sentences[0], taken) == ([("luton", 2), ("york", 1)], ("to leeds", 2), [("yes please", 1)])
    assert review(tmp_path, "--name", "tickets") == 0
    assert "    2  luton  (How much is a ticket to Luton?)" in capsys.readouterr().out


def test_whisper_writes_down_a_clip_and_a_damaged_one_is_left_out(tmp_path, capsys):
    pytest.importorskip("transformers", reason="needs the train extra")
    downloaded(WHISPER, "model.safetensors", "generation_config.json")
    keep(tmp_path, 1, "without-milk")
    keep(tmp_path, 2)
    (tmp_path / "refused-2.wav").write_bytes(b"RIFF")
    assert review(tmp_path, "--json") == 1
    assert "milk" in [row["text"] for row in json.loads(capsys.readouterr().out)["words"]]
    assert "milk" in (tmp_path / "refused-1.whisper-tiny.txt").read_text().lower()
