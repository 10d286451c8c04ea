"""Small grammars for the tests."""

from myna import Grammar


def yaml_grammar(text):
    return Grammar("g.yaml", text=text)


def template(text, more=""):
    return yaml_grammar(f'intents:\n  it: ["{text}"]\n{more}')


def jsgf(rules):
    return Grammar("g.gram", text=f"#JSGF V1.0;\ngrammar test;\n{rules}")


def sentences(grammar, longest=8):
    graph, found, paths = grammar.sentence_graph, set(), [(0, [])]
    for node, words in paths:
        if node in graph.finals:
            found.add(" ".join(words))
        paths += [(target, [*words, word]) for word, target in graph.arcs[node].items() if len(words) < longest]
    return found


def values(grammar, text, slot="x"):
    return [meaning.slots[slot] for meaning in grammar.parse_all(text)]
