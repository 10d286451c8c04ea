import itertools

import pytest

from helpers import json_lines, run_myna
from myna import MynaError
from myna.classroom.drill import card_of
from myna.classroom.lessons import parse_lesson
from myna.classroom.library import LessonLibrary

GREETINGS = [("你好", "nǐ hǎo", "hello, there"), ("绿", "lǜ", "no"), ("", "mā ma", "")]


@pytest.fixture
def library(grader, tmp_path):
    return LessonLibrary(tmp_path, grader.model)


@pytest.fixture
def read(grader):
    def items(text, file="a.csv"):
        return [
            (each.characters, each.pinyin, each.meaning) for each in parse_lesson(text, "", file, grader.model).items
        ]

    return items


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.csv", 'characters,pinyin,meaning\n你好,,"hello, there"\n绿,lv4,no\n,ma1ma5,\n'),
        ("a.csv", 'Hànzì,Pīn yīn,Meaning:\n你好,,"hello, there"\n绿,lv4,no\n,ma1ma5,\n'),
        ("A.CSV", "Hanzi;Pinyin;English;Week\r\n你好;Nǐhǎo;hello, there;1\r\n;;;\r\n绿;lu:4;no;1\r\n;māma;;2\r\n"),
        ("a.tsv", "Chinese\n\n拼音\t汉字\t意思\nni3 hao3\t你好\thello, there\nlü4\t绿\tno\nma1 ma0\nmāma\n"),
        (
            "a.yml",
            "title: T\nitems:\n- {characters: 你好, meaning: 'hello, there'}\n"
            "- characters: 绿\n  pinyin: lǜ\n  meaning: no\n- māma",
        ),
    ],
)
def test_every_form_gives_the_same_lesson(read, file, text):
    assert read(text, file) == GREETINGS


@pytest.mark.parametrize(
    ("word", "question"),
    [("行", "xíng or háng"), ("长", "cháng or zhǎng"), ("地", "dì or de"), ("东西", "dōng xī or dōng xi")],
)
def test_two_readings_are_asked_about(read, word, question):
    with pytest.raises(MynaError, match=f"a.csv:3: is {word} read {question}"):
        read(f"characters\n猫\n{word}")


def test_a_word_or_the_teachers_pinyin_settles_the_reading(read):
    assert [pinyin for _, pinyin, _ in read("characters,pinyin\n银行\n行,hang2\n不\n花儿,hua1r\n哪儿,nǎr")] == [
        *("yín háng", "háng", "bù", "huār", "nǎr")
    ]


def test_every_mistake_is_named_by_its_row(read):
    rows = ["你好,ni3", "好,hao", ",hello", "??,ni3 hao3", "妈,ma1", "ma1,妈", ",,only a meaning", f",{'ma1 ' * 21}"]
    causes = ["2 characters", "no tones", "not pinyin", "CSV UTF-8", None, "no Chinese", "give the", "up to 20"]
    with pytest.raises(MynaError) as raised:
        read("\n".join(["characters,pinyin,meaning", *rows]))
    wanted = [(f"a.csv:{row}: ", cause) for row, cause in enumerate(causes, 2) if cause]
    for line, (place, cause) in zip(str(raised.value).splitlines(), wanted, strict=True):
        assert line.startswith(place)
        assert cause in line


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("a.csv", "你好,ni3 hao3\n妈,ma1", "first row must name the columns"),
        ("a.csv", "characters,pinyn\n妈,ma1", "did you mean 'pinyin'"),
        ("a.csv", "pinyin,pinyin\nma1,ma2", "pinyin once"),
        ("a.csv", "", "must name the columns"),
        ("a.csv", "pinyin\n", "1 to 500 items, not 0"),
        ("a.csv", "pinyin\n" + "ma1\n" * 501, "1 to 500 items, not 501"),
        ("a.xlsx", "PK", "ends in .yaml"),
        ("a.yaml", "items:\n- ma1\n- {pinyin: ma2, meening: hemp}", "a.yaml:3: .* did you mean 'meaning'"),
        ("a.yaml", "items:\n- [ma1]", "a.yaml:2: an item is text"),
        ("a.yaml", "words: [ma1]", "a.yaml:1: a lesson has a title and items"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_is_no_lesson_is_refused(read, file, text, message):
    with pytest.raises(MynaError, match=message):
        read(text, file)


def test_the_included_lessons_cover_what_they_promise(library, grader):
    def tones(name):
        return {tuple(each.tones[0] for each in item.prompt) for item in library.lesson(name).items}

    lessons, mistakes = library.survey()
    assert (len(lessons), mistakes) == (4, {})
    assert tones("four-tones") == {(1,), (2,), (3,), (4,)}
    assert tones("tone-pairs") == set(itertools.product([1, 2, 3, 4], [1, 2, 3, 4, 5]))
    cards = [card_of(item, grader.model.dictionary.look_up) for item in library.lesson("sandhi").items]
    said = {card.characters: [each.expected for each in card.syllables] for card in cards}
    assert [said[word] for word in ("你好", "不对", "一起", "第一")] == [[[2], [3]], [[2], [4]], [[4], [3]], [[4], [1]]]


def test_a_bad_lesson_never_replaces_a_good_one_or_hides_the_others(library, tmp_path):
    library.add("week 1.csv", "pinyin\nma1")
    for file, text in (("week 1.csv", "pinyin\nhello"), ("../out.csv", "pinyin\nma1")):
        with pytest.raises(MynaError):
            library.add(file, text)
    (tmp_path / "lessons/damaged.csv").write_bytes("characters\n你好".encode() + b"\xff")
    lessons, mistakes = library.survey()
    assert (lessons[-1].title, lessons[-1].items[0].pinyin) == ("week 1", "mā")
    cause = "this is not UTF-8 text, and its encoding is unclear; save the file as UTF-8"
    assert mistakes == {"damaged.csv": f"damaged.csv:2: {cause}"}
    assert [each.name for each in tmp_path.iterdir()] == ["lessons"]


def test_the_command_checks_a_lesson(tmp_path):
    (tmp_path / "a.csv").write_bytes("characters\r\n你好\r\n".encode("utf-8-sig"))
    [card] = json_lines(run_myna("practice", "--check", "--json", tmp_path / "a.csv"))
    assert (card["pinyin"], card["syllables"][0]["expected"]) == ("nǐ hǎo", [2])
    done = run_myna("practice", "sandy", "--classroom", tmp_path)
    assert (done.returncode, "did you mean 'sandhi'" in done.stderr) == (2, True)
