import shutil
import zipfile

import numpy as np
import pytest
import yaml

import myna
from helpers import ORDER_SLOTS, TICKETS
from myna.features.frontend import log_mel
from myna.model.lexicon import look_up, write_lexicon
from myna.model.loading import load_model, shipped_models
from myna.model.scorer import Scorer


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(shipped_models()["en"], tmp_path / "model")


def load(folder):
    return myna.Recognizer(myna.Grammar("g.yaml", folder, text="intents: {a: [go blorpington]}"))


def test_the_english_model_is_under_5_mb_and_its_encoder_under_9():
    sizes = {path.name: path.stat().st_size for path in shipped_models()["en"].iterdir()}
    assert sizes.pop("encoder.tflite") < 9_000_000
    assert sum(sizes.values()) < 5_000_000


def test_a_model_works_without_its_second_pass(folder, order):
    described = yaml.safe_load((folder / "model.yaml").read_text())
    del described["second_pass"]
    (folder / "model.yaml").write_text(yaml.safe_dump(described))
    (folder / "encoder.tflite").unlink()
    assert [each.slots for each in myna.Recognizer(TICKETS, folder).recognize(order)] == [ORDER_SLOTS]


@pytest.mark.parametrize("frames", [2, 481, 2000])
def test_the_encoder_scores_speech_of_any_length_as_the_first_pass_does(order, frames):
    model, log_mel_q8 = load_model("en"), log_mel(np.tile(order, 6))[:frames]
    second, first = model.encoder.score(log_mel_q8).argmax(axis=1), Scorer(model).score(log_mel_q8).argmax(axis=1)
    assert len(second) == frames // 2
    assert np.mean(second == first[: len(second)]) > 0.6


def test_another_network_in_the_encoders_place_is_named_as_damage(folder, order):
    described = yaml.safe_load((folder / "model.yaml").read_text())
    described["second_pass"]["crc32"] = described["network"]["crc32"]
    (folder / "model.yaml").write_text(yaml.safe_dump(described))
    shutil.copy(folder / "network.tflite", folder / "encoder.tflite")
    with pytest.raises(myna.ModelError, match="damaged"):
        myna.Recognizer(TICKETS, folder, threshold=1).recognize(order)


def test_a_copied_model_gives_the_same_result(folder, recognizer, order):
    assert myna.Recognizer(TICKETS, folder).recognize(order) == recognizer.recognize(order)


@pytest.mark.parametrize(
    "name", ["model.yaml", "network.tflite", "encoder.tflite", "units.npz", "lexicon.zip", "letter-to-sound.npz"]
)
@pytest.mark.parametrize("kept", [None, 0, 0.4])
def test_a_missing_or_cut_file_is_named_as_damage(folder, name, kept):
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    if kept is not None:
        (folder / name).write_bytes(content[: int(len(content) * kept)])
    with pytest.raises(myna.ModelError, match="model"):
        load(folder)


@pytest.mark.parametrize(
    ("section", "key", "value"),
    [
        ("features", "prior_q8", [1, 2]),
        ("network", "frames_per_step", 8),
        ("network", "outputs_per_step", 1),
        ("search", "beam", 0),
        ("search", "word_cost", -1),
        ("confidence", "sentence", [1]),
        ("confidence", "word", {"bias": float("nan")}),
        ("second_pass", "crc32", 1),
        ("numbers", "scales", {1: ["one"]}),
    ],
)
def test_a_description_that_does_not_fit_is_refused(folder, section, key, value):
    described = yaml.safe_load((folder / "model.yaml").read_text())
    described[section][key] = value
    (folder / "model.yaml").write_text(yaml.safe_dump(described))
    with pytest.raises(myna.ModelError, match="damaged"):
        load(folder)


def test_a_unit_out_of_range_is_refused(folder):
    arrays = dict(np.load(folder / "units.npz"))
    arrays["units"][1, 5, 5] = 30000
    np.savez(folder / "units.npz", **arrays)
    with pytest.raises(myna.ModelError, match="out of range"):
        load(folder)


@pytest.mark.parametrize(
    ("member", "sound", "damaged"), [("sounds.npy", b"), }", b"    "), ("alphabet.npy", b"a\0\0\0", b"a\0\0\xff")]
)
def test_an_array_damaged_inside_a_sound_archive_is_named_as_damage(folder, member, sound, damaged):
    with zipfile.ZipFile(folder / "letter-to-sound.npz") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[member] = members[member].replace(sound, damaged)
    with zipfile.ZipFile(folder / "letter-to-sound.npz", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with pytest.raises(myna.ModelError, match="damaged"):
        load(folder)


def test_a_guesser_with_fractions_for_phones_is_named_as_damage(folder):
    arrays = dict(np.load(folder / "letter-to-sound.npz"))
    np.savez(folder / "letter-to-sound.npz", **arrays | {"sounds": arrays["sounds"] / 2})
    with pytest.raises(myna.ModelError, match="whole numbers"):
        load(folder)


def test_files_past_the_limits_are_not_loaded(folder):
    with (folder / "network.tflite").open("wb") as file:
        file.truncate(10**10)
    with pytest.raises(myna.ModelError, match=r"network\.tflite: .* limit of 100 MB"):
        load(folder)
    (folder / "model.yaml").write_text("[" * 30 + "]" * 30)
    with pytest.raises(myna.ModelError, match=r"model\.yaml:1: nested"):
        load(folder)


def test_a_description_as_the_first_release_wrote_it_opens(folder, order):
    described = yaml.safe_load((folder / "model.yaml").read_text())
    described["confidence"]["sentence"] = [4.6298, 1.4578, 0.0704, 0.2871, 1.0203, 0.5799, 0.6245, 1.9485]
    del described["asides"]
    for key in ("counts", "digits", "empty_place"):
        del described["numbers"][key]
    (folder / "model.yaml").write_text(yaml.safe_dump(described))
    assert [each.slots for each in myna.Recognizer(TICKETS, folder).recognize(order)] == [ORDER_SLOTS]


def test_a_later_format_is_named(folder):
    (folder / "model.yaml").write_text("format: 99")
    with pytest.raises(myna.ModelError, match="format 99"):
        load(folder)


def test_the_lexicon_finds_every_word_and_no_other(tmp_path):
    entries = {f"{stem}{ending}": [("A", str(stem)), ("B",)] for stem in range(1500) for ending in ("", "'s")}
    write_lexicon(tmp_path / "lexicon.zip", entries)
    assert look_up(tmp_path / "lexicon.zip", [*entries, "", "!", "7x", "zzz"]) == entries
