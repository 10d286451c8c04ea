import pytest

from myna import Grammar, GrammarError
from myna.grammar.importing import import_grammar


def imported(path, text):
    path.write_text(text)
    converted, notes = import_grammar([path])
    return Grammar("g.yaml", text=converted), "\n".join(notes)


def test_home_assistant(tmp_path):
    grammar, notes = imported(
        tmp_path / "sentences.yaml",
        """
intents:
  Set:
    data:
      - sentences: ["<go> {level} in {area}", "say {message}", "<missing> it"]
        slots: {domain: light, code: "12"}
        expansion_rules: {go: dim to}
        lists: {level: {range: {from: 0, to: 50, step: 10, multiplier: -1}}}
      - sentences: ["<go> {level}"]
lists: {message: {wildcard: true}, level: {values: [High, {in: "low[est]", out: 1}]}}
expansion_rules: {go: set}
""",
    )
    slots = {"level": -20, "area": "example area", "domain": "light", "code": "12"}
    assert grammar.parse("dim to twenty in example area").slots == slots
    assert [grammar.parse(text).slots for text in ("set high", "set lowest")] == [{"level": "High"}, {"level": 1}]
    assert all(each in notes for each in ('"say {message}"', "<missing> is not defined", "the list area"))


def test_rhino(tmp_path):
    grammar, notes = imported(
        tmp_path / "context.yml",
        """
context:
  expressions:
    switch:
      - "@polite [turn, switch] $state:to (the, all) lights"
      - "floor $pv.SingleDigitOrdinal:floor at $pv.Percent:level"
      - "call $pv.Unknown:x"
  slots: {state: ["on", "off"]}
  macros: {polite: ["(kindly)"]}
""",
    )
    said = ["turn on lights", "kindly switch on all lights", "turn on the all lights", "on lights"]
    assert [str(grammar.parse(text)) for text in said] == ["switch(to='on')"] * 2 + ["None"] * 2
    assert grammar.parse("floor third at 40%").slots == {"floor": 3, "level": "40%"}
    assert "nothing like pv.Unknown" in notes


def test_rhasspy(tmp_path):
    (tmp_path / "slots").mkdir()
    (tmp_path / "slots/rooms").write_text("kitchen\n(living room | lounge):living\n")
    grammar, notes = imported(
        tmp_path / "sentences.ini",
        r"""
# lights
[Light]
state = (on:enable | off:disable){state}
turn <state> [the] ($rooms){room} light
\[please] set it to (1..10){level!int} [[very] slowly]{speed:slow}
[Other]
also <Light.state> $films{film!upper}
broken (one
""",
    )
    assert grammar.parse("turn off the lounge light").slots == {"state": "disable", "room": "living"}
    assert grammar.parse("set it to seven very slowly").slots == {"level": 7, "speed": "slow"}
    assert grammar.parse("set it to seven").slots == {"level": 7}
    assert grammar.parse("also on example films").intent == "Other"
    assert all(each in notes for each in ("!upper", "the list films", '"broken (one"'))


@pytest.mark.parametrize("text", ["intents: {a: [go]}", "hello: there", "intents: {a: {data: [{sentences: ['(']}]}}"])
def test_what_cannot_be_imported(tmp_path, text):
    with pytest.raises(GrammarError):
        imported(tmp_path / "other.yaml", text)
