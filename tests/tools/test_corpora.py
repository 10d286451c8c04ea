"""Reading, checking, recording and scoring corpora."""

import re
import shutil
from collections import Counter

import numpy as np
import pytest
import soundfile

from helpers import EXAMPLES, TICKETS, hiss, manifest_rows

jiwer = pytest.importorskip("jiwer", reason="needs the train extra")
pytest.importorskip("tqdm", reason="needs the train extra")

import myna
from myna.base.manifests import read_manifest
from myna_tools.cli.main import main
from myna_tools.corpus.layouts import Utterance, read_corpus
from myna_tools.evaluate.scoring import Outcome, score
from myna_tools.lang import bigram
from myna_tools.lang.language import fit_to_corpus, load_language, split_stops, with_lexicon
from myna_tools.lang.lexicons import read_lexicon_file
from myna_tools.prepare import recording


def write(folder, files, encoding=None):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding)


def test_every_corpus_layout(tmp_path):
    files = {
        "m.tsv": "\ufeffpath\ttext\tspeaker\r\na.wav\tHello, World\tann\r\n",
        "m.csv": 'Text;Path\r\n"one; two";clips\\b.wav\r\n',
        "libri/1/2/1-2.trans.txt": "1-2-0 IT'S HERE\n1-2-1 NOT COPIED\n",
        "libri/1/2/1-2-0.flac": "",
        "kaldi/WAVE/r1.wav": "",
        "kaldi/train/wav.scp": "r1\tWAVE/r1.wav\n",
        "kaldi/train/segments": "u1 r1 0.5 2\n",
        "kaldi/train/text": "u1\tGO ON\n",
        "kaldi/train/utt2spk": "u1 7\n",
        "cv/validated.tsv": 'client_id\tpath\tsentence\tup_votes\nabc\tc.mp3\tSay "hi.\t2\n',
        "slr/line_index.tsv": "bur_7865_12\tနေကောင်း လား\n",
    }
    write(tmp_path, files)
    assert [
        each for name in ("m.tsv", "m.csv", "libri", "kaldi", "cv", "slr") for each in read_corpus(tmp_path / name)
    ] == [
        Utterance(str(tmp_path / "a.wav"), ("hello", "world"), "ann"),
        Utterance(str(tmp_path / "clips/b.wav"), ("one", "two"), "clips\\b.wav"),
        Utterance(str(tmp_path / "libri/1/2/1-2-0.flac"), ("it's", "here"), "librispeech-1"),
        Utterance(str(tmp_path / "kaldi/WAVE/r1.wav"), ("go", "on"), "kaldi-7", seconds=(0.5, 2)),
        Utterance(str(tmp_path / "cv/clips/c.mp3"), ("say", "hi"), "abc"),
        Utterance(str(tmp_path / "slr/bur_7865_12.wav"), ("နေ", "ကောင်း", "လား"), "bur_7865"),
    ]


def test_a_used_kaldi_folder_gives_each_utterance_once(tmp_path):
    tables = {"wav.scp": "u1 /a.wav\nu2 /b.wav\n", "text": "u1 go\nu2 stop\n"}
    folders = ["train", "train/.backup", "train/split2/1", "train/split2utt/1", "train_hires"]
    write(tmp_path, {f"{folder}/{name}": text for folder in folders for name, text in tables.items()})
    write(tmp_path, {"train/.backup/text": "u0 mended since\n", "local/wav.scp": tables["wav.scp"]})
    for source in ("", "train", "train/split2/1"):
        assert [each.words for each in read_corpus(tmp_path / source)] == [("go",), ("stop",)]


