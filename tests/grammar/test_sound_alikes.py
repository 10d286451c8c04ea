from grammars import yaml_grammar
from myna.grammar.sound_alikes import find_sound_alikes


def found(text):
    return {(*sorted(each.texts), each.same) for each in find_sound_alikes(yaml_grammar(text))}


def test_different_meanings_that_sound_alike():
    assert found("""
intents:
  call: "(call|cull) {name} [at {1..99:n}]"
  buy: buy it
  leave: bye it
slots:
  name: [john smith, jon smith, mary, {say: ann, value: 1}, {say: Ann, value: 2}, peter, meter, ice cream, i scream]
""") == {
        ("buy", "bye", True),
        ("john", "jon", True),
        ("ann", "ann", True),
        ("meter", "peter", False),
        ("i scream", "ice cream", True),
    }


def test_tone_alone_is_nearly_the_same():
    assert found("language: cmn\nintents: {a: 北京, b: 背景}") == {("北京", "背景", False)}
