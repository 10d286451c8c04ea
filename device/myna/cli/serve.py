"""`myna serve`."""

import asyncio
import logging
import queue
import signal
import threading
from argparse import Namespace
from collections.abc import Callable
from contextlib import aclosing, suppress
from functools import partial

from myna.base.errors import MynaError
from myna.cli.silencing import libraries_silenced
from myna.grammar.labels import display_warnings
from myna.live.config import Config, load_config
from myna.service import systemd
from myna.service.control import Control
from myna.service.daemon import Daemon
from myna.service.servers import serving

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


def _log_setup(control: Control) -> None:
    tasks = control.engine.tasks
    if not tasks.queries and control.engine.mode != "tones":
        log.warning("no grammar is configured, so no query can be heard; give one with -g or in the configuration")
    for name, query in tasks.queries.items():
        for warning in query.grammar.warnings + display_warnings(query.grammar):
            log.warning("%s: %s", name, warning)
    if folder := control.config.refused_audio:
        log.info("keeping the audio of refused speech in %s", folder)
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
        daemon = Daemon(read_config())
    control = daemon.control
    control.broadcast.echo = echo
    async with aclosing(daemon), serving(daemon) as ready:
        control.broadcast.publish(ready)
        log.info("ready at %s in the mode %s", ready.url, control.engine.mode)
        _log_setup(control)
        systemd.notify("READY=1")
        # If any of these fails the daemon exits, for systemd to restart: it never runs on deaf.
        async with asyncio.TaskGroup() as group:
            reloads = _reload_on_request(control, read_config, reloading)
            loops = control.microphone.run(), control.refusals.run(), systemd.feed_watchdog(), reloads
            tasks = list(map(group.create_task, loops))
            await stopping.wait()
            systemd.notify("STOPPING=1")
            for task in tasks:
                task.cancel()
        control.engine.interrupt("stopping")
    log.info("stopped")


def run(arguments: Namespace) -> int:
    flags = {
        "microphone": arguments.mic,
        **{key: getattr(arguments, key) for key in ("channel", "grammar", "port", "mode", "model")},
    }
    given = {key: str(value) for key, value in flags.items() if value not in (None, "")}
    read_config = partial(load_config, arguments.config, given)
    systemd.log_for_journal()
    printer = _Printer() if arguments.json else None
    asyncio.run(_serve(read_config, printer.print if printer else None))
    if printer:
        printer.close()
    return 0
