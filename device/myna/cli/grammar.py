"""`myna grammar check|sample|parse`."""

import json
import random
import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from myna.base.errors import MynaError
from myna.cli.silencing import libraries_silenced
from myna.grammar import Grammar

Line = tuple[dict[str, Any], str]  # for a program and for a person


def _check(grammar: Grammar, file: str) -> Line:
    lines = [f"{file}: ok; intents: {', '.join(grammar.intents)}; words: {len(grammar.words)}"]
    lines += [f"{file}:{each.line}: guessed the pronunciation {each.word}: {each.phones}" for each in grammar.guesses]
    lines += [f"{file}: {name} is never used" for name in grammar.unused]
    fields = {"intents": grammar.intents, "words": len(grammar.words), "unused": grammar.unused}
    return {"file": file, "status": "ok", **fields, "guesses": list(map(asdict, grammar.guesses))}, "\n".join(lines)


def _parse(grammar: Grammar, text: str) -> Line:
    if meaning := grammar.parse(text):
        return {"status": "ok", "text": text, "intent": meaning.intent, "slots": meaning.slots}, str(meaning)
    return {"status": "rejected", "text": text, "intent": None, "slots": {}, "reason": "no_match"}, "not in the grammar"


def _lines(arguments: Namespace, file: str, words: list[str]) -> Iterator[Line]:
    with libraries_silenced():
        grammar = Grammar(file, arguments.model)
    if arguments.action == "check":
        yield _check(grammar, file)
    elif arguments.action == "sample":
        chance = random.Random(arguments.seed)
        for text in (grammar.sample(chance) for _ in range(arguments.count)):
            yield _parse(grammar, text)[0], text
    else:
        yield from (_parse(grammar, text.strip()) for text in ([" ".join(words)] if words else sys.stdin))


def run(arguments: Namespace) -> int:
    operands = [arguments.grammar, *arguments.operands] if arguments.grammar else arguments.operands
    if not operands or (len(operands) > 1 and arguments.action != "parse"):
        raise MynaError(f"give one grammar, as in: myna grammar {arguments.action} kiosk.yaml")
    for fields, sentence in _lines(arguments, operands[0], operands[1:]):
        print(json.dumps(fields) if arguments.json else sentence)
    return 0
