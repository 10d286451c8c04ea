"""The calls that show what a grammar takes, try it on typed text, replace its lists, and edit it."""

import random
from dataclasses import asdict

from aiohttp import web

from myna.base.documents import MOST_BYTES
from myna.grammar import Grammar
from myna.grammar.meaning import parse_result
from myna.service.control import Control
from myna.service.errors import RefusedError
from myna.service.http.bodies import read_document, read_fields, read_slot_values
from myna.service.routes import control_of

SAMPLED_SENTENCES = 60
EXAMPLES = 4
ONE_LINE = 64  # characters, on a small screen

routes = web.RouteTableDef()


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


def _check_editing(control: Control) -> None:
    if not control.config.grammar_editing:
        raise RefusedError("editing is off; the configuration turns it on with grammar_editing: true", 403)


@routes.get("/grammars/{name}")
async def describe(request: web.Request) -> web.Response:
    control = control_of(request)
    grammar, editable = control.query(request.match_info["name"]).grammar, control.config.grammar_editing
    with control.job_slot():
        examples = await control.off_thread(example_sentences, grammar)
    return web.json_response({"intents": grammar.intents, "examples": examples, "editable": editable})


@routes.post("/grammars/{name}/parse")
async def parse(request: web.Request) -> web.Response:
    control = control_of(request)
    with control.job_slot():
        [text] = await read_fields(request, "text", text="text")
        meanings = await control.off_thread(control.query(request.match_info["name"]).grammar.parse_all, text)
    return web.json_response(parse_result(text, meanings))


@routes.put("/grammars/{name}/slots/{list}")
async def replace_values(request: web.Request) -> web.Response:
    control = control_of(request)
    with control.job_slot():
        lists = {request.match_info["list"]: await read_slot_values(request)}
        query = await control.replace_values(request.match_info["name"], lists)
    guesses = {each.word: each.phones for each in query.grammar.guesses}
    return web.json_response({"guesses": guesses, "warnings": query.grammar.warnings})


@routes.get("/grammars/{name}/source")
async def source(request: web.Request) -> web.Response:
    control = control_of(request)
    _check_editing(control)
    return web.json_response({"text": control.query(request.match_info["name"]).text})


@routes.put("/grammars/{name}/source")
async def edit(request: web.Request) -> web.Response:
    control, save = control_of(request), request.query.get("save") == "true"
    _check_editing(control)
    with control.job_slot():
        text = await read_document(request, MOST_BYTES)
        grammar = (await control.edit_grammar(request.match_info["name"], text, save)).grammar
    guesses = list(map(asdict, grammar.guesses))
    return web.json_response({"guesses": guesses, "unused": grammar.unused, "warnings": grammar.warnings})
