"""`myna serve`."""

import asyncio
import logging
import queue
import signal
import threading
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from myna.base.errors import MynaError
from myna.cli.silencing import libraries_silenced
from myna.live.config import Config, load_config
from myna.live.events import Ready
from myna.service import systemd
from myna.service.api import Api
from myna.service.connections import listen_on
from myna.service.control import Control

log = logging.getLogger(__name__)

PRINT_BACKLOG_LINES = 5000


class _Printer:
    """Prints on a thread of its own, so that a reader who has stopped reading does not stop the listening."""

    def __init__(self) -> None:
        self._lines: queue.Queue[str | None] = queue.Queue(PRINT_BACKLOG_LINES)
        self._dropping = False
        self._thread = threading.Thread(target=self._print_all, daemon=True)
        self._thread.start()

    def _print_all(self) -> None:
        with suppress(OSError), open(1, "wb", buffering=0, closefd=False) as output:
            for line in iter(self._lines.get, None):
                output.write(f"{line}\n".encode())

    def print(self, line: str | None) -> None:
        if self._lines.full() and not self._dropping:
            log.warning("standard output is not being read, so events are left out of it")
        self._dropping = self._lines.full()
        if not self._dropping:
            self._lines.put(line)

    def close(self) -> None:
        self.print(None)
        self._thread.join(1)


async def open_servers(control: Control) -> Ready:
    config = control.config
    api = await listen_on(config.host, config.port, Api(control).handle)
    wyoming_port = None
    if config.wyoming_port is not None:
        try:
            from myna.service.wyoming_server import WyomingServer
        except ImportError as error:
            raise MynaError('wyoming_port needs its extra: install Myna with pip install ".[wyoming]"') from error
        wyoming = await listen_on(config.wyoming_host, config.wyoming_port, WyomingServer(control).handle)
        wyoming_port = wyoming.sockets[0].getsockname()[1]
    host = f"[{config.host}]" if ":" in config.host else config.host
    return Ready(f"http://{host}:{api.sockets[0].getsockname()[1]}", wyoming_port)


def _log_setup(control: Control) -> None:
    tasks = control.engine.tasks
    if not tasks.queries and control.engine.mode != "tones":
        log.warning("no grammar is configured, so no query can be heard; give one with -g or in the configuration")
    for guess in tasks.wake.grammar.guesses if tasks.wake else ():
        log.warning("guessed that the wake word '%s' is %s; see wake_pronunciations", guess.word, guess.phones)


async def _reload_on_request(control: Control, read_config: Callable[[], Config], requested: asyncio.Event) -> None:
    while await requested.wait():
        requested.clear()
        systemd.notify("RELOADING=1")
        try:
            await control.reload(read_config)
            log.info("reloaded the configuration and the grammars")
            _log_setup(control)
        except MynaError as error:
            log.error("kept the old configuration: %s", error)
        systemd.notify("READY=1")


async def _serve(read_config: Callable[[], Config], echo: Callable[[str], None] | None) -> None:
    stopping, reloading = asyncio.Event(), asyncio.Event()
    for number, event in ((signal.SIGTERM, stopping), (signal.SIGINT, stopping), (signal.SIGHUP, reloading)):
        asyncio.get_running_loop().add_signal_handler(number, event.set)
    with libraries_silenced():
        control = Control(read_config())
    control.broadcast.echo = echo
    ready = await open_servers(control)
    control.broadcast.publish(ready)
    log.info("ready at %s in the mode %s", ready.url, control.engine.mode)
    _log_setup(control)
    systemd.notify("READY=1")
    # If any of these fails the daemon exits, for systemd to restart: it never runs on deaf.
    async with asyncio.TaskGroup() as group:
        jobs = (control.microphone.run(), systemd.feed_watchdog(), _reload_on_request(control, read_config, reloading))
        tasks = list(map(group.create_task, jobs))
        await stopping.wait()
        systemd.notify("STOPPING=1")
        for task in tasks:
            task.cancel()
    control.engine.interrupt("stopping")
    await asyncio.sleep(0.05)  # lets clients have that last event
    log.info("stopped")


def run(arguments: Namespace) -> int:
    flags = {
        "microphone": arguments.mic,
        **{key: getattr(arguments, key) for key in ("grammar", "port", "mode", "model")},
    }
    read_config = partial(load_config, arguments.config, {key: value for key, value in flags.items() if value})
    systemd.log_for_journal()
    printer = _Printer() if arguments.json else None
    asyncio.run(_serve(read_config, printer.print if printer else None))
    if printer:
        printer.close()
    return 0
