"""The daemon's health, and its counters in Prometheus's text format."""

import os
import time
from dataclasses import asdict
from pathlib import Path
from typing import get_args

from aiohttp import web

from myna.recognition.results import Reason
from myna.service.routes import control_of

routes = web.RouteTableDef()


@routes.get("/health")
async def health(request: web.Request) -> web.Response:
    control = control_of(request)
    microphone = control.microphone.state
    well = microphone.state in ("open", "off")
    report = {"microphone": asdict(microphone), "listening": control.engine.listening, **asdict(control.state)}
    return web.json_response({"status": "ok" if well else "deaf", **report}, status=200 if well else 503)


@routes.get("/metrics")
async def metrics(request: web.Request) -> web.Response:
    control = control_of(request)
    microphone, broadcast = control.microphone, control.broadcast
    resident_bytes = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    by_status = {f'{{status="{status}"}}': count for status, count in sorted(broadcast.counts.items())}
    by_reason = {f'{{reason="{reason}"}}': control.refusals.counts[reason] for reason in get_args(Reason)}
    families: list[tuple[str, str, float | dict[str, int]]] = [
        ("myna_events_total", "Events, by status.", by_status),
        ("myna_refusals_total", "Refused queries, live or posted, by reason.", by_reason),
        ("myna_audio_seconds_total", "Audio taken from the microphone.", round(control.engine.seconds, 2)),
        ("myna_microphone_open", "Whether audio is arriving.", int(microphone.state.state == "open")),
        ("myna_microphone_losses_total", "Times that an open microphone failed.", microphone.losses),
        ("myna_dropped_blocks_total", "Blocks of 80 ms that came too fast to keep.", microphone.dropped_blocks),
        ("myna_event_clients", "Clients of the event stream.", len(broadcast.subscriptions)),
        ("myna_slow_clients_total", "Clients cut off for falling behind.", broadcast.slow_clients),
        ("process_cpu_seconds_total", "Processor time, without the capture process.", round(time.process_time(), 3)),
        ("process_resident_memory_bytes", "Memory, without the capture process.", resident_bytes),
    ]
    lines = []
    for name, meaning, values in families:
        lines += [f"# HELP {name} {meaning}", f"# TYPE {name} {'counter' if name.endswith('_total') else 'gauge'}"]
        lines += [
            f"{name}{labels} {value}"
            for labels, value in (values if isinstance(values, dict) else {"": values}).items()
        ]
    return web.Response(text="\n".join([*lines, ""]), content_type="text/plain; version=0.0.4")
