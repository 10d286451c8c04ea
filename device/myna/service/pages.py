"""Serves the kiosk page, the classroom page, and their scripts and styles."""

from functools import cache
from pathlib import Path

from microdot import Microdot, Request, Response

STATIC = Path(__file__).with_name("static")
PAGES = {"/": "kiosk.html", "/classroom": "classroom.html"}
# Nothing from elsewhere, no script inside a page, and no framing by another site.
POLICY = "default-src 'self'; media-src blob:; img-src data:; base-uri 'none'; frame-ancestors 'none'"


@cache
def _files() -> dict[str, Path]:
    parts = {f"/static/{each.name}": each for each in STATIC.iterdir() if each.suffix in (".js", ".css")}
    return parts | {path: STATIC / name for path, name in PAGES.items()}


def is_page(path: str) -> bool:
    return path in _files()


async def _send(request: Request) -> Response:
    file = _files()[request.path]
    kind = f"{Response.types_map[file.suffix[1:]]}; charset=utf-8"
    return Response(file.read_bytes(), headers={"Content-Type": kind, "Content-Security-Policy": POLICY})


def add_pages(app: Microdot) -> None:
    for path in _files():
        app.get(path)(_send)
