"""Starts `myna serve` and follows it as a client would. The tests use it too."""

import json
import queue
import subprocess
import threading
import time
from collections.abc import Mapping
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from measuring import MYNA

Event = dict[str, Any]


class RunningDaemon:
    def __init__(self, *arguments: object, environment: Mapping[str, str] | None = None) -> None:
        self.started = time.monotonic()
        command = list(map(str, [MYNA, "serve", "--json", "--port", 0, *arguments]))
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment
        )
        self.events: list[Event] = []  # each with the time at which it was `seen`
        self.log: list[str] = []
        self._unread: queue.Queue[Event] = queue.Queue()
        self._readers = [threading.Thread(target=each, daemon=True) for each in (self._read_events, self._read_log)]
        for reader in self._readers:
            reader.start()
        self.ready = self.wait_for(status="ready")
        self.port = int(self.ready["url"].rsplit(":", 1)[1])

    def _read_events(self) -> None:
        for line in self.process.stdout or ():
            self.events.append(json.loads(line) | {"seen": time.monotonic()})
            self._unread.put(self.events[-1])

    def _read_log(self) -> None:
        for line in self.process.stderr or ():
            self.log.append(line)

    def __enter__(self) -> RunningDaemon:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait(20)
        for reader in self._readers:
            reader.join()

    def wait_for(self, seconds: float = 30, **fields: object) -> Event:
        """The next event that has those fields."""
        deadline = time.monotonic() + seconds
        try:
            while (
                not fields.items() <= (event := self._unread.get(timeout=max(0, deadline - time.monotonic()))).items()
            ):
                pass
        except queue.Empty:
            raise TimeoutError(f"no event with {fields} among {self.events[-10:]}; the log: {self.log}") from None
        return event

    def call(self, method: str, path: str, body: object = None, **headers: str) -> tuple[int, Any]:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection.request(method, path, content, {name.replace("_", "-"): value for name, value in headers.items()})
        with connection.getresponse() as response:
            text = response.read().decode()
            return response.status, json.loads(text) if "json" in response.getheader("Content-Type", "") else text

    def process_folders(self) -> list[Path]:
        """Under /proc: the daemon's and its capture process's."""
        children = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text().split()
        return [Path(f"/proc/{number}") for number in (self.process.pid, *children)]
