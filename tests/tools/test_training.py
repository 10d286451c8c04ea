import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

from helpers import MYNA, manifest_rows

torch = pytest.importorskip("torch", reason="needs the train extra")

import myna
from myna.audio.files import read_audio
from myna.model.loading import shipped_models
from myna.model.mixtures import Mixtures
from myna.model.network import NetworkScorer
from myna_tools.hmm.gmm import Occupancy
from myna_tools.hmm.mllr import adapt_means
from myna_tools.hmm.tying import tie_contexts
from myna_tools.nnet.quantising import divergence, log_scores, quantise
from myna_tools.nnet.streaming_network import FRAMES_PER_STEP, OUTPUTS_PER_STEP, StreamingNetwork

TRAIN = MYNA.with_name("myna-train")


def train(*arguments, launcher=(TRAIN,), status=0):
    done = subprocess.run([*launcher, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def unseen(model, manifest, *options):
    return json.loads(train("evaluate", model, manifest, "--json", *options).stdout)["unseen"]["sentence_accuracy"]


def part_of(folder, name, rows, out):
    lines = [f"{folder / row['path']}\t{row['text']}\t{row['speaker']}" for row in manifest_rows(folder / name)[rows]]
    out.write_text("\n".join(["path\ttext\tspeaker", *lines]))
    return out


@pytest.fixture
def digits(shared, tmp_path):
    """Bangla: four minutes to train on, and unseen speakers."""
    folder = shared / "data/bn-digits"
    return [part_of(folder, name, slice(None, None, 4), tmp_path / name) for name in ("train.tsv", "test.tsv")]


def test_contexts_that_sound_alike_share_a_unit_even_unseen():
    random = np.random.default_rng(0)
    half, phone, neighbour = random.integers([0, 1, 0], [2, 4, 4], (9000, 3)).T
    features = (random.normal(size=(9000, 2)) + np.column_stack([phone, 5 * (neighbour >= 2)])).astype(np.float32)
    seen = (phone != 1) | (neighbour != 3)
    units = tie_contexts(features[seen], (half * 16 + phone * 4 + neighbour)[seen].astype(np.int16), 4, 13)
    assert np.array_equal(units[..., 0], units[..., 1])
    assert np.array_equal(units[..., 2], units[..., 3])
    assert len(np.unique(units)) == 13


def test_the_streamed_int8_network_follows_the_float_one():
    torch.manual_seed(0)
    features = np.random.default_rng(0).normal(0, 30, (2000, 40)).astype(np.int8)
    network = StreamingNetwork(30)
    with torch.no_grad():
        for _ in range(150):
            network(torch.from_numpy(features[:400]))  # settles the batch statistics
    quantised = quantise(network.eval(), np.vstack([np.full((400, 40), -128, np.int8), features]))
    assert divergence(network, quantised, features) < 0.01
    assert divergence(network, replace(quantised, delay_steps=quantised.delay_steps - 1), features) > 0.05

    scorer, chunk = NetworkScorer(quantised), 6
    live = np.concatenate([block for at in range(0, 1200, chunk) for block in scorer.push(features[at : at + chunk])])
    assert len(live) == (1200 // FRAMES_PER_STEP - quantised.delay_steps) * OUTPUTS_PER_STEP
    assert np.array_equal(live / 64, log_scores(scorer, features)[: len(live)])


def test_mllr_recovers_a_shift_and_a_scale():
    random = np.random.default_rng(0)
    means = random.normal(size=(30, 4)).astype(np.float32)
    mixtures = Mixtures(means, np.full((30, 4), 0.1, np.float32), np.ones(30, np.float32), np.arange(1, 31), 1)
    units = random.integers(20, size=6000).astype(np.int16)  # the last ten are never heard
    features_q8 = (256 * (0.7 * means[units] + 0.5 + random.normal(0, 0.3, (6000, 4)))).astype(np.int16)
    adapted = adapt_means(mixtures, features_q8, Occupancy(np.arange(6000), units, np.ones(6000)), range(30))
    assert np.allclose(adapted.means, 0.7 * means + 0.5, atol=0.05)


@pytest.mark.parametrize(
    "options",
    [
        "--language bn --kind gmm --closures --features plp --growth k-means --viterbi --mixtures 4",
        "--language xx --kind gmm --monophones",
        "--language bn --kind mlp --mixtures 2",
    ],
)
def test_a_classic_model_recognises_unseen_speakers(digits, tmp_path, options):
    train("fit", digits[0], "-o", tmp_path / "model", *options.split())
    # So little speech makes a weak model, whose doubtful words the default threshold refuses.
    assert unseen(tmp_path / "model", digits[1], "--threshold", 0.25, "--plot", tmp_path / "confusions.png") > 80
    assert unseen(tmp_path / "model", digits[1]) > 70
    assert (tmp_path / "confusions.png").read_bytes().startswith(b"\x89PNG")
    assert "unseen" not in json.loads(train("evaluate", tmp_path / "model", digits[0], "--json").stdout)


def test_mllr_brings_a_gmm_to_a_muffled_microphone(shared, digits, tmp_path):
    rows = manifest_rows(shared / "data/bn-digits/test.tsv")[::2]
    for row in rows:
        samples = np.convolve(read_audio(shared / "data/bn-digits" / row["path"]), np.ones(24) / 24).astype(np.int16)
        soundfile.write(tmp_path / Path(row["path"]).with_suffix(".wav").name, samples, 16000)
    for name, part in (("few.tsv", rows[::3]), ("rest.tsv", rows[1::3] + rows[2::3])):
        lines = [f"{Path(row['path']).stem}.wav\t{row['text']}" for row in part]
        (tmp_path / name).write_text("\n".join(["path\ttext", *lines]))
    train("fit", digits[0], "-o", tmp_path / "model", "--language", "bn", "--kind", "gmm", "--mixtures", 2)
    train("adapt", tmp_path / "model", tmp_path / "few.tsv", "-o", tmp_path / "adapted")
    assert unseen(tmp_path / "adapted", tmp_path / "rest.tsv") > unseen(tmp_path / "model", tmp_path / "rest.tsv") + 5


def test_fine_tuning_under_torchrun_beats_the_borrowed_model_and_resumes(digits, tmp_path):
    fit = "fit", digits[0], "--language", "bn", "-o", tmp_path / "model", "--encoder-steps", 6, "--steps", 40
    torchrun = (
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        "--nproc-per-node=2",
    )
    assert "in 2 processes" in train(*fit, launcher=(*torchrun, "-m", "myna_tools")).stderr
    assert unseen(tmp_path / "model", digits[1]) > max(80, unseen("bn", digits[1]) + 10)
    checkpoint = tmp_path / "model.work/checkpoint.pt"
    written = checkpoint.stat().st_mtime_ns
    train(*fit)
    assert checkpoint.stat().st_mtime_ns == written
    assert "other data or settings" in train(*fit[:-1], 41, status=2).stderr
    train("export", tmp_path / "model.work", "-o", tmp_path / "exported")
    for name in ("network.tflite", "encoder.tflite"):
        assert (tmp_path / "exported" / name).read_bytes() == (tmp_path / "model" / name).read_bytes()
    train("adapt", tmp_path / "model", digits[1], "-o", tmp_path / "adapted", "--steps", 4, "--encoder-steps", 2)
    assert (tmp_path / "adapted/encoder.tflite").read_bytes() != (tmp_path / "model/encoder.tflite").read_bytes()
    assert json.loads(train("evaluate", tmp_path / "adapted", digits[1], "--json").stdout)["seen"]["word_accuracy"] > 80


@pytest.mark.parametrize(("code", "start", "steps"), [("en", "none", 100), ("xx", "en", 40)])
def test_a_network_with_new_units_recognises_unseen_speakers(shared, tmp_path, code, start, steps):
    folder = shared / "data/en-an4"
    train(
        "fit",
        folder / "train.tsv",
        "--language",
        code,
        "-o",
        tmp_path / "model",
        "--start-from",
        start,
        "--steps",
        steps,
        *(["--no-second-pass"] if start == "en" else []),
    )
    assert not (tmp_path / "model/encoder.tflite").exists()
    known = {word for row in manifest_rows(folder / "train.tsv") for word in row["text"].split()}
    texts = [row["text"] for row in manifest_rows(folder / "test.tsv") if set(row["text"].split()) <= known]
    (tmp_path / "g.yaml").write_text(f"intents: {{a: {texts}}}")
    assert unseen(tmp_path / "model", folder / "test.tsv", "-g", tmp_path / "g.yaml") > 80


def test_a_tone_classifier_trained_by_the_command_hears_an_unseen_speaker(shared, tmp_path):
    model = shutil.copytree(shipped_models()["cmn"], tmp_path / "model", ignore=shutil.ignore_patterns("tones.*"))
    lines = ["path\ttext\tpinyin\tspeaker"]
    for name in ("chen-wang", "davinfifield", "hantts"):
        folder = shared / "data" / f"cmn-{name}"
        lines += [
            f"{folder / row['path']}\t\t{row['pinyin']}\t{name}" for row in manifest_rows(folder / "train.tsv")[::13]
        ]
    (tmp_path / "train.tsv").write_text("\n".join(lines))
    command = [TRAIN, "tones", tmp_path / "train.tsv", "-o", model, "--rounds", "8"]
    subprocess.run(command, check=True)
    grader, folder = myna.ToneGrader(model), shared / "data/cmn-cmguo"
    results = [grader.grade(folder / row["path"], row["pinyin"]) for row in manifest_rows(folder / "test.tsv")[::17]]
    assert np.mean([[each.correct for each in result.syllables] == [True] for result in results]) > 0.8
