"""What systemd expects of a service: notices of its state, a heartbeat, and log lines with priorities."""

import asyncio
import logging
import os
import socket
from contextlib import suppress

PRIORITIES = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3, logging.CRITICAL: 2}


def notify(notice: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as channel:
            channel.sendto(notice.encode(), "\0" + address[1:] if address.startswith("@") else address)


async def feed_watchdog() -> None:
    """It runs on the loop that also listens, so it stops when listening hangs."""
    while microseconds := int(os.environ.get("WATCHDOG_USEC", "0")):
        notify("WATCHDOG=1")
        await asyncio.sleep(microseconds / 4e6)


class _JournalFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(f"<{PRIORITIES.get(record.levelno, 6)}>{line}" for line in super().format(record).splitlines())


def log_for_journal() -> None:
    """If standard error is the journal, which adds the time and the name itself."""
    status = os.fstat(2)
    if os.environ.get("JOURNAL_STREAM") == f"{status.st_dev}:{status.st_ino}":
        for handler in logging.getLogger().handlers:
            handler.setFormatter(_JournalFormatter())
