import pytest

from grammars import template, values, yaml_grammar
from myna import Grammar, GrammarError, MynaError
from myna.grammar.lists import Entry, entries_from_json


def listed(*entries, language="en"):
    text = f"language: {language}\nintents: {{it: '{{x}}'}}\nslots: {{x: [a]}}"
    return Grammar("g.yaml", text=text, slots={"x": entries})


def phones(grammar, word):
    return [" ".join(grammar.model.phones[each] for each in way) for way in grammar.pronunciations[word]]


def from_table(folder, content):
    (folder / "list.csv").write_bytes(content)
    return Grammar(folder / "g.yaml", text="intents: {it: '{x}'}\nslots: {x: {file: list.csv}}")


ODD = {
    "Łukasz": "lukasz",
    "Søren": "søren",
    "7UP": "seven up",
    "Mac & Cheese": "mac and cheese",
    "Big Mac®": "big mac",
    "Whopper™": "whopper",
    "PM2.5": "pm two point five",
    "2nd": "second",
    "Room 101": "room one oh one",
    "007": "oh oh seven",
    "£5 box": "five pound box",
    "12oz latte": "twelve ounce latte",
    "50% off": "fifty percent off",
    "AC/DC": "ac dc",
    "Pizza 🍕": "pizza",
    "5\u201310 minutes": "five to ten minutes",
}


def test_odd_entries_are_sayable():
    grammar = listed(*map(Entry, ODD))
    assert grammar.warnings == []
    assert {name: values(grammar, said) for name, said in ODD.items()} == {name: [name] for name in ODD}
    assert all(values(grammar, name) == [name] for name in ODD)


def test_initialisms_are_spelt_out():
    grammar = template("(HDMI|rgb|LED|NAS|Nas|led)")
    assert phones(grammar, "hdmi") == ["EY CH D IY EH M AY"]
    assert phones(grammar, "rgb")[0] == "AA R JH IY B IY"
    assert phones(grammar, "led") == ["L EH D", "EH L IY D IY"]
    assert "EH N EY EH S" in phones(grammar, "nas")[1:]
    assert phones(template("led"), "led") == ["L EH D"]


def test_odd_entries_in_mandarin():
    grammar = listed(Entry("KFC"), Entry("PM2.5"), Entry("嗯"), language="cmn")
    assert phones(grammar, "kfc") == ["k EI AI f U x I"]
    assert values(grammar, "pm二点五") == ["PM2.5"]


def test_an_entry_that_cannot_be_said_is_left_out_by_name():
    grammar = listed(Entry("Leeds"), Entry("Київ"), Entry("???"), Entry("Fish :)"))
    assert [values(grammar, text) for text in ("leeds", "київ", "fish")] == [["Leeds"], [], ["Fish :)"]]
    assert all(name in " ".join(grammar.warnings) for name in ("київ", "???", "Fish :)"))
    with pytest.raises(GrammarError, match="cannot pronounce 'київ'"):
        listed(Entry("Київ"))


def test_templates_and_pronunciations():
    grammar = listed(
        Entry("(coke|cola)[s]", "D1"),
        Entry("Reading", 7, "R EH D IH NG"),
        Entry("Dun Laoghaire", 8, "D AH N L IH R IY"),
    )
    assert [values(grammar, text) for text in ("colas", "reading", "Dun Laoghaire")] == [["D1"], [7], [8]]
    assert phones(grammar, "dun laoghaire") == ["D AH N L IH R IY"]
    assert phones(grammar, "reading")[0] == "R EH D IH NG"
    assert values(listed(("coke [diet]", 1)), "coke") == []


@pytest.mark.parametrize(
    "content",
    [
        b"say,value\ncaf\xc3\xa9,1\ntea,2\n",
        b"\xef\xbb\xbfSay;Value;Price\r\ncaf\xc3\xa9;1;2,50\r\ntea;2;2\r\n;;\r\n",
        "say\tvalue\ncafé\t1\ntea\t2\n".encode("utf-16"),
    ],
)
def test_a_table_as_spreadsheets_save_it(tmp_path, content):
    grammar = from_table(tmp_path, content)
    assert values(grammar, "café") + values(grammar, "tea") == [1, 2]


def test_a_column_of_codes_stays_text(tmp_path):
    assert values(from_table(tmp_path, b"say,value\ntea,12\nmilk,007\n"), "tea") == ["12"]


def test_mistakes_with_a_table(tmp_path):
    with pytest.raises(GrammarError, match=r"list\.csv.*must name say"):
        from_table(tmp_path, b"name\ntea\n")
    for name, message in [("none.csv", "there is no file"), ("notes.txt", "must be a .csv")]:
        with pytest.raises(GrammarError, match=f"g.yaml:2: .*{message}"):
            yaml_grammar(f"intents: {{it: '{{x}}'}}\nslots: {{x: {{file: {name}}}}}")


def test_entries_from_json():
    assert entries_from_json(["a", {"say": "b", "value": 1}]) == [("a", "a"), Entry("b", 1)]
    for item in [1, {"value": 1}, {"say": 1}, {"say": "a", "value": True}, {"say": "a", "other": "b"}, "\ud800"]:
        with pytest.raises(MynaError, match="item 0"):
            entries_from_json([item])
