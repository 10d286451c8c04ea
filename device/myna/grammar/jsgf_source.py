"""Reads a grammar written in JSGF: public rules are intents, and a tag makes a slot of the words that it follows."""

import re
from functools import cache
from typing import Any

import lark

from myna.base.errors import DocumentError
from myna.grammar.definitions import number_or_text
from myna.grammar.expressions import (
    NOTHING,
    Choice,
    Expression,
    Phrase,
    Reference,
    Repeat,
    Sequence,
    Source,
    Tagged,
    optional,
)
from myna.grammar.source_text import Neighbours, narrowed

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
MOST_FILES = 50
SUFFIXES = (".gram", ".jsgf")

_ASSIGNMENT = re.compile(r"""\s*(?:(?:out|\$)\.)?(\w+)\s*=\s*(?:"([^"\\]*)"|'([^'\\]*)'|(-?[0-9.]+|\w+))\s*""")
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


def _tagged(item: Expression, tag: Any) -> Expression:
    """A tag is a slot's name, or sets slots to fixed values, as in {size="large"}."""
    if not (content := tag[1:-1].strip()):
        raise DocumentError("an empty tag; a tag is the name of a slot", tag.line)
    if not re.search(r"""[=;"'()$]""", content):
        return Tagged("slot", content, item)
    values = {}
    for statement in content.rstrip("; ").split(";"):
        if not (found := _ASSIGNMENT.fullmatch(statement)):
            raise DocumentError(f'the tag {tag} is a script; write a slot\'s name, or slot="value"', tag.line)
        values[found[1]] = number_or_text(found[4]) if found[4] else found[2] or found[3] or ""
    return Tagged("fixed", values, item)


class _File:
    """One grammar's rules. In the source, the names of an imported one start with `prefix`."""

    def __init__(self, text: str, prefix: str) -> None:
        self.prefix, self.name, self.locale = prefix, "", ""
        self.bodies: dict[str, Any] = {}
        self.public: dict[str, int] = {}  # with their lines
        self.imports: list[Any] = []
        for part in _parse(narrowed(text)).children:
            if isinstance(part, str):
                self.locale = "".join(part.rstrip(";").split()[3:4])  # after #JSGF, the version and the encoding
            elif part.data == "rule":
                self._add_rule(*part.children)
            elif part.children[0] == "grammar":
                self.name = str(part.children[1])
            elif part.children[0] == "import" and part.children[1].type == "RULE":
                self.imports.append(part.children[1])
            else:
                raise DocumentError("expected a rule", part.children[0].line)

    def _add_rule(self, *parts: Any) -> None:
        *modifiers, name, body = parts
        if modifiers not in ([], ["public"]):
            raise DocumentError(f"an unexpected '{modifiers[0]}' before {name}", name.line)
        if name[1:-1] in self.bodies or name in SPECIAL_RULES:
            raise DocumentError(f"{name} is defined twice", name.line)
        self.bodies[name[1:-1]] = body
        if modifiers:
            self.public[name[1:-1]] = name.line

    def is_called(self, name: str) -> bool:
        return name in (self.name, self.name.rpartition(".")[2])


class _Linker:
    """Reads a grammar and those that it imports into one source."""

    def __init__(self, text: str, neighbours: Neighbours) -> None:
        self._neighbours, self._main = neighbours, _File(text, "")
        self._files = {self._main.name: self._main}
        self._waiting = [(self._main, "", 0)]  # each with its path, and the line of the main file that led to it
        self._main_line = 0
        self.source = Source(self._main.locale, 1) if self._main.locale else Source()
        for file, path, line in self._waiting:
            self._main_line = line
            try:
                self._define(file)
            except DocumentError as error:
                raise DocumentError(error.located_in(path), self._main_line) if path else error from None
        for name, line in self._main.public.items():
            self.source.intents.append(Tagged("intent", name, Reference(f"<{name}>", line)))

    def _load(self, name: str, line: int) -> _File:
        if name not in self._files:
            stems = dict.fromkeys([name.replace(".", "/"), name, name.rpartition(".")[2]])
            paths = [stem + suffix for stem in stems for suffix in SUFFIXES if re.fullmatch(r"[\w-]+(\.[\w-]+)*", name)]
            if not (path := next(filter(self._neighbours.has, paths), None)):
                raise DocumentError(f"cannot find the grammar '{name}'; put its .gram file beside this one", line)
            if len(self._files) > MOST_FILES:
                raise DocumentError(f"a grammar may import {MOST_FILES} others", line)
            text = self._neighbours.read(path, SUFFIXES, line)
            try:
                self._files[name] = _File(text, f"{name}.")
            except DocumentError as error:
                raise DocumentError(error.located_in(path), line) from error
            self._waiting.append((self._files[name], path, self._main_line or line))
        return self._files[name]

    def _public_rule(self, grammar: str, rule: str, line: int) -> str:
        if rule not in (file := self._load(grammar, line)).public:
            raise DocumentError(f"the grammar '{grammar}' has no public rule <{rule}>", line)
        return file.prefix + rule

    def _define(self, file: _File) -> None:
        imported: dict[str, set[str]] = {}  # the rules that each name may stand for
        for token in file.imports:
            grammar, _, wanted = token[1:-1].rpartition(".")
            for rule in self._load(grammar, token.line).public if wanted == "*" else [wanted]:
                for name in (rule, f"{grammar.rpartition('.')[2]}.{rule}"):
                    imported.setdefault(name, set()).add(self._public_rule(grammar, rule, token.line))
        for name, body in file.bodies.items():
            self.source.definitions[f"<{file.prefix}{name}>"] = self._expression(body, file, imported)
            if file.prefix:
                self.source.imported.add(f"<{file.prefix}{name}>")

    def _full_name(self, name: str, line: int, file: _File, imported: dict[str, set[str]]) -> str:
        grammar, _, rule = name.rpartition(".")
        if name in file.bodies or (grammar and file.is_called(grammar)):
            return file.prefix + (name if name in file.bodies else rule)
        if len(found := sorted(imported.get(name, ()))) > 1:
            raise DocumentError(f"<{name}> may be <{found[0]}> or <{found[1]}>; write which", line)
        return found[0] if found else self._public_rule(grammar, rule, line) if grammar else file.prefix + name

    def _expression(self, tree: Any, file: _File, imported: dict[str, set[str]]) -> Expression:
        if isinstance(tree, str):
            token: Any = tree
            line = self._main_line or token.line
            if token.type != "RULE":
                return Phrase(str(token), line)
            return SPECIAL_RULES.get(token) or Reference(
                f"<{self._full_name(token[1:-1], token.line, file, imported)}>", line
            )
        children = tree.children
        if tree.data == "tagged":
            return _tagged(self._expression(children[0], file, imported), children[1])
        if getattr(children[0], "type", None) == "WEIGHT":
            weight, *children = children
            if float(weight[1:-1].strip().rstrip("fF")) == 0:
                return SPECIAL_RULES["<VOID>"]
        items = [self._expression(child, file, imported) for child in children]
        if tree.data in ("choice", "weighted"):
            return Choice(items) if tree.data == "choice" else Sequence(items)
        repeated = items[0] if tree.data == "optional" else Repeat(items[0])
        return repeated if tree.data == "some" else optional(repeated)


def parse_jsgf_grammar(text: str, neighbours: Neighbours) -> Source:
    source = _Linker(text, neighbours).source
    if not source.intents:
        raise DocumentError("the grammar has no public rule, and so no intents", 1)
    return source
