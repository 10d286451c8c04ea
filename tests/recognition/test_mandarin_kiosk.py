import random
import shutil
import subprocess
import sys

import numpy as np
import pytest

import myna
from helpers import EXAMPLES, ORDER, TICKETS, hiss, in_random_chunks, json_lines, manifest_rows, run_myna
from myna.audio.files import read_audio
from myna.base.errors import GrammarError, ModelError
from myna.live.config import Config
from myna.live.engine import Engine
from myna.live.tasks import Tasks
from myna.model.lexicon import look_up, words_made_of
from myna.model.loading import shipped_models

PAIR = "language: cmn\nintents: {city: 北京, scene: 背景}"


def grammar_of(template, more="", language="cmn"):
    return myna.Grammar("g.yaml", text=f"language: {language}\nintents: {{say: '{template}'}}\n{more}")


def sounds(grammar, word):
    return {" ".join(grammar.model.phones[each] for each in phones) for phones in grammar.pronunciations[word]}


def tones(grammar, text, pause_after=()):
    return [each for _, each in grammar.characters.read(text, [at in pause_after for at in range(len(text))])]


def in_characters(number):
    """The school rule, written without the grammar's code."""
    for scale, word in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if number >= scale:
            count, rest = divmod(number, scale)
            return in_characters(count) + word + "零" * (0 < rest < scale // 10) + (in_characters(rest) if rest else "")
    return "零一二三四五六七八九"[number]


def test_numbers_are_read_as_they_are_said():
    grammar, chance = grammar_of("({-50..9999999:n}|{200000000..200009999:n})"), random.Random(0)
    drawn = [int("".join(chance.choices("0001259", k=7))) for _ in range(300)]
    said = {in_characters(number): number for number in [*range(1200), *drawn, 200000000, 200000012]}
    said |= {"幺": 1, "两": 2, "十二": 12, "两百": 200, "两万两千": 22000, "一百五": 150, "三万五": 35000, "零下五": -5}
    assert {text: grammar.parse(text).slots["n"] for text in said} == said
    assert not any(map(grammar.parse, ["两十", "十两", "幺百", "一百零五十", "一千五十", "百", "一百零"]))


def test_a_range_keeps_to_its_bounds():
    grammar = grammar_of("{105..250:n}")
    assert [text for text in ("一百零四", "一百零五", "一百一", "两百五", "两百六", "两") if grammar.parse(text)] == [
        *("一百零五", "一百一", "两百五")
    ]


def test_a_numeral_in_a_sentence_is_a_number_or_its_digits():
    grammar = grammar_of("拨打110")
    assert all(map(grammar.parse, ["拨打110", "拨打幺幺零", "拨打一一零", "拨打一百一十"]))
    assert not grammar.parse("拨打幺零幺")


@pytest.mark.parametrize("language", ["zh", "zh-CN", "zh_TW"])
def test_traditional_characters_under_any_name_of_the_language(language):
    grammar = grammar_of("銀行", language=language)
    assert "h ANG" in sounds(grammar, "行")
    assert tones(grammar, "銀行") == [[2], [2]]


def test_a_character_has_the_readings_of_the_words_that_the_grammar_can_make():
    assert sounds(grammar_of("(重|国)庆"), "重") == {"zh ONG", "ch ONG"}
    assert sounds(grammar_of("(重|庆)量"), "重") == {"zh ONG"}


def test_tones_are_expected_after_sandhi_unless_a_pause_parts_them():
    grammar = grammar_of("(五|一|不)(百|对) [哪儿]")
    assert [tones(grammar, text) for text in ("五百", "一百", "不对")] == [[[2], [3]], [[4], [3]], [[2], [4]]]
    assert tones(grammar, "五百", pause_after=[0]) == [[3], [3]]
    assert tones(grammar, "不对哪儿")[2:] == [[3], []]


def test_pronunciations_are_pinyin_or_phones():
    grammar = grammar_of("单县 wifi 乐", "pronunciations: {单县: shàn xiàn, wifi: wai fa, 乐: yv eh}")
    assert "sh AN" in sounds(grammar, "单")
    assert (sounds(grammar, "wifi"), sounds(grammar, "乐")) == ({"W AI f A"}, {"YV EH"})
    assert tones(grammar, ["单", "县", "wifi", "乐"]) == [[4], [4], [], []]
    in_phones = grammar_of("单县", "pronunciations: {单县: sh AN x Y EHN}")
    assert "sh AN" in sounds(in_phones, "单")
    assert "x Y EHN" in sounds(in_phones, "县")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("单县: shan4", "one syllable for each character"),
        ("单: shaan4", "'shaan4' is not pinyin"),
        ("单县: sh", "at least 2 phones"),
        ("单: shan4", "cannot pronounce 'wifi'"),
    ],
)
def test_a_bad_pronunciation_is_named_with_its_line(entry, cause):
    with pytest.raises(GrammarError, match=rf"g\.yaml:\d: .*{cause}"):
        grammar_of("单县 wifi", f"pronunciations: {{{entry}}}")


