import itertools
import random

import pytest

from grammars import jsgf, sentences, template, yaml_grammar
from helpers import TICKETS
from myna import Grammar, GrammarError
from myna.grammar import Meaning


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(go|stop) [now]", {"go", "stop", "go now", "stop now"}),
        ("(red;big;old)", set(map(" ".join, itertools.permutations(["red", "big", "old"])))),
        ("(red;[very] big)", {"red big", "big red", "red very big", "very big red"}),
        ("(red" + ";" * 30 + "big)", {"red big", "big red"}),
        ("light[s] o(n|ff)", {"light on", "lights on", "light off", "lights off"}),
        ("[please ]stop[ it]", {"stop", "please stop", "stop it", "please stop it"}),
        ("go (now|)", {"go", "go now"}),
        ("[hello]", {"hello"}),
        ("What\u2019s the Check-in time?", {"what's the check in time"}),
        ("\uff08go\uff5cstop\uff09 \uff3b\uff12\uff3d\uff01", {"go", "stop", "go two", "stop two"}),
        ("turn the light[s] on now, please", {"turn the light on now please", "turn the lights on now please"}),
        ("platform 21", {"platform twenty one"}),
    ],
)
def test_templates(text, expected):
    assert sentences(template(text)) == expected


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("How much is a ticket to Leeds?", Meaning("fare", {"destination": "leeds"})),
        (
            "i want 42 single tickets to new street",
            Meaning("buy", {"count": 42, "kind": "single", "destination": "BHM"}),
        ),
        ("yes", Meaning("confirm", {})),
        ("no", Meaning("cancel", {})),
        ("i want 100 tickets to leeds", None),
        ("how much is a ticket to", None),
        ("", None),
    ],
)
def test_typed_text_gives_its_meaning(text, meaning):
    assert Grammar(TICKETS).parse(text) == meaning


def test_values_are_text_unless_plainly_numbers():
    values = ["on", "007", "12", '"12"', "1.5", "1:30"]
    entries = "".join(
        f"\n    - say: {word}\n      value: {value}" for word, value in zip("abcdef", values, strict=True)
    )
    grammar = template("{x}", f"slots:\n  x:{entries}")
    assert [grammar.parse(word).slots["x"] for word in "abcdef"] == ["on", "007", 12, "12", 1.5, "1:30"]


def test_a_slot_said_twice_keeps_both_values():
    assert template("{0..9:digit} {0..9:digit}").parse("four oh").slots == {"digit": [4, 0]}


@pytest.mark.parametrize("seed", range(12))
def test_a_range_holds_its_numbers_and_no_others(seed):
    chance = random.Random(seed)
    lowest = chance.choice([0, 1, -1, -1]) * chance.randrange(10 ** chance.randint(1, 7))
    highest = lowest + chance.randrange(10 ** chance.randint(1, 8))
    grammar = template("{n}", f"slots:\n  n: {{range: [{lowest}, {highest}]}}")
    for number in [
        lowest - 1,
        lowest,
        highest,
        highest + 1,
        *(chance.randint(lowest - 50, highest + 50) for _ in range(30)),
    ]:
        expected = Meaning("it", {"n": number}) if lowest <= number <= highest else None
        assert grammar.parse(f"minus {-number}" if number < 0 else str(number)) == expected
        assert grammar.parse(str(number)) == expected
    assert all(lowest <= grammar.parse(grammar.sample(chance)).slots["n"] <= highest for _ in range(30))


def test_numbers_as_people_say_them():
    grammar = template("{0..999999999:n}")
    said = {"a hundred and five": 105, "two thousand nineteen": 2019, "one million three hundred thousand": 1_300_000}
    assert {text: grammar.parse(text).slots["n"] for text in said} == said


def test_sentences_are_never_listed():
    grammar = template(" ".join(["(one|two|three|four|five|six|seven|eight|nine|ten)"] * 30))
    assert len(grammar.sentence_graph.arcs) == 31


def test_jsgf_repetition_tags_weights_and_recursion():
    grammar = jsgf("""
        /* a comment */
        public <dial> = call (<digit> {digit})+ [now] ;  // another
        public <order> = very* /*!*/ <test.size> {size} ( /2/ "iced tea" | /0.5/ milk | /0/ rum | <VOID> gin) <NULL>;
        public <list> = one [and <list>];
        <digit> = one | two;
        <size> = small | extra large;
    """)
    assert grammar.parse("call two one two now") == Meaning("dial", {"digit": ["two", "one", "two"]})
    assert grammar.parse("very very extra large iced tea") == Meaning("order", {"size": "extra large"})
    assert grammar.parse("one and one and one") == Meaning("list", {})
    assert not {"rum", "gin"} & set(grammar.words)
    assert grammar.parse("call") is None


def test_both_syntaxes_of_the_coffee_grammar_hold_the_same_sentences(shared):
    first, second = (Grammar(shared / "data/en-coffee" / name) for name in ("coffee.yaml", "coffee.gram"))
    chance = random.Random(0)
    assert all(first.parse(second.sample(chance)) and second.parse(first.sample(chance)) for _ in range(300))


