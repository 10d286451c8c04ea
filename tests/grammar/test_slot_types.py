import datetime
import random
from itertools import accumulate

import pytest

from grammars import values, yaml_grammar
from myna import Grammar, GrammarError


def typed(definition, language="en"):
    return yaml_grammar(f"language: {language}\nintents: {{it: '{{x}}'}}\nslots: {{x: {{type: {definition}}}}}")


SAID = {
    ("date", "en"): {
        "march fifth nineteen eighty four": ["1984-03-05"],
        "Monday the twenty first of June": ["--06-21"],
        "5 March 2001": ["2001-03-05"],
        "March 5th, 2024": ["2024-03-05"],
        "february twenty ninth": ["--02-29"],
        "february twenty ninth two thousand": ["2000-02-29"],
        "july fourth nineteen oh five": ["1905-07-04"],
        "may ninth sixty two": ["1962-05-09"],
        "may ninth twenty five": ["1925-05-09", "2025-05-09"],
        "three twenty seven sixty eight": ["1968-03-27"],
        "four seven sixty four": ["1964-04-07", "1964-07-04"],
        "february twenty ninth nineteen hundred": [],
        "april thirty first": [],
        "may nineteen eighty four": [],
    },
    ("date", "en-US"): {"4/7/1964": ["1964-04-07"], "twenty seven three sixty eight": []},
    ("date", "en_GB"): {"04/07/1964": ["1964-07-04"]},
    ("time", "en"): {
        "two thirty pm": ["14:30"],
        "2:05 a.m.": ["02:05"],
        "14:30": ["14:30"],
        "oh nine hundred": ["09:00"],
        "half past two in the afternoon": ["14:30"],
        "quarter to twelve in the morning": ["11:45"],
        "ten to one pm": ["12:50"],
        "twelve fifteen am": ["00:15"],
        "eleven at night": ["23:00"],
        "two at night": ["02:00"],
        "noon": ["12:00"],
        "five to midnight": ["23:55"],
        "seven o'clock": ["07:00", "19:00"],
        "twenty five thirty": [],
    },
    ("time, range: ['22:00', '06:00']", "en"): {"eleven": ["23:00"], "three": ["03:00"], "noon": []},
    ("digits, length: 6", "en"): {
        "oh double four seven two two": ["044722"],
        "triple one triple zero": ["111000"],
        "044 722": ["044722"],
        "one two three four five": [],
        "one two three four five double six": [],
    },
    ("digits, length: [2, 3]", "en"): {"1": [], "12": ["12"], "123": ["123"], "1234": []},
    ("digits", "hi"): {"एक शून्य दो": ["102"]},
    ("letters", "en"): {"h a double l": ["HALL"], "Z-O-E": ["ZOE"], "zed u": ["ZU"], "double u": []},
    ("ordinal", "en"): {"forty second": [42], "21st": [21], "one hundredth": [100], "forty two": []},
    ("ordinal, range: [1, 3]", "en"): {"third": [3], "fourth": []},
    ("decimal", "en"): {
        "nineteen point five": [19.5],
        "nineteen and a half": [19.5],
        "minus oh point oh five": [-0.05],
        "\u20135": [-5],
        ".5": [0.5],
        "-.5": [-0.5],
        "1½": [1.5],
        "3.25": [3.25],
    },
    ("decimal, range: [16, 28.5], step: 0.5", "en"): {"28.5": [28.5], "15.5": [], "20.2": [], "-20": []},
    ("yes_no", "en"): {
        "yes please": [True],
        "that's right": [True],
        "that's not right": [False],
        "incorrect": [False],
        "no thanks": [False],
        "i don't think so": [False],
        "not sure": [],
    },
    ("date", "cmn"): {"一九八四年三月五号": ["1984-03-05"], "2024-12-31": ["2024-12-31"], "二月三十日": []},
    ("time", "cmn"): {
        "下午两点半": ["14:30"],
        "14:05": ["14:05"],
        "上午差一刻十二点": ["11:45"],
        "中午一点": ["13:00"],
        "八点": ["08:00", "20:00"],
    },
    ("digits, length: 3", "cmn"): {"幺幺零": ["110"], "007": ["007"]},
    ("letters", "cmn"): {"G K": ["GK"]},
    ("ordinal", "cmn"): {"第四十二": [42]},
    ("decimal", "cmn"): {"十九点五": [19.5], "零下三": [-3]},
    ("yes_no", "cmn"): {"对": [True], "不对": [False], "没错": [True], "嗯": [True]},
}


@pytest.mark.parametrize(("definition", "language"), SAID)
def test_types_as_people_say_them(definition, language):
    grammar, said = typed(definition, language), SAID[definition, language]
    assert {text: values(grammar, text) for text in said} == said


@pytest.mark.parametrize("language", ["en", "cmn"])
def test_every_date_that_is_sampled_exists(language):
    grammar, chance = typed("date", language), random.Random(0)
    for _ in range(100):
        assert datetime.date.fromisoformat(grammar.parse(grammar.sample(chance)).slots["x"].replace("--", "2000-"))


def test_a_code_of_the_wrong_length_is_heard_and_has_no_meaning():
    grammar = typed("digits, length: 4")
    graph = grammar.word_graph
    nodes = accumulate(["two"] * 5, lambda node, word: graph.arcs[node][word], initial=0)
    assert [count for count, node in enumerate(nodes) if node in graph.finals] == [3, 4, 5]
    assert [len(grammar.meanings(["two"] * count)) for count in (3, 4, 5)] == [0, 1, 0]


def test_codes_in_a_row_are_cut_at_their_lengths():
    grammar = yaml_grammar("intents: {it: '{x} {x} {x} {x} {x}'}\nslots: {x: {type: digits, length: 3}}")
    assert values(grammar, "123456789012345") == [["123", "456", "789", "012", "345"]]


def test_an_impossible_date_is_heard_and_has_no_meaning():
    graph = (grammar := typed("date")).word_graph
    assert graph.arcs[graph.arcs[0]["february"]]["thirtieth"] in graph.finals
    assert grammar.meanings(["february", "thirtieth"]) == []


@pytest.mark.parametrize(
    ("definition", "language", "message"),
    [
        ("dat", "en", "did you mean 'date'"),
        ("date, length: 3", "en", "the type date has no 'length'"),
        ("digits, length: [8, 4]", "en", "a length is from 1 to 40"),
        ("time, range: [9, 5]", "en", "a range of times"),
        ("decimal, range: [9, x]", "en", "'x' is not a number"),
        ("date", "hi", "'hi' has no words for the type date"),
    ],
)
def test_mistakes_in_a_type(definition, language, message):
    with pytest.raises(GrammarError, match=f"g.yaml:3: .*{message}"):
        typed(definition, language)


def test_a_language_file_supplies_numbers_and_types(tmp_path):
    own = tmp_path / "own.yaml"
    own.write_text("numbers: {small: {1: uno, 2: [dos, due]}}\ntypes: {yes_no: {yes: si, no: nein}}")
    text = "language_data: own.yaml\nintents: {it: '{1..2:n} {x}'}\nslots: {x: {type: yes_no}}"
    assert Grammar(tmp_path / "g.yaml", text=text).parse("due si").slots == {"n": 2, "x": True}
    own.write_text("numbers:\n  small: {one: uno}")
    with pytest.raises(GrammarError, match=r"g\.yaml:1: own\.yaml:2: small must be listed by whole numbers"):
        Grammar(tmp_path / "g.yaml", text=text)
