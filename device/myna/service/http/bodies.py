"""Reads and checks the bodies of API calls."""

import asyncio
import json
import math
from typing import Any

from aiohttp.web import Request

from myna.base.documents import decode_text
from myna.base.errors import MynaError, suggestion
from myna.grammar.lists import Entries, entries_from_json
from myna.service.errors import RefusedError

MOST_AUDIO_BYTES = 12_000_000
MOST_JSON_BYTES = 1_000_000
BODY_SECONDS = 30
MOST_SLOT_VALUES = 20_000
LONGEST_TEXT = 500
MOST_TEXTS = 12
LONGEST_WAIT_SECONDS = 600


async def read_body(request: Request, most_bytes: int) -> bytes:
    if "Transfer-Encoding" in request.headers:
        raise RefusedError("send the body with a Content-Length", 411)
    if (request.content_length or 0) > most_bytes:
        raise RefusedError(f"the body is larger than the limit of {most_bytes:,} bytes", 413)
    try:
        # Request.read would keep a copy for as long as the connection stays open.
        return await asyncio.wait_for(request.content.read(), BODY_SECONDS)
    except OSError as error:
        raise RefusedError("the body did not arrive whole", 408) from error


async def read_document(request: Request, most_bytes: int) -> str:
    """In any encoding that a file may have. Finding that out can be slow, so listening does not wait for it."""
    return await asyncio.to_thread(decode_text, await read_body(request, most_bytes))


async def read_json(request: Request) -> Any:
    try:
        return json.loads(await read_body(request, MOST_JSON_BYTES) or "{}")
    except (ValueError, RecursionError) as error:
        raise MynaError(f"the body is not JSON: {error}") from error


def _is_text(value: object) -> bool:
    return isinstance(value, str) and len(value) <= LONGEST_TEXT


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e15 and math.isfinite(value)


KINDS = {
    "text": (_is_text, f"text of up to {LONGEST_TEXT} characters"),
    "texts": (
        lambda value: isinstance(value, list) and len(value) <= MOST_TEXTS and all(map(_is_text, value)),
        f"a list of up to {MOST_TEXTS} texts",
    ),
    "flag": (lambda value: isinstance(value, bool), "true or false"),
    "seconds": (
        lambda value: _is_number(value) and 0 < value <= LONGEST_WAIT_SECONDS,
        f"above 0 and up to {LONGEST_WAIT_SECONDS}",
    ),
}


async def read_fields(request: Request, required: str | None = None, **kinds: str) -> list[Any]:
    """The values of a JSON object's fields, in the order of `kinds`; None for those left out."""
    body = await read_json(request)
    if not isinstance(body, dict) or (required and body.get(required) is None):
        raise MynaError(f"the body must be a JSON object with: {', '.join(kinds)}")
    for name, value in body.items():
        if name not in kinds:
            raise MynaError(f"there is no field '{name}'{suggestion(name[:100], kinds)}")
        accepts, wanted = KINDS[kinds[name]]
        if value is not None and not accepts(value):
            raise MynaError(f"{name} must be {wanted}")
    return [body.get(name) for name in kinds]


async def read_slot_values(request: Request) -> Entries:
    body = await read_json(request)
    if not isinstance(body, list) or not 0 < len(body) <= MOST_SLOT_VALUES:
        raise MynaError(f"the body must be a JSON list of 1 to {MOST_SLOT_VALUES:,} values")
    return entries_from_json(body)
