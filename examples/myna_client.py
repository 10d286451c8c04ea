"""A client of Myna's daemon that outlives the daemon's restarts. It needs only the standard library; copy it."""

import json
import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

log = logging.getLogger(__name__)

DEFAULT_URL = "http://127.0.0.1:8573"
RETRY_SECONDS = 1
SILENCE_SECONDS = 20  # the daemon sends something at least every 15
CALL_SECONDS = 120  # a spoken reply answers when it has been said
TRY_AGAIN = (429, 503)

type Event = dict[str, Any]


class RefusalError(Exception):
    """The daemon's answer to a call that it did not carry out."""

    def __init__(self, response: HTTPError) -> None:
        super().__init__(json.load(response)["message"] if "json" in response.headers["Content-Type"] else response)
        self.status = response.code


class Client:
    """`lists` has values by grammar and list. The daemon forgets them at a restart, so each connection sends them."""

    def __init__(
        self, url: str = DEFAULT_URL, token: str = "", lists: Mapping[tuple[str, str], Sequence[Any]] | None = None
    ) -> None:
        self._url, self._lists = url.rstrip("/"), dict(lists or {})
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._opener = build_opener(ProxyHandler({}))  # what customers say must not go through a proxy

    def _open(self, method: str, path: str, body: Any, seconds: float) -> Any:
        content = None if body is None else json.dumps(body).encode()
        try:
            return self._opener.open(Request(self._url + path, content, self._headers, method=method), timeout=seconds)
        except HTTPError as response:
            raise RefusalError(response) from None
        except HTTPException as error:
            raise ConnectionError(error) from error

    def call(self, method: str, path: str, body: Any = None) -> Any:
        """Raises RefusalError, or OSError if the daemon is away."""
        with self._open(method, path, body, CALL_SECONDS) as response:
            return json.load(response)

    def set_list(self, grammar: str, name: str, values: Sequence[Any]) -> None:
        """If the daemon is away, the list is sent when it is back."""
        try:
            for warning in self.call("PUT", f"/grammars/{quote(grammar)}/slots/{quote(name)}", values)["warnings"]:
                log.warning("%s: %s", name, warning)
        except OSError as error:
            log.warning("the list %s waits for Myna: %s", name, error)
        self._lists[grammar, name] = values

    def reply(self, text: str, grammar: str = "", examples: Sequence[str] = (), speak: bool = False) -> None:
        """Shows the text, and listens for that grammar next. A reply that fails is logged, and the kiosk goes on."""
        try:
            if grammar:
                self.call("PUT", "/grammar", {"name": grammar})
            self.call("POST", "/reply", {"text": text, "examples": list(examples), "speak": speak})
        except (OSError, RefusalError) as error:
            log.warning("a reply failed: %s", error)

    def _connection(self) -> Iterator[Event]:
        with self._open("GET", "/events", None, SILENCE_SECONDS) as stream:
            for (grammar, name), values in list(self._lists.items()):
                self.set_list(grammar, name, values)
            yield {"status": "connected"}
            for line in filter(bytes.strip, stream):
                yield json.loads(line[5:]) if line.startswith(b"data:") else {"status": "heartbeat"}

    def events(self) -> Iterator[Event]:
        """Never ends. Each connection starts with the status `connected`, once the lists are in place."""
        fault = ""
        while True:
            try:
                for event in self._connection():
                    fault = ""
                    yield event
                cause = "it has stopped"
            except (OSError, HTTPException, json.JSONDecodeError, RefusalError) as error:
                if isinstance(error, RefusalError) and error.status not in TRY_AGAIN:
                    raise  # a wrong token or a wrong list does not mend itself
                cause = str(error)
            if not fault:
                log.warning("waiting for Myna at %s: %s", self._url, cause)
            fault = cause
            time.sleep(RETRY_SECONDS)
