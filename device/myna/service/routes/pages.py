"""Serves the kiosk page, the classroom page, and their scripts and styles."""

from pathlib import Path

from aiohttp import web

STATIC = Path(__file__).parent.with_name("static")
CONTENT_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
FILES = {"/": STATIC / "kiosk.html", "/classroom": STATIC / "classroom.html"} | {
    f"/static/{each.name}": each for each in STATIC.iterdir() if each.suffix in (".js", ".css")
}
# Nothing from elsewhere, no script inside a page, and no framing by another site.
POLICY = "default-src 'self'; media-src blob:; img-src data:; base-uri 'none'; frame-ancestors 'none'"


async def send(request: web.Request) -> web.Response:
    file, headers = FILES[request.path], {"Content-Security-Policy": POLICY}
    return web.Response(
        body=file.read_bytes(), content_type=CONTENT_TYPES[file.suffix], charset="utf-8", headers=headers
    )


routes = [web.get(path, send) for path in FILES]