@pytest.mark.parametrize("tag", ["[noise]", "[door slam]", "<SPOKEN_NOISE>", "<unk>", "!SIL", "{breath}", "++UM++"])
def test_a_tag_is_not_a_word(tmp_path, tag):
    text = f"{tag} make noise {tag}你{tag}好"
    write(tmp_path, {"wav.scp": "u a.wav", "text": f"u {text}", "m.tsv": f"path\ttext\na.wav\t{text}"})
    for source in (tmp_path, tmp_path / "m.tsv"):
        assert read_corpus(source)[0].words == ("make", "noise", "你", "好")
    write(tmp_path, {"lexicon": f"{tag}\tNSN\ngo\tG OW"})
    assert read_lexicon_file(tmp_path / "lexicon") == {"go": [("G", "OW")]}


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_corpora_and_lexicons_as_windows_saves_them(tmp_path, encoding):
    write(tmp_path, {"wav.scp": "u a.wav", "text": "u 你好", "lexicon": "北京 b ei j ing"}, encoding)
    assert read_corpus(tmp_path)[0].words == ("你", "好")
    assert read_lexicon_file(tmp_path / "lexicon") == {"北京": [("b", "ei", "j", "ing")]}


def test_common_voice_may_be_longer_than_a_manifest(tmp_path):
    header = "client_id\tpath\tsentence" + "\t" * 5000
    write(tmp_path, {"validated.tsv": "\n".join([header, *(f"abc\t{at}.mp3\tgo" for at in range(2001))])})
    with pytest.raises(myna.MynaError, match="past the limit"):
        read_manifest(tmp_path / "validated.tsv", ["path"])
    assert len(read_corpus(tmp_path)) == 2001


def test_kaldi_commands_are_not_run(tmp_path):
    write(tmp_path, {"wav.scp": f"u touch {tmp_path}/ran |\n", "text": "u go\n"})
    with pytest.raises(myna.MynaError, match=r"wav\.scp:1: commands are not run"):
        read_corpus(tmp_path)


def test_import_lists_faults_by_row_and_keeps_test_speakers_apart(tmp_path, caplog):
    rows = [f"{at}.wav,good day,={at % 5}" for at in range(20)]
    for at in range(23):
        soundfile.write(tmp_path / f"{at}.wav", hiss(1, 0 if at == 20 else 300, at), 16000)
    soundfile.write(tmp_path / "clipped.wav", np.sign(hiss(1)) * np.int16(32767), 16000)
    shutil.copy(tmp_path / "3.wav", tmp_path / "copy.wav")
    faulty = {
        "gone.wav,go,a": "gone.wav",
        "20.wav,go,a": "silent",
        "clipped.wav,go,a": "clipped",
        "copy.wav,go,a": "the same audio as .*m.csv:5",
        "21.wav,,a": "no words",
        "21.wav,room 101,a": "cannot pronounce '101'",
        "22.wav," + "extraordinary " * 9 + ",a": "too short",
    }
    (tmp_path / "m.csv").write_text("\n".join(["path,text,speaker", *rows, *faulty]))
    command = ["import", str(tmp_path / "m.csv"), "--language", "en", "-o", str(tmp_path / "out")]
    assert main(command) == 1
    for line, (cause, message) in enumerate(zip(faulty.values(), caplog.messages[: len(faulty)], strict=True), 22):
        assert re.search(f"m.csv:{line}: .*{cause}", message)
    train, test = (read_corpus(tmp_path / "out" / name) for name in ("train.tsv", "test.tsv"))
    assert (len(train), len(test)) == (16, 4)
    assert not {each.speaker for each in train} & {each.speaker for each in test}
    assert all(len(each.read()) and not each.speaker.startswith("=") for each in train)
    assert main(command) == 2


def test_where_pronunciations_come_from(tmp_path):
    unknown = fit_to_corpus(load_language("sw"), ["habari", "asante", "101"])
    assert (unknown.spells_letters, unknown.lexicon) == (
        True,
        {"asante": [tuple("asante")], "habari": [tuple("habari")]},
    )
    assert fit_to_corpus(load_language("hi"), ["dhobina", "jaba"]).spells_letters
    assert "प्लेटफॉर्म" in fit_to_corpus(load_language("hi"), ["प्लेटफॉर्म"]).lexicon
    write(tmp_path, {"added": "Tomato T AH M AA T OW\ntomato(2) T OW M EY T OW\n", "own": "!SIL\tsil\nkhet\tkh ee t\n"})
    added, own = (
        with_lexicon(load_language("en"), tmp_path / "added"),
        with_lexicon(load_language("hi"), tmp_path / "own"),
    )
    assert (len(added.lexicon["tomato"]), len(added.phones)) == (2, 40)
    closed = split_stops(own)
    assert [closed.phones[each] for each in closed.spell("khet")[0]] == ["k-closure", "kh", "ee", "t-closure", "t"]


