"""A day of orders, other speech and noise through the daemon's engine and event stream, faster than real time."""

import asyncio
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from helpers import manifest_rows
from myna.audio.files import read_audio
from myna.live.config import Config
from myna.service.daemon import Daemon
from myna.service.servers import serving

HOURS = 24


def resident_mb():
    """Without the libraries' pages, which the kernel drops and reads again as it likes."""
    return int(Path("/proc/self/status").read_text().split("RssAnon:")[1].split()[0]) * 1024 / 1e6


async def follow(reader, seen):
    async for line in reader:
        if line.startswith(b"data:") and "sequence" in (event := json.loads(line[5:])):
            seen[event["status"]] += 1
            assert event["sequence"] == seen.total()


async def serve_and_soak(daemon, sounds):
    async with serving(daemon) as ready:
        return await soak(daemon.control, ready.url, sounds)


async def soak(control, url, sounds):
    host, port = url.removeprefix("http://").split(":")
    reader, writer = await asyncio.open_connection(host, port)
    writer.write(b"GET /events HTTP/1.1\r\nHost: localhost\r\n\r\n")
    await reader.readuntil(b"data:")
    seen, memory_mb, random = Counter(), [], np.random.default_rng(0)
    following = asyncio.create_task(follow(reader, seen))
    while control.engine.seconds < HOURS * 3600:
        sound, size = sounds[random.integers(len(sounds))], 640 * random.integers(2, 13)
        for start in range(0, len(sound), size):
            control.engine.hear(sound[start : start + size])
        while seen != control.broadcast.counts:
            assert not following.done()
            await asyncio.sleep(0)
        if control.engine.seconds > 3600 * (len(memory_mb) + 0.5):
            memory_mb.append(resident_mb())
    writer.close()
    return seen, memory_mb


@pytest.mark.slow
def test_memory_stays_flat_and_no_event_is_lost(shared):
    data = shared / "data"
    manifests = [
        "en-coffee/test.tsv",
        "en-other-speech/test.tsv",
        "noise-places/train.tsv",
        "noise-events/train.tsv",
        "noise-music/train.tsv",
    ]
    sounds = [
        read_audio((data / each).parent / row["path"])[:240_000]
        for each in manifests
        for row in manifest_rows(data / each)[:100]
    ]
    daemon = Daemon(Config(grammars={"coffee": data / "en-coffee/coffee.yaml"}, port=0))
    seen, memory_mb = asyncio.run(serve_and_soak(daemon, sounds))
    print(f"{dict(seen)}; memory moved {max(memory_mb) - min(memory_mb):.2f} MB")
    assert max(memory_mb) - min(memory_mb) < 2
    assert seen["listening"] - daemon.control.engine.listening == sum(
        seen[each] for each in ("ok", "amended", "rejected", "no_speech")
    )
    assert seen["ok"] > 1000
