"""The calls that show what a grammar takes, try it on typed text, replace its lists, and edit it."""

from dataclasses import asdict
from typing import Any

from aiohttp import web

from myna.base.documents import MOST_BYTES
from myna.grammar import Grammar
from myna.grammar.examples import example_sentences
from myna.grammar.labels import display_warnings, labels_of
from myna.grammar.meaning import parse_result
from myna.live.tasks import Query
from myna.service.control import Control
from myna.service.editing import file_text, version_of
from myna.service.errors import RefusedError
from myna.service.http.bodies import read_document, read_fields, read_slot_values
from myna.service.routes import control_of

routes = web.RouteTableDef()


def _description(grammar: Grammar) -> dict[str, Any]:
    display = grammar.source.display
    shown = {"title": display.title, "greeting": display.greeting, "labels": labels_of(grammar)}
    return {"intents": grammar.intents, "examples": example_sentences(grammar), **shown}


def _source(query: Query) -> dict[str, Any]:
    """The text in use, what is to be said of it, and the file as it is now."""
    grammar, on_disk = query.grammar, file_text(query)
    return {
        "text": query.text,
        "version": version_of(query.file_text),
        "file": {"text": on_disk, "version": version_of(on_disk)},
        "guesses": list(map(asdict, grammar.guesses)),
        "unused": grammar.unused,
        "warnings": grammar.warnings + display_warnings(grammar),
    }


def _check_editing(control: Control) -> None:
    if not control.config.grammar_editing:
        raise RefusedError("editing is off; the configuration turns it on with grammar_editing: true", 403)


@routes.get("/grammars/{name}")
async def describe(request: web.Request) -> web.Response:
    control = control_of(request)
    grammar, editable = control.query(request.match_info["name"]).grammar, control.config.grammar_editing
    with control.job_slot():
        return web.json_response(await control.off_thread(_description, grammar) | {"editable": editable})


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
    with control.job_slot():
        return web.json_response(await control.off_thread(_source, control.query(request.match_info["name"])))


@routes.put("/grammars/{name}/source")
async def edit(request: web.Request) -> web.Response:
    control, save, version = control_of(request), request.query.get("save") == "true", request.query.get("version")
    _check_editing(control)
    with control.job_slot():
        text = await read_document(request, MOST_BYTES)
        query = await control.edit_grammar(request.match_info["name"], text, save, version)
        return web.json_response(await control.off_thread(_source, query))
