"""Reads a grammar written in JSGF: public rules are intents, and a tag makes a slot of the words that it follows."""

from functools import cache
from typing import Any

import lark

from myna.base.errors import DocumentError
from myna.grammar.expressions import NOTHING, Choice, Expression, Reference, Repeat, Sequence, Source, Tagged, optional
from myna.grammar.source_text import check_length, narrowed
from myna.grammar.templates import words_of

SYNTAX = r"""
    start: HEADER? (statement | rule)*
    statement: WORD (WORD | RULE) ";"
    rule: WORD? RULE "=" choice ";"
    choice: weighted ("|" weighted)*
    weighted: WEIGHT? item+
    ?item: WORD | QUOTED | RULE | "(" choice ")" | optional | some | any | tagged
    optional: "[" choice "]"
    some: item "+"
    any: item "*"
    tagged: item TAG
    HEADER.2: /#JSGF[^;\n]*;/i
    WORD: /[^\s;=|*+<>()\[\]{}\/"]+/
    QUOTED: /"(\\.|[^"\\\n])*"/
    RULE: /<[^\s<>]+>/
    TAG: /\{[^{}]*\}/
    WEIGHT: /\/\s*([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?[fF]?\s*\//
    %ignore /\s+/
    %ignore /\/\/[^\n]*/
    %ignore /\/\*[\s\S]*?\*\//
"""
SPECIAL_RULES: dict[str, Expression] = {"<NULL>": NOTHING, "<VOID>": Choice([])}
DEEPEST_TREE = 120  # about 40 brackets

_CLOSERS = {"RPAR": ")", "RSQB": "]", "SEMICOLON": ";", "EQUAL": "="}


@cache
def _parser() -> lark.Lark:
    return lark.Lark(SYNTAX, parser="lalr", lexer="basic")


def _complaint(error: lark.UnexpectedInput) -> str:
    if isinstance(error, lark.UnexpectedCharacters):
        return f"a stray or unclosed '{error.char}'"
    assert isinstance(error, lark.UnexpectedToken)
    wanted = [closer for name, closer in _CLOSERS.items() if name in (error.accepts or error.expected)]
    if error.token.type == "$END":
        return f"a missing '{wanted[0]}'" if wanted else "an unexpected end"
    if error.token in ("=", "public") and ";" in wanted:
        return f"a missing ';' before this rule's '{error.token}'"
    return f"an unexpected '{error.token}'" + (f" (is a '{wanted[0]}' missing?)" if wanted else "")


def _parse(text: str) -> Any:
    try:
        tree = _parser().parse(text)
    except lark.UnexpectedInput as error:
        raise DocumentError(_complaint(error), error.line if error.line > 0 else None) from error
    level: list[Any] = [tree]
    for _ in range(DEEPEST_TREE):
        level = [child for each in level for child in each.children if isinstance(child, lark.Tree)]
    if level:
        raise DocumentError("brackets nested too deeply")
    return tree


def _expression(tree: Any, own_prefix: str) -> Expression:
    if isinstance(tree, str):
        token: Any = tree
        if token.type == "RULE":
            return SPECIAL_RULES.get(token) or Reference(token.replace(own_prefix, "<"), token.line)
        return words_of(token, token.line)
    children = tree.children
    if tree.data == "tagged":
        slot = children[1][1:-1].strip()
        if not slot:
            raise DocumentError("an empty tag; a tag is the name of a slot", children[1].line)
        return Tagged("slot", slot, _expression(children[0], own_prefix))
    if getattr(children[0], "type", None) == "WEIGHT":
        weight, *children = children
        if float(weight[1:-1].strip().rstrip("fF")) == 0:
            return SPECIAL_RULES["<VOID>"]
    items = [_expression(child, own_prefix) for child in children]
    if tree.data in ("choice", "weighted"):
        return Choice(items) if tree.data == "choice" else Sequence(items)
    repeated = items[0] if tree.data == "optional" else Repeat(items[0])
    return repeated if tree.data == "some" else optional(repeated)


def parse_jsgf_grammar(text: str) -> Source:
    check_length(text)
    source, own_prefix = Source(), "<"
    for part in _parse(narrowed(text)).children:
        if isinstance(part, str):
            for locale in part.rstrip(";").split()[3:4]:  # after #JSGF, the version and the encoding
                source.language, source.language_line = locale, 1
        elif part.data == "statement":
            keyword, name = part.children
            if keyword != "grammar":
                cause = "imports are not supported; copy the rules in" if keyword == "import" else "expected a rule"
                raise DocumentError(cause, keyword.line)
            own_prefix = f"<{name}."
        else:
            *modifiers, name, body = part.children
            if modifiers not in ([], ["public"]):
                raise DocumentError(f"an unexpected '{modifiers[0]}' before {name}", name.line)
            if name in source.definitions or name in SPECIAL_RULES:
                raise DocumentError(f"{name} is defined twice", name.line)
            source.definitions[str(name)] = _expression(body, own_prefix)
            if modifiers:
                source.intents.append(Tagged("intent", name[1:-1], Reference(str(name), name.line)))
    if not source.intents:
        raise DocumentError("the grammar has no public rule, and so no intents", 1)
    return source
