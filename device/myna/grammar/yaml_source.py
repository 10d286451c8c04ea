"""Reads a grammar written in YAML."""

from functools import partial

from myna.base.documents import Node, parse_yaml
from myna.base.errors import DocumentError
from myna.base.text import join_words, split_words
from myna.grammar.definitions import DefinitionReader, mapping, one_or_more, text_of
from myna.grammar.expressions import Expression, Joined, Source, Tagged, Word
from myna.grammar.language import check_language_data
from myna.grammar.source_text import Neighbours

SECTIONS = ("language", "language_data", "intents", "rules", "slots", "skip_words", "pronunciations")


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
    if not source.intents:
        raise DocumentError("the grammar has no intents", sections["intents"].line if "intents" in sections else 1)
    return source
