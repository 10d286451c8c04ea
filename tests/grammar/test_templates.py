import pytest

from grammars import jsgf, sentences, template, values
from myna import Grammar, GrammarError
from myna.grammar import Meaning

PARTS = "rules: {verb: (lock|do), thing: '[the] door'}\nslots: {x: [ann, {say: bob, value: 2}], y: [sue]}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[un]<verb>", {"lock", "unlock", "do", "undo"}),
        ("<thing>[s]", {"door", "doors", "the door", "the doors"}),
        ("{x}'s car", {"ann's car", "bob's car"}),
        ("{x}{y}", {"ann sue", "bob sue"}),
        ("cat[ fish][es]", {"cat", "cates", "cat fish", "cat fishes"}),
        ("air[ ]con", {"air con"}),
        ("{1..1:n}[([ ]%)| percent]", {"one", "one percent"}),
        ("{1..1:n}( |-)hour[s]", {"one hour", "one hours"}),
        ("gate{1..1:n}", {"gate one"}),
        ("go \\\\(now\\\\)", {"go now"}),
        ("[yes, ]go[, please]", {"go", "yes go", "go please", "yes go please"}),
    ],
)
def test_parts_of_words(text, expected):
    assert sentences(template(text, PARTS)) == expected


def test_a_word_with_an_optional_space_may_be_typed_either_way():
    grammar = template("air[ ]con")
    assert grammar.parse("aircon") == grammar.parse("air con") == Meaning("it", {})


def test_a_suffix_is_no_part_of_a_value():
    grammar = template("{x}'s", PARTS)
    assert values(grammar, "ann's") + values(grammar, "bob's") == ["ann", 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("set (1..10)", "a range needs braces"),
        ("(the, all) lights", "a comma gives no choice"),
        ("[on, off] lights", "a comma gives no choice"),
        ("go to $room:place", r"\$ and @ name nothing"),
        ("(on:enable|off:disable)", "a colon gives no value"),
        ("on/off", "a slash gives no choice"),
        ("{x}+", r"\+ repeats nothing"),
        ("(go)*", r"\* repeats nothing"),
        ("{@x}", "is a capture"),
        ("{1..9:n}th", "letters cannot be joined"),
    ],
)
def test_other_syntaxes_are_refused_by_name(text, message):
    with pytest.raises(GrammarError, match=f"g.yaml:2: .*{message}"):
        template(text, PARTS)


def test_jsgf_tags_that_set_values():
    grammar = jsgf("public <a> = (yeah {out=\"yes\"} | big {out.size = 2; hot='no'});")
    assert [grammar.parse(text).slots for text in ("yeah", "big")] == [{"out": "yes"}, {"size": 2, "hot": "no"}]
    with pytest.raises(GrammarError, match=r"g\.gram:3: the tag .* is a script"):
        jsgf("public <a> = go {out=rules.latest();};")


def test_jsgf_imports_and_qualified_names(tmp_path):
    (tmp_path / "com").mkdir()
    (tmp_path / "com/parts.gram").write_text("grammar com.parts;\npublic <thing> = <big> door;\n<big> = big;")
    (tmp_path / "more.gram").write_text("grammar more;\npublic <thing> = window;\npublic <broken> = <none.x>;")

    def main(rules):
        return Grammar(tmp_path / "g.gram", text=f"grammar com.example.shop;\n<big> = huge;\n{rules}")

    grammar = main("import <com.parts.*>;\npublic <a> = <thing> | <shop.big> <parts.thing> | <com.example.shop.big>;")
    assert sentences(grammar) == {"big door", "huge big door", "huge"}
    assert (grammar.intents, grammar.parse("huge")) == (["a"], Meaning("a", {}))
    for rules, message in {
        "public <a> = <com.parts.big>;": "g.gram:3: the grammar 'com.parts' has no public rule <big>",
        "import <com.parts.*>; import <more.thing>; public <a> = <thing>;": "may be <com.parts.thing> or <more.thing>",
        "public <a> = <more.thing>;": "g.gram:3: more.gram:3: cannot find the grammar 'none'",
    }.items():
        with pytest.raises(GrammarError, match=message):
            main(rules)
