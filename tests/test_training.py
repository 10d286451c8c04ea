import shutil
import subprocess
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from helpers import MYNA, manifest_rows

torch = pytest.importorskip("torch", reason="needs the train extra")

import myna  # noqa: E402
from myna.model import load_model, shipped_models  # noqa: E402
from myna.network import Scorer  # noqa: E402
from myna_tools import training  # noqa: E402
from myna_tools.acoustic_network import FRAMES_PER_STEP, OUTPUTS_PER_STEP, AcousticNetwork  # noqa: E402
from myna_tools.corpus import Utterance, read_corpus  # noqa: E402
from myna_tools.fit import export_model, train_network  # noqa: E402
from myna_tools.language import load_language  # noqa: E402
from myna_tools.quantising import divergence, log_scores, quantise  # noqa: E402
from myna_tools.tying import tie_contexts  # noqa: E402
from myna_tools.workspace import Workspace  # noqa: E402


def test_the_three_corpus_layouts(tmp_path):
    files = {
        "m.tsv": "\ufeffpath\ttext\tspeaker\r\na.wav\tHello, World\tann\r\n",
        "libri/1/2/1-2.trans.txt": "1-2-0 IT'S HERE\n1-2-1 NOT COPIED\n",
        "libri/1/2/1-2-0.flac": "",
        "kaldi/train/wav.scp": "u1\tWAVE/u1.wav\n",
        "kaldi/train/text": "u1\tGO ON\n",
        "kaldi/train/utt2spk": "u1 7\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert [each for name in ("m.tsv", "libri", "kaldi") for each in read_corpus(tmp_path / name)] == [
        Utterance(str(tmp_path / "a.wav"), ("hello", "world"), "ann"),
        Utterance(str(tmp_path / "libri/1/2/1-2-0.flac"), ("it's", "here"), "librispeech-1"),
        Utterance(str(tmp_path / "kaldi/WAVE/u1.wav"), ("go", "on"), "kaldi-7"),
    ]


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
    network = AcousticNetwork(30)
    with torch.no_grad():
        for _ in range(150):
            network(torch.from_numpy(features[:400]))  # settles the batch statistics
    quantised = quantise(network.eval(), np.vstack([np.full((400, 40), -128, np.int8), features]))
    assert divergence(network, quantised, features) < 0.01
    assert divergence(network, replace(quantised, delay_steps=quantised.delay_steps - 1), features) > 0.05

    scorer, chunk = Scorer(quantised), 6
    live = np.concatenate([block for at in range(0, 1200, chunk) for block in scorer.push(features[at : at + chunk])])
    assert len(live) == (1200 // FRAMES_PER_STEP - quantised.delay_steps) * OUTPUTS_PER_STEP
    assert np.array_equal(live / 64, log_scores(scorer, features)[: len(live)])


@pytest.mark.parametrize(("start", "steps"), [(None, 100), ("en", 40)])
def test_a_trained_model_recognises_unseen_speakers_and_training_resumes(shared, tmp_path, start, steps):
    folder, work = shared / "data/en-an4", Workspace(tmp_path / "work")
    utterances, language = read_corpus(folder / "train.tsv"), load_language("en")
    spoken = {word for each in utterances for word in each.words}
    words = {*spoken, *list(language.lexicon)[::40]} & language.lexicon.keys()
    language = replace(language, lexicon={word: language.lexicon[word] for word in sorted(words)})
    train = partial(train_network, work, language, noises=[], rooms=[], steps=steps, start=start and load_model(start))
    train(utterances)
    written = (work.folder / training.CHECKPOINT).stat().st_mtime_ns
    train(utterances)
    assert (work.folder / training.CHECKPOINT).stat().st_mtime_ns == written
    with pytest.raises(myna.MynaError, match="other data"):
        train(utterances[1:])

    export_model(work, language, tmp_path / "model", trials=300)
    rows = [row for row in manifest_rows(folder / "test.tsv") if set(row["text"].split()) <= words]
    grammar = myna.Grammar("g.yaml", tmp_path / "model", text=f"intents: {{a: {[row['text'] for row in rows]}}}")
    recognizer = myna.Recognizer(grammar)
    heard = [[getattr(result, "text", "") for result in recognizer.recognize(folder / row["path"])] for row in rows]
    assert np.mean([texts == [row["text"]] for texts, row in zip(heard, rows, strict=True)]) > 0.8


def test_a_tone_classifier_trained_by_the_command_hears_an_unseen_speaker(shared, tmp_path):
    model = shutil.copytree(shipped_models()["cmn"], tmp_path / "model", ignore=shutil.ignore_patterns("tones.*"))
    lines = ["path\ttext\tpinyin\tspeaker"]
    for name in ("chen-wang", "davinfifield", "hantts"):
        folder = shared / "data" / f"cmn-{name}"
        lines += [
            f"{folder / row['path']}\t\t{row['pinyin']}\t{name}" for row in manifest_rows(folder / "train.tsv")[::13]
        ]
    (tmp_path / "train.tsv").write_text("\n".join(lines))
    command = [MYNA.with_name("myna-train"), "tones", tmp_path / "train.tsv", "-o", model, "--rounds", "8"]
    subprocess.run(command, check=True)
    grader, folder = myna.ToneGrader(model), shared / "data/cmn-cmguo"
    results = [grader.grade(folder / row["path"], row["pinyin"]) for row in manifest_rows(folder / "test.tsv")[::17]]
    assert np.mean([[each.correct for each in result.syllables] == [True] for result in results]) > 0.8
