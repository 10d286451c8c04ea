"""Labels and examples, for a screen."""

import re

import pytest

from grammars import jsgf, template, yaml_grammar
from helpers import EXAMPLES
from myna import Grammar, GrammarError
from myna.grammar.examples import example_sentences
from myna.grammar.labels import display_warnings, labels_of

SHIPPED = sorted(path for path in EXAMPLES.rglob("*.yaml") if path.stem not in ("myna", "cases"))


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_each_example_grammar_shows_sentences_that_it_takes(path):
    grammar = Grammar(path)
    examples = example_sentences(grammar)
    assert len(examples) > 1
    assert all(len(grammar.parse_all(text)) == 1 for text in examples)
    assert display_warnings(grammar) == []


def test_articles_agree_with_the_next_word():
    grammar = template("i'd like (an|a) {drink}", "slots: {drink: [mocha, espresso, Iced Tea]}")
    assert sorted(example_sentences(grammar)) == ["I'd like a mocha", "I'd like an Iced Tea", "I'd like an espresso"]


def test_nouns_agree_with_their_number_where_the_grammar_allows_it():
    examples = example_sentences(template("{1..9:n} large coke[s] to leed[s] for {1..9:m} (person|people)"))
    assert examples
    assert all(re.fullmatch(r"\d large cokes to leed for \d people", text) for text in examples)


def test_endless_rules_and_bigrams_have_examples_too():
    arpa = "\\data\\\nngram 1=4\n\n\\1-grams:\n-1 <s>\n-1 </s>\n-1 yes\n-1 no\n\n\\end\\\n"
    for grammar in (jsgf("public <a> = go <a> | stop+;"), Grammar("g.arpa", text=arpa)):
        assert all(map(grammar.parse, examples := example_sentences(grammar))) and examples
        assert labels_of(grammar)["values"] == {}


def test_names_are_spaced_and_codes_get_their_words():
    grammar = yaml_grammar("""
intents: {orderDrink: "{count} {coffee_drink} at {gate}", pay: pay}
slots:
  count: [{say: a, value: 1}, {range: [2, 9]}]
  coffee_drink: [{say: "[iced] (mocha|moka)[s]", value: M1}, {say: white coffee, value: latte}, {say: tea, value: T1}]
  gate: [{say: north, value: 7}]
display: {intents: {pay: Payment}, values: {coffee_drink: {T1: Pot of tea}}}""")
    assert labels_of(grammar) == {
        "intents": {"orderDrink": "Order drink", "pay": "Payment"},
        "slots": {"count": "Count", "coffee_drink": "Coffee drink", "gate": "Gate"},
        "values": {"coffee_drink": {"M1": "iced mocha", "T1": "Pot of tea"}, "gate": {"7": "north"}},
    }


def test_mistakes_in_the_display_are_named():
    grammar = template("go {1..3:steps}", "display: {examples: [Go 2!, Go 4], slots: {step: Steps}}")
    assert example_sentences(grammar) == ["Go 2!"]
    assert display_warnings(grammar) == [
        "display: there is no slot 'step'; did you mean 'steps'?",
        "display: the example 'Go 4' is not understood, so it is not shown",
    ]
    with pytest.raises(GrammarError, match=r"g\.yaml:3: display has no 'titel'"):
        template("go", "display: {titel: Shop}")
