"""The calls that show what a grammar takes, try it on typed text, and edit it."""

import random
from dataclasses import asdict
from typing import Any
from urllib.parse import unquote

from microdot import Microdot, Request

from myna.base.documents import MOST_BYTES
from myna.grammar import Grammar
from myna.service.bodies import read_document, read_fields
from myna.service.control import Control, RefusedError
from myna.service.replies import answering

SAMPLED_SENTENCES = 60
EXAMPLES = 4
ONE_LINE = 64  # characters, on a small screen


def example_sentences(grammar: Grammar) -> list[str]:
    """They take turns among the intents, in the grammar's order, and where they can are short and fill slots."""
    chance = random.Random()
    meanings = {text: grammar.parse(text) for text in (grammar.sample(chance) for _ in range(SAMPLED_SENTENCES))}
    by_intent: dict[str, list[str]] = {intent: [] for intent in grammar.intents}
    for text, meaning in sorted(
        meanings.items(), key=lambda pair: (len(pair[0]) > ONE_LINE, not (pair[1] and pair[1].slots))
    ):
        if meaning:
            by_intent[meaning.intent].append(text)
    return [texts[turn] for turn in range(EXAMPLES) for texts in by_intent.values() if turn < len(texts)][:EXAMPLES]


def add_grammar_calls(app: Microdot, control: Control) -> None:
    def check_editing() -> None:
        if not control.config.grammar_editing:
            raise RefusedError("editing is off; the configuration turns it on with grammar_editing: true", 403)

    @app.get("/grammars/<name>")
    @answering
    async def describe(_: Request, name: str) -> dict[str, Any]:
        grammar = control.query(unquote(name)).grammar
        with control.job_slot():
            examples = await control.off_thread(example_sentences, grammar)
        return {"intents": grammar.intents, "examples": examples, "editable": control.config.grammar_editing}

    @app.post("/grammars/<name>/parse")
    @answering
    async def parse(request: Request, name: str) -> dict[str, Any]:
        with control.job_slot():
            [text] = await read_fields(request, "text", text="text")
            meaning = await control.off_thread(control.query(unquote(name)).grammar.parse, text)
        if meaning is None:
            return {"text": text, "status": "rejected", "intent": None, "slots": {}}
        return {"text": text, "status": "ok", "intent": meaning.intent, "slots": meaning.slots}

    @app.get("/grammars/<name>/source")
    @answering
    async def source(_: Request, name: str) -> dict[str, Any]:
        check_editing()
        return {"text": control.query(unquote(name)).text}

    @app.put("/grammars/<name>/source")
    @answering
    async def edit(request: Request, name: str) -> dict[str, Any]:
        check_editing()
        with control.job_slot():
            text = await read_document(request, MOST_BYTES)
            grammar = (await control.edit_grammar(unquote(name), text, request.args.get("save") == "true")).grammar
        return {"guesses": list(map(asdict, grammar.guesses)), "unused": grammar.unused}
