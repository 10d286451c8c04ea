import pytest

from grammars import yaml_grammar
from myna import Grammar, GrammarError
from myna.grammar import Meaning
from myna.search.graph import HESITATION

COFFEE = """
intents:
  order: "(can i have|i want) a {drink} [with {extra}]"
  cancel: cancel
slots: {drink: [latte, iced coffee], extra: [milk]}
"""
LATTE = Meaning("order", {"drink": "latte"})


@pytest.mark.parametrize(
    "text",
    [
        "could I please have a latte",
        "I think I'll go with a latte",
        "Hi there, um, can I just get a latte, that's all",
        "can I have a latte, thank you very much",
        "good morning, I'd like to order a latte please",
    ],
)
def test_polite_filler_is_skipped(text):
    assert yaml_grammar(COFFEE).parse_all(text) == [LATTE]


@pytest.mark.parametrize(
    "text",
    [
        "I don't want a latte",
        "I do not want a latte",
        "I don't want to cancel",
        "don't cancel",
        "can I have a latte without milk",
        "can I have a latte, no",
        "can I have a vanilla latte",
        "could I please have",
        "a latte",
        "can I have a latte, that's wrong",
    ],
)
def test_nothing_else_is_skipped(text):
    assert yaml_grammar(COFFEE).parse(text) is None


def test_filler_is_no_part_of_the_sentence():
    grammar = yaml_grammar(COFFEE)
    added = {word for arcs in grammar.word_graph.arcs for word in arcs} - set(grammar.words)
    assert {word for word in added if not word.startswith(HESITATION)} >= {"don't", "not", "wrong"}
    assert all(grammar.pronunciations[word] for word in added)
    assert grammar.interpret(["a", "latte"]).places == {"drink": [1]}
    assert grammar.interpret(["don't", "a", "latte"]) is None
    assert Grammar("g.yaml", text=COFFEE, skipping=False).word_graph == grammar.sentence_graph


def test_a_negated_request_is_refused_though_the_grammar_has_the_word():
    grammar = yaml_grammar("intents: {buy: i want a ticket, other: don't a ticket}")
    assert "don't " in grammar.pronunciations
    assert grammar.parse("i don't want a ticket") is None


def test_a_request_that_could_be_either_of_two_is_ambiguous():
    grammar = yaml_grammar("intents: {buy: i want a ticket, ask: can i have a ticket}")
    assert {each.intent for each in grammar.parse_all("i'll take a ticket")} == {"buy", "ask"}
    assert grammar.parse_all("i want a ticket") == [Meaning("buy", {})]


def test_skip_words_fall_anywhere_but_inside_a_value():
    grammar = yaml_grammar(COFFEE + "skip_words: [like, 'you (know|see)']")
    assert grammar.parse("like i want you know a like latte you see") == LATTE
    assert grammar.parse("i want a iced like coffee") is None


def test_a_negation_cannot_be_a_skip_word():
    with pytest.raises(GrammarError, match=r"g\.yaml:6: 'no thanks' has a negation"):
        yaml_grammar(COFFEE + "skip_words: [no thanks]")


def test_mandarin_filler():
    grammar = yaml_grammar("language: cmn\nintents: {buy: 我要一张票}")
    assert grammar.parse("你好请给我一张票谢谢").intent == "buy"
    assert grammar.parse("我不要一张票") is None
