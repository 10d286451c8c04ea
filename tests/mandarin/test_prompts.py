import pytest

from myna import PromptError
from myna.mandarin.prompts import with_mark
from myna.mandarin.sandhi import expected_tones


def read(grader, text):
    prompt = grader.read_prompt(text)
    expected = expected_tones(prompt, grader.model.dictionary.look_up)
    return " ".join(each.pinyin + "".join(map(str, tones)) for each, tones in zip(prompt, expected, strict=True))


@pytest.mark.parametrize(
    ("spellings", "meant"),
    [
        (["ni3 hao3", "ni3hao3", "Nǐ hǎo!", "nǐhǎo", "nĭ hăo", "你好", "你 好。", "ｎｉ３　ｈａｏ３"], "ni2 hao3"),  # noqa: RUF001
        (["ni hao", "nihao"], "ni hao"),
        (["lv4", "lü4", "lu:4", "lǜ", "绿"], "lv4"),
        (["jue2", "jüe2", "jve2"], "jue2"),
        (["nüe4", "nue4"], "nve4"),
        (["ma1 ma5", "ma1 ma0", "māma", "妈妈", "媽媽"], "ma1 ma5"),
        (["hua1r", "huar1", "hua1 r5", "huār", "花儿"], "huar1"),
        (["nv3 er2", "nǚ'ér", "女儿"], "nv3 er2"),
        (["Xī\u2019ān", "xi1an1", "西安"], "xi1 an1"),
        (["fāngàn"], "fan1 gan4"),
        (["银行"], "yin2 hang2"),
    ],
)
def test_every_usual_spelling(grader, spellings, meant):
    assert [read(grader, each) for each in spellings] == [meant] * len(spellings)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("wo3 hen3 hao3", "wo23 hen2 hao3"),
        ("hao3, ni3 ne5", "hao3 ni3 ne5"),
        ("na3 li5", "na23 li5"),
        ("bu4 shi4", "bu2 shi4"),
        ("不是", "bu2 shi45"),
        ("bu4 hao3", "bu4 hao3"),
        ("部队", "bu4 dui4"),
        ("不对", "bu2 dui4"),
        ("bu4 dui4", "bu24 dui4"),
        ("yi1 ge4", "yi2 ge4"),
        ("yi1 tian1", "yi4 tian1"),
        ("一起", "yi4 qi3"),
        ("医院", "yi1 yuan4"),
        ("第一天", "di4 yi1 tian1"),
        ("shi2 yi1", "shi2 yi1"),
        ("看一看", "kan4 yi25 kan4"),
        ("yi2 ge4", "yi2 ge4"),
    ],
)
def test_sandhi(grader, written, said):
    assert read(grader, written) == said


def test_marks_go_on_the_right_vowel_and_read_back(grader):
    written = [("hao", 3), ("gou", 3), ("liu", 4), ("gui", 4), ("lve", 4), ("nv", 3), ("huar", 1), ("ma", 5)]
    assert " ".join(with_mark(*each) for each in written) == "hǎo gǒu liù guì lüè nǚ huār ma"
    for syllable in grader.model.dictionary.common_syllables:
        assert read(grader, with_mark(syllable, 2)) == f"{syllable}2"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hello", "'hello' is not pinyin"),
        ("ma7", "needs one tone"),
        ("mā3", "needs one tone"),
        ("3 ge4", "write numbers out"),
        ("r5", "must follow"),
        ("", "1 to 120 syllables"),
        ("ma1 " * 121, "1 to 120 syllables"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_prompt_is_refused(grader, text, message):
    with pytest.raises(PromptError, match=message):
        grader.read_prompt(text)
