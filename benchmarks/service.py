"""`myna serve` through a virtual microphone, in real time: its results, delay, footprint and recovery."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from measuring import MYNA, measure_parts, read_rows, run
from myna.audio.files import read_audio
from myna.base.arrays import Int16s
from myna.features.frontend import SAMPLE_RATE_HZ
from running_daemon import RunningDaemon
from virtual_microphone import StallingMicrophone, VirtualMicrophone

ORDERS = 40
IDLE_SECONDS = 40
UNPLUGS = 100
STALLS = 20

Figures = Iterator[tuple[str, object]]


def _room(seconds: float) -> Int16s:
    return np.random.default_rng(0).normal(0, 15, round(seconds * SAMPLE_RATE_HZ)).astype(np.int16)


def _serve(shared: Path, microphone: VirtualMicrophone | StallingMicrophone) -> RunningDaemon:
    return RunningDaemon(
        "-g", shared / "data/en-coffee/coffee.yaml", "--mic", "usb", environment=microphone.environment
    )


def _peaks_mb(daemon: RunningDaemon) -> list[float]:
    statuses = ((folder / "status").read_text() for folder in daemon.process_folders())
    return [int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6 for status in statuses]


def _joint_mb(daemon: RunningDaemon) -> float:
    """Resident memory of both processes, with the pages of a library that both use counted once."""
    anonymous_kib, file_kib = 0, Counter[tuple[str, ...]]()
    for folder in daemon.process_folders():
        for line in (folder / "smaps").read_text().splitlines():
            name, *values = line.split()
            if not name.endswith(":"):
                mapping = tuple(values[1:4])  # offset, device and inode
            elif name == "Rss:":
                resident_kib = int(values[0])
            elif name == "Anonymous:":
                anonymous_kib += int(values[0])
                file_kib[mapping] = max(file_kib[mapping], resident_kib - int(values[0]))
    return (anonymous_kib + file_kib.total()) * 1024 / 1e6


def _cpu_seconds(daemon: RunningDaemon) -> float:
    threads = (path for folder in daemon.process_folders() for path in folder.glob("task/*/schedstat"))
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def measure_orders(shared: Path, scratch: Path) -> Figures:
    """The end of speech is the last word's end as the recogniser gives it for the file."""
    coffee, microphone = shared / "data/en-coffee/coffee.yaml", VirtualMicrophone(shared, scratch)
    files = [row["path"] for row in read_rows(shared / "data/en-coffee/test.tsv")[:ORDERS]]
    from_files = {
        line["file"]: line
        for line in reversed(run(MYNA, "recognize", "-g", coffee, "--json", *files).lines)
        if line["status"] == "ok"
    }
    recordings = [np.concatenate([read_audio(file), _room(1.5)]) for file in files]
    starts = np.cumsum([0, *map(len, recordings)]) / SAMPLE_RATE_HZ
    microphone.plug_in(np.concatenate(recordings))
    with _serve(shared, microphone) as daemon:
        # The first audio is announced one block after the device starts.
        began = daemon.wait_for(state="open")["seen"] - 0.08
        time.sleep(starts[-1] + 1)
        memory, counters = _peaks_mb(daemon), daemon.call("GET", "/metrics")[1]
    if "myna_dropped_blocks_total 0" not in counters or "myna_microphone_losses_total 0" not in counters:
        raise SystemExit("audio was lost, and the virtual microphone then starts over; run this on a quieter machine")
    same, delays = 0, []
    for file, start, end in zip(files, starts, starts[1:], strict=False):
        live = next((each for each in daemon.events if each["status"] == "ok" and start <= each["start"] < end), None)
        same += json.dumps(live and live["slots"]) == json.dumps(from_files.get(file, {}).get("slots"))
        if live and file in from_files:
            delays.append(live["seen"] - began - start - from_files[file]["end"])
    yield "Orders with the same slots as from the file", f"{same} of {len(files)}"
    yield "Median delay, ms", f"{1000 * np.median(delays):.0f}"
    yield "Peak MB: the daemon, and its capture process", f"{memory[0]:.1f} + {memory[1]:.1f}"


def measure_footprint(shared: Path, scratch: Path) -> Figures:
    microphone = VirtualMicrophone(shared, scratch)
    order = read_audio(read_rows(shared / "data/en-coffee/test.tsv")[0]["path"])
    microphone.plug_in(np.concatenate([order, _room(IDLE_SECONDS + 10)]))
    with _serve(shared, microphone) as daemon:
        yield "Seconds to ready", f"{daemon.ready['seen'] - daemon.started:.2f}"
        yield "Seconds to the first audio", f"{daemon.wait_for(state='open')['seen'] - daemon.started:.2f}"
        time.sleep(len(order) / SAMPLE_RATE_HZ + 4)
        before = _cpu_seconds(daemon)
        time.sleep(IDLE_SECONDS)
        yield (
            "% of a core in a quiet room, both processes",
            f"{100 * (_cpu_seconds(daemon) - before) / IDLE_SECONDS:.2f}",
        )
        yield "MB of both processes, shared pages counted once", _joint_mb(daemon)


def _recoveries(daemon: RunningDaemon, count: int, fail: Callable[[], None], restore: Callable[[], None]) -> str:
    """The device stays away for a random time, so that its return meets every phase of the daemon's retries."""
    daemon.wait_for(state="open")
    descriptors, waits = len(list((daemon.process_folders()[0] / "fd").iterdir())), []
    for away_seconds in np.random.default_rng(0).uniform(0, 1.5, count):
        fail()
        daemon.wait_for(state="lost")
        time.sleep(away_seconds)
        restore()
        returned = time.monotonic()
        waits.append(daemon.wait_for(state="open")["seen"] - returned)
    leaked = len(list((daemon.process_folders()[0] / "fd").iterdir())) - descriptors
    return f"median {np.median(waits):.2f}, worst {max(waits):.2f}; {leaked} descriptors leaked"


def measure_unplugs(shared: Path, scratch: Path) -> Figures:
    microphone, room = VirtualMicrophone(shared, scratch), _room(1)
    microphone.plug_in(room)
    with _serve(shared, microphone) as daemon:
        figures = _recoveries(daemon, UNPLUGS, microphone.unplug, lambda: microphone.plug_in(room))
    yield f"Seconds to hear again after each of {UNPLUGS} unplugs", figures


def measure_stalls(shared: Path, scratch: Path) -> Figures:
    with closing(StallingMicrophone(scratch)) as microphone, _serve(shared, microphone) as daemon:
        figures = _recoveries(daemon, STALLS, microphone.stall, microphone.resume)
    yield f"Seconds to hear again after each of {STALLS} stalls", figures


PARTS = {"footprint": measure_footprint, "orders": measure_orders, "unplugs": measure_unplugs, "stalls": measure_stalls}


if __name__ == "__main__":
    measure_parts(__doc__, PARTS)