@pytest.mark.parametrize(
    "path", [TICKETS, EXAMPLES / "hindi-railway.yaml", EXAMPLES / "burmese-greetings.yaml"], ids=lambda path: path.stem
)
def test_prompts_are_sentences_that_hold_every_word_three_times(path):
    grammar, prompts = myna.Grammar(path), recording.prompts_for(path, "ann", 3)
    counts = Counter(word for words in prompts for word in words)
    assert min(counts[word] for word in grammar.words) >= 3
    assert all(grammar.interpret(words) for words in prompts)
    assert prompts == recording.prompts_for(path, "ann", 3)


def test_recording_refuses_bad_takes_and_goes_on_where_it_stopped(tmp_path, order, monkeypatch, capsys):
    def session(keys, *takes):
        answers, waiting = iter(keys), iter(takes)
        monkeypatch.setattr("builtins.input", lambda prompt: print(prompt) or next(answers))

        def listen():
            samples = np.pad(next(waiting), (8000, 48000))
            samples = np.clip(samples + hiss(len(samples) / 16000, 2).astype(int), -32768, 32767).astype(np.int16)
            yield from np.array_split(samples, len(samples) // 1280)

        recording.record([["one"], ["two"], ["one"]], "ann", tmp_path, listen)
        return capsys.readouterr().out

    good = order // 2
    said = session(
        ["", "", "", "", "", "q"], np.clip(order * 20.0, -32768, 32767).astype(np.int16), order // 60, 0 * good, good
    )
    assert ["clipped" in said, "Too quiet" in said, "No speech" in said] == [True] * 3
    (tmp_path / "recordings.tsv").write_text((tmp_path / "recordings.tsv").read_text().rstrip(), "utf-16")  # an editor
    assert "That is all" in session(["", "r", "", "", "", ""], good, good, good)
    rows = manifest_rows(tmp_path / "recordings.tsv")
    assert sorted(row["text"] for row in rows) == ["one", "one", "two"]
    assert all(len(good) * 0.9 < len(each.read()) < len(good) + 32000 for each in read_corpus(tmp_path))


def test_counts_agree_with_jiwer_and_intervals_hold_the_figure():
    random = np.random.default_rng(0)
    texts = [[tuple(random.choice(list("abcd"), random.integers(least, 7))) for least in (1, 0)] for _ in range(60)]
    texts += [[said, said] for said, _ in texts] * 3
    found = score([Outcome("", str(at % 9), said, heard, False) for at, (said, heard) in enumerate(texts)])
    expected = jiwer.process_words(*([" ".join(pair[side]) for pair in texts] for side in (0, 1)))
    assert (found.substitutions, found.deletions, found.insertions) == (
        expected.substitutions,
        expected.deletions,
        expected.insertions,
    )
    assert found.word_accuracy == pytest.approx(100 * (1 - expected.wer), abs=0.01)
    assert found.word_interval[0] < found.word_accuracy < found.word_interval[1]
    assert score([Outcome("", "", ("a",), ("a",), False)] * 10).sentence_interval == (72.2, 100)


def test_a_bigram_sums_to_one_and_reads_back():
    sentences = [each.split() for each in ("go left", "go right now", "stop", "go go left")]
    grams = bigram.kneser_ney(sentences)
    words = [key[0] for key in grams if len(key) == 1]
    for before in set(words) - {"</s>"}:
        logs = [
            grams[before, word][0] if (before, word) in grams else grams[before,][1] + grams[word,][0] for word in words
        ]
        assert sum(10**each for each in logs) == pytest.approx(1)
    assert bigram.perplexity(bigram.word_loop(sentences), sentences) == pytest.approx(6)
    assert myna.Grammar("g.arpa", text=bigram.to_arpa(grams)).parse("now stop left").intent == "sentence"
