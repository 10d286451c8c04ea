"""Reads a grammar written in YAML."""

from functools import partial

from myna.base.documents import Node, parse_yaml
from myna.base.errors import DocumentError
from myna.base.text import join_words, split_words
from myna.grammar.definitions import DefinitionReader, mapping, one_or_more, text_of
from myna.grammar.expressions import Display, Expression, Joined, Source, Tagged, Word
from myna.grammar.language import check_language_data
from myna.grammar.source_text import Neighbours

SECTIONS = ("language", "language_data", "intents", "rules", "slots", "skip_words", "pronunciations", "display")


def _list_from_file(source: Source, neighbours: Neighbours, node: Node) -> Expression:
    from myna.grammar.lists import list_of, read_entries

    name = text_of(node)
    return list_of(read_entries(neighbours.read(name, (".csv", ".tsv"), node.line), name), source, node.line)


def _language_data(neighbours: Neighbours, node: Node) -> Node:
    text = neighbours.read(name := text_of(node), (".yaml", ".yml"), node.line)
    try:
        return check_language_data(parse_yaml(text))
    except DocumentError as error:
        raise DocumentError(error.located_in(name), node.line) from error


def _labels(node: Node | None, what: str) -> dict[str, str]:
    return {name: text_of(label) for name, label in mapping(node, what).items()}


def _display(node: Node | None) -> Display:
    parts = mapping(node, "display", vars(Display()).keys())
    title, greeting = (text_of(parts[key]) if key in parts else "" for key in ("title", "greeting"))
    examples = [text_of(each) for each in one_or_more(parts["examples"], "examples")] if "examples" in parts else []
    intents, slots = (_labels(parts.get(key), f"the labels of {key}") for key in ("intents", "slots"))
    by_slot = mapping(parts.get("values"), "the labels of values").items()
    values = {slot: _labels(labels, f"the labels of {slot}'s values") for slot, labels in by_slot}
    return Display(title, greeting, examples, intents, slots, values)


def parse_yaml_grammar(text: str, neighbours: Neighbours) -> Source:
    sections = mapping(parse_yaml(text), "a grammar", SECTIONS)
    source = Source(text_of(sections["language"]), sections["language"].line) if "language" in sections else Source()
    reader = DefinitionReader(read_list=partial(_list_from_file, source, neighbours))
    if "language_data" in sections:
        source.language_data = _language_data(neighbours, sections["language_data"])
    for name, node in mapping(sections.get("intents"), "intents").items():
        source.intents.append(Tagged("intent", name, reader.templates(node)))
    source.definitions = reader.definitions(*(mapping(sections.get(each), each) for each in ("rules", "slots")))
    if "skip_words" in sections and sections["skip_words"].value:
        source.skip_words = Joined([reader.templates(sections["skip_words"])], sections["skip_words"].line)
    for name, node in mapping(sections.get("pronunciations"), "pronunciations").items():
        words = join_words(split_words(name)).split()  # a name in characters stays whole
        if len(words) != 1:
            raise DocumentError(f"'{name}' is not one word; give each word its own pronunciation", node.line)
        spellings = one_or_more(node, f"the pronunciation of '{name}'")
        source.pronunciations.setdefault(words[0], []).extend(Word(text_of(each), each.line) for each in spellings)
    source.display = _display(sections.get("display"))
    if not source.intents:
        raise DocumentError("the grammar has no intents", sections["intents"].line if "intents" in sections else 1)
    return source
