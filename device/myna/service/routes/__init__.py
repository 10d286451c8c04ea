"""The API's calls, in a file for each subject. docs/api.md describes them."""

from aiohttp import web

from myna.service.control import Control
from myna.service.daemon import Daemon

DAEMON = web.AppKey("daemon", Daemon)


def daemon_of(request: web.Request) -> Daemon:
    return request.app[DAEMON]


def control_of(request: web.Request) -> Control:
    return daemon_of(request).control
