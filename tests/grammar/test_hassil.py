"""Home Assistant's English sentences, imported, must mean what they mean to hassil."""

import json
import random

import pytest

from myna import Grammar
from myna.grammar.importing import import_grammar

hassil = pytest.importorskip("hassil")
home_assistant_intents = pytest.importorskip("home_assistant_intents")

NAMES = {"name": ["desk lamp", "kettle"], "area": ["kitchen"], "floor": ["top floor"]}


def written(expression, intents, chance):
    """A random sentence of one of hassil's own expressions."""
    match expression:
        case hassil.TextChunk(text=text):
            return text
        case hassil.Alternative(items=items):
            return written(chance.choice(items), intents, chance)
        case hassil.Permutation(items=items):
            return "".join(written(each, intents, chance) for each in chance.sample(items, len(items)))
        case hassil.Sequence(items=items):
            return "".join(written(each, intents, chance) for each in items)
        case hassil.RuleReference(rule_name=name):
            return written(intents.expansion_rules[name].expression, intents, chance)
    values = intents.slot_lists[expression.list_name]
    if isinstance(values, hassil.RangeSlotList):
        return str(chance.choice(list(values.get_numbers())))
    return written(chance.choice(values.values).text_in, intents, chance)


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    document = home_assistant_intents.get_intents("en")
    document["lists"] |= {name: {"values": values} for name, values in NAMES.items()}
    for intent in document["intents"].values():
        for group in intent["data"]:
            group.pop("requires_context", None)
    (path := tmp_path_factory.mktemp("hassil") / "en.json").write_text(json.dumps(document))
    text, notes = import_grammar([path])
    intents = hassil.Intents.from_dict(document)
    templates = [each for intent in intents.intents.values() for group in intent.data for each in group.sentences]
    wildcards = {name for name, each in intents.slot_lists.items() if isinstance(each, hassil.WildcardSlotList)}
    usable = [each for each in templates if wildcards.isdisjoint(each.list_names(intents.expansion_rules))]
    assert len(usable) > 700
    assert all("wildcard" in note or "'response'" in note for note in notes)
    return Grammar("en.yaml", text=text), intents, usable


def hassil_meanings(text, intents):
    results = hassil.recognize_all(text, intents)
    return [(each.intent.name, {name: slot.value for name, slot in each.entities.items()}) for each in results]


def test_sentences_of_every_template_mean_the_same(both):
    (grammar, intents, templates), chance = both, random.Random(0)
    for template in templates:
        text = " ".join(written(template.expression, intents, chance).split())
        meaning = grammar.parse(text)
        assert meaning, text
        assert (meaning.intent, meaning.slots) in hassil_meanings(text, intents), text


def test_no_sentence_is_added(both):
    (grammar, intents, _), chance = both, random.Random(0)
    for text in (grammar.sample(chance) for _ in range(200)):
        meaning = grammar.parse(text)
        if all(isinstance(value, str) for value in meaning.slots.values()):  # hassil has fewer ways to say a number
            assert (meaning.intent, meaning.slots) in hassil_meanings(text, intents), text