def test_damaged_readings_are_blamed_on_the_model(tmp_path):
    model = shutil.copytree(shipped_models()["cmn"], tmp_path / "model")
    (model / "readings.zip").write_bytes(b"PK")
    with pytest.raises(ModelError, match="damaged"):
        myna.Grammar("g.yaml", model, PAIR)


def test_a_scan_finds_what_look_ups_find():
    path, letters = shipped_models()["cmn"] / "readings.zip", "一中国人龟行银"
    pairs = [first + second for first in letters for second in ["", *letters]]
    assert {word: ways for word, ways in words_made_of(path, letters).items() if len(word) < 3} == look_up(path, pairs)


def test_the_example_needs_no_spaces():
    meaning = myna.Grammar(EXAMPLES / "mandarin-tickets.yaml").parse("我要两张去台北车站的票")
    assert (meaning.intent, meaning.slots) == ("buy", {"count": 2, "destination": "TPE"})


def test_the_command_knows_twelve_words_from_unseen_speakers(shared, tmp_path):
    folder = shared / "data/cmn-dspspeech"
    rows = manifest_rows(folder / "test.tsv")[::5]
    words = "|".join({row["text"] for row in rows})
    (tmp_path / "g.yaml").write_text(f"language: cmn\nintents: {{say: '({words})'}}", encoding="utf-8")
    lines = json_lines(run_myna("recognize", "--json", "-g", tmp_path / "g.yaml", *(folder / r["path"] for r in rows)))
    understood = {(line["file"], line["text"]) for line in lines if line["status"] == "ok"}
    assert np.mean([(str(folder / row["path"]), row["text"]) in understood for row in rows]) >= 0.95


@pytest.fixture
def both_words(beijing):
    scene = next(beijing.parent.glob("bei4_jing3-*"))
    return np.concatenate([hiss(1), read_audio(beijing), hiss(2), read_audio(scene), hiss(1)])


def test_tone_gives_the_same_results_for_any_chunks(both_words):
    recognizer = myna.Recognizer(myna.Grammar("g.yaml", text=PAIR), nbest=2)
    whole = recognizer.recognize(both_words)
    assert [(each.text, each.alternatives[0].text) for each in whole] == [("北京", "背景"), ("背景", "北京")]
    assert min(each.confidence for each in whole) > 0.8
    assert list(recognizer.stream(in_random_chunks(both_words, 0, 900))) == whole


def test_the_daemon_hears_tones_too(both_words, tmp_path):
    (tmp_path / "g.yaml").write_text(PAIR, encoding="utf-8")
    events = []
    engine = Engine(Tasks.build(Config(grammars={"g": tmp_path / "g.yaml"})), lambda each, _: events.append(each))
    for start in range(0, len(both_words), 1600):
        engine.hear(both_words[start : start + 1600])
    assert [each.intent for each in events if each.status == "ok"] == ["city", "scene"]


def test_english_loads_no_code_for_tones():
    script = "import sys, myna; myna.Recognizer(sys.argv[1]).recognize(sys.argv[2]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script, TICKETS, ORDER], capture_output=True, check=True).stdout
    assert b"myna.recognition.judgement" in loaded
    assert b"myna.tones" not in loaded
