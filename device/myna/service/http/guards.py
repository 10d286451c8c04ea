"""The checks of a request: its size, its origin, the token, the PIN and the rate."""

import hmac
import ipaddress
import math
from collections.abc import Mapping
from contextlib import suppress
from time import monotonic
from urllib.parse import urlsplit

from aiohttp.web import Request

from myna.live.config import Config
from myna.service.errors import RefusedError

MOST_HEADER_BYTES = 16_384
CALLS_A_SECOND = 50
BURST_CALLS = 200
FREE_PIN_GUESSES = 5
FIRST_LOCK_SECONDS = 30
LONGEST_LOCK_SECONDS = 900


def check_header_size(request: Request) -> None:
    """aiohttp limits only each line, and their number."""
    if len(request.raw_path) + sum(len(name) + len(value) for name, value in request.raw_headers) > MOST_HEADER_BYTES:
        raise RefusedError(f"the headers are larger than the limit of {MOST_HEADER_BYTES:,} bytes", 400)


def _is_loopback(host_header: str) -> bool:
    with suppress(ValueError):
        name = urlsplit(f"//{host_header}").hostname or ""
        return "@" not in host_header and (name == "localhost" or ipaddress.ip_address(name).is_loopback)
    return False


def check_origin(config: Config, headers: Mapping[str, str]) -> None:
    """Keeps other web pages out. Without a token, Host must be loopback, which defeats DNS rebinding."""
    host, origin = headers.get("Host", "").lower(), headers.get("Origin")
    if not config.token and not _is_loopback(host):
        raise RefusedError("the Host header must be localhost or a loopback address", 403)
    if origin is not None and origin.lower() not in (f"http://{host}", *config.allowed_origins):
        raise RefusedError("that page's origin is not in allowed_origins", 403)
    if origin is None and headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        raise RefusedError("other sites may not embed this", 403)


def check_token(config: Config, headers: Mapping[str, str], in_query: str) -> None:
    """The query is for a browser's EventSource, which cannot set headers."""
    given = headers.get("Authorization", "").removeprefix("Bearer ") or in_query
    if config.token and not hmac.compare_digest(given.encode(errors="replace"), config.token.encode()):
        raise RefusedError("give the token, as in: Authorization: Bearer TOKEN", 401)


class PinGuard:
    """Wrong guesses are counted for all callers together, since on loopback they all have one address."""

    def __init__(self) -> None:
        self._wrong_guesses, self._lock_seconds, self._locked_until = 0, FIRST_LOCK_SECONDS, 0.0

    def check(self, pin: str, given: str) -> None:
        if not pin:
            raise RefusedError("the teacher's view is off until the configuration has a teacher_pin", 403)
        if (seconds_left := self._locked_until - monotonic()) > 0:
            raise RefusedError(f"too many wrong PINs; try again in {math.ceil(seconds_left)} s", 429)
        if not given:
            raise RefusedError("give the PIN, as in: Teacher-Pin: PIN", 401)
        if not hmac.compare_digest(given.encode(errors="replace"), pin.encode()):
            self._wrong_guesses += 1
            if self._wrong_guesses >= FREE_PIN_GUESSES:
                self._locked_until = monotonic() + self._lock_seconds
                self._lock_seconds = min(2 * self._lock_seconds, LONGEST_LOCK_SECONDS)
            raise RefusedError("that PIN is wrong", 401)
        self._wrong_guesses, self._lock_seconds = 0, FIRST_LOCK_SECONDS


class RateLimit:
    def __init__(self) -> None:
        self._calls_left, self._time = float(BURST_CALLS), monotonic()

    def spend(self) -> None:
        now = monotonic()
        self._calls_left, self._time = min(BURST_CALLS, self._calls_left + (now - self._time) * CALLS_A_SECOND), now
        if self._calls_left < 1:
            raise RefusedError(f"more than {CALLS_A_SECOND} calls a second", 429)
        self._calls_left -= 1
