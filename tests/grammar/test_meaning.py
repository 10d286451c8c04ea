from grammars import template, values, yaml_grammar
from myna.grammar import Meaning

MENU = """
intents:
  order: <lines>
rules:
  lines: "{line} [and <lines>|<instead>]"
  change: {correction: "no make that {size}"}
  instead: {correction: "no {line}"}
slots:
  line: {group: {say: "[{1..9:count}] [{size}] {item} [<change>]", slots: {count: 1}}}
  size: [small, large]
  item: [coke, fries]
"""


def test_a_group_keeps_its_slots_together():
    meaning = yaml_grammar(MENU).parse("two coke and large fries")
    assert meaning.slots == {"line": [{"count": 2, "item": "coke"}, {"count": 1, "size": "large", "item": "fries"}]}
    assert meaning.places == {"line": [0, 1, 3, 4]}


def test_a_correction_replaces_the_latest_value():
    grammar = yaml_grammar(MENU)
    assert grammar.parse("small coke no make that large") == grammar.parse("large coke")
    assert grammar.parse("coke no make that large") == grammar.parse("large coke")
    assert grammar.parse("fries and large coke no two fries") == grammar.parse("fries and two fries")


def test_fixed_values_and_the_first_of_two_templates():
    grammar = yaml_grammar("intents: {set: [{say: [dim, low], slots: {level: 1}}, {say: low, slots: {level: 2}}]}")
    assert grammar.parse_all("low") == [Meaning("set", {"level": 1})]


def test_a_range_with_a_step_or_a_factor():
    assert [values(template("{10..60,10:x}"), text) for text in ("twenty", "twenty five")] == [[20], []]
    assert values(template("{x}", "slots: {x: {range: [1, 9], times: -1}}"), "five") == [-5]