def test_pronunciations_are_written_looked_up_or_guessed():
    grammar = template("keighley café blorpington", "pronunciations:\n  Keighley: [k iy1 th l iy0, K IY L IY]")
    names = {
        word: [" ".join(grammar.model.phones[phone] for phone in phones) for phones in spellings]
        for word, spellings in grammar.pronunciations.items()
    }
    assert names["keighley"] == ["K IY TH L IY", "K IY L IY"]
    assert "K AE F EY" in names["café"]
    assert [(guess.word, guess.line) for guess in grammar.guesses] == [("blorpington", 2)]
    assert grammar.guesses[0].phones.startswith("B L AO R P")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("intents:\n  a: [go]\n  b: ['(go|stop']", r"g.yaml:3: a missing '\)'"),
        ("intents:\n  a: ['go]']", r"g.yaml:2: an unexpected '\]'"),
        ("intents:\n  a: ['go {there']", "g.yaml:2: a stray or unclosed '{'"),
        ("intents:\n  a: ['(a|b;c)']", r"g.yaml:2: both \| and ;"),
        ("intents:\n  a: ['{twon}']\nslots:\n  town: [york]", "g.yaml:2: {twon} is not defined; did you mean '{town}'"),
        ("intents:\n  a: [<r>]\nrules:\n  r: <r> go", "g.yaml:4: <r> contains itself"),
        ("intents:\n  a: [go]\n  a: [stop]", "g.yaml:3: 'a' is given twice"),
        ("intent:\n  a: [go]", "g.yaml:1: .*did you mean 'intents'"),
        ("intents:\n  a:\n    - [please] stop", "g.yaml:3: not valid YAML.*quotes"),
        ("intents:\n  a:\n    - {town}", "g.yaml:3: expected text; put quotes"),
        ("intents:\n  a: [yes; no]", "g.yaml:2: ';' does not separate"),
        ("intents:\n  a: [yes\uff0cno]", "g.yaml:2: '\uff0c' does not separate"),
        ("intents:\n  a:\n", "g.yaml:2: .* is empty"),
        ("intents:\n  a: ['{n}']\nslots:\n  n: {range: [9, 1]}", "g.yaml:4: the range from 9 to 1 is empty"),
        ("intents:\n  a: ['{n}']\nslots:\n  n: {range: [1, x]}", "g.yaml:4: a range is two whole numbers"),
        ("intents:\n  a: ['{n}s']\nslots:\n  n: {range: [1, 9]}", "g.yaml:2: letters cannot be joined"),
        ("intents:\n  a: [go]\npronunciations:\n  go: G OH", "g.yaml:4: 'OH' is not a phone"),
        (
            "intents:\n  a: [pay ∞]\n  b: [北京]",
            "g.yaml:2: cannot pronounce '∞'.*\ng.yaml:3: cannot pronounce '北'.*\ng.yaml:3: cannot pronounce '京'",
        ),
        ("language: xx\nintents:\n  a: [go]", "g.yaml:1: no shipped model speaks 'xx'"),
        ("", "g.yaml:1: the grammar has no intents"),
        ("intents:\n  a: ['" + "(" * 3000 + "go" + ")" * 3000 + "']", "g.yaml:2: brackets nested too deeply"),
        ("intents: " + "[" * 30 + "]" * 30, "g.yaml:1: nested more than"),
        ("intents: " + "[" * 100_000, "g.yaml:1: .*nest"),
        ("intents:\n  a: ['(" + ";".join("abcdefghijklmnopqrstuvwxyz") + ")']", "too large"),
    ],
    ids=lambda value: value[:40],
)
def test_mistakes_are_named_with_their_line(text, message):
    with pytest.raises(GrammarError, match=message):
        yaml_grammar(text)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("public <a> = go <b>;", "g.gram:3: <b> is not defined"),
        ("public <a> = go\n<b> = stop;", "g.gram:4: a missing ';'"),
        ("public <a> = (go;", r"g.gram:3: .*'\)' missing"),
        ("<a> = go;", "no public rule"),
        ("import <other.*>;", "g.gram:3: cannot find the grammar 'other'"),
        ("public <a> = go;\n<a> = stop;", "g.gram:4: <a> is defined twice"),
        ("public <a> = <VOID>;", "no sentence"),
        ("public <a> = (a|b)* a" + " (a|b)" * 30 + ";", "too large"),
    ],
)
def test_jsgf_mistakes_are_named_with_their_line(rules, message):
    with pytest.raises(GrammarError, match=message):
        jsgf(rules)


def test_yaml_as_web_pages_and_chinese_keyboards_give_it():
    assert sentences(yaml_grammar("intents\uff1a\n\u00a0\u00a0a\uff1a[go,\u3000(a;b)]")) == {"go", "a b", "b a"}


def test_files_as_windows_saves_them(tmp_path):
    path, text = tmp_path / "g.yaml", TICKETS.read_text().replace("\n", "\r\n")
    path.write_bytes(text.encode("utf-8-sig"))
    assert Grammar(path).word_graph == Grammar(TICKETS).word_graph
    path.write_bytes(text.encode("utf-16"))
    assert Grammar(path).word_graph == Grammar(TICKETS).word_graph


def test_a_minus_sign_is_said_and_a_hyphen_is_not():
    grammar = Grammar("g.yaml", text="intents: {cold: ['set -5'], warm: ['set 5'], road: ['route-66']}")
    meanings = [grammar.parse(text) for text in ("set minus five", "set \u22125", "set five", "route sixty six")]
    assert [each.intent for each in meanings] == ["cold", "cold", "warm", "road"]


def test_entries_that_are_said_alike_give_every_value():
    names = [("John Smith", 1), ("Jane Smith", 2), ("john smith", 3)]
    text = "intents: {visit: ['see {name}'], other: [see jane smith]}\nslots: {name: [nobody]}"
    grammar = Grammar("g.yaml", text=text, slots={"name": names})
    assert [each.slots["name"] for each in grammar.meanings(["see", "john", "smith"])] == [1, 3]
    assert grammar.meanings(["see", "jane", "smith"]) == [Meaning("visit", {"name": 2})]
