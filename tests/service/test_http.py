"""The limits on connections, headers and bodies, and the ways in which real clients speak HTTP."""

import asyncio
import json
import socket
from contextlib import ExitStack
from http.client import HTTPResponse
from urllib.request import urlopen

import pytest

from helpers import TICKETS
from myna.live.config import Config
from myna.live.events import Reply
from myna.service.daemon import Daemon
from myna.service.http.connections import MOST_CONNECTIONS
from myna.service.servers import serving
from running_daemon import RunningDaemon

HOST = "HTTP/1.1\r\nHost: localhost\r\n"


@pytest.fixture(scope="module")
def daemon():
    with RunningDaemon("-g", TICKETS, "--mic", "none") as running:
        yield running
    assert [line for line in running.log if "Traceback" in line or "secret" in line] == []


def connect(daemon):
    return socket.create_connection(("127.0.0.1", daemon.port), 20)


def reply_on(client):
    with HTTPResponse(client) as response:
        response.begin()
        return response.status, json.loads(response.read())


@pytest.mark.parametrize("sent", ["", "GET /health HTTP/1.1\r\nHo", f"GET /health {HOST}\r\n"], ids=ascii)
def test_idle_connections_give_way_and_an_event_stream_keeps_its_place(daemon, sent):
    with ExitStack() as stack:
        stream, idle = stack.enter_context(urlopen(daemon.ready["url"] + "/events")), []
        for _ in range(MOST_CONNECTIONS + 10):
            idle.append(stack.enter_context(connect(daemon)))
            idle[-1].sendall(sent.encode())
            if sent.endswith("\r\n\r\n"):
                assert reply_on(idle[-1])[0] == 200
        assert daemon.call("GET", "/health")[0] == 200
        assert daemon.call("POST", "/reply", {"text": "still here"})[0] == 200
        assert any(b"still here" in line for line in stream)
        descriptors = (daemon.process_folders()[0] / "fd").iterdir()
        own_sockets = 3  # the listener, and the pair that wakes the loop
        assert sum("socket" in str(each.resolve()) for each in descriptors) <= MOST_CONNECTIONS + own_sockets


@pytest.mark.parametrize(
    ("request_text", "status"),
    [
        ("a secret\r\n\r\n", 400),
        (f"GET /health?token=secret {HOST}Cookie: {'secret' * 2000}\r\n\r\n", 400),
        (f"GET /health {HOST}" + f"A: {'a' * 6000}\r\n" * 3 + "\r\n", 400),
        (f"GET /health {HOST}" + f"A: {'a' * 6000}\r\n" * 2 + "\r\n", 200),
        (f"POST /recognize {HOST}Transfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 411),
        (f"PUT /mute {HOST}Content-Length: 1000001\r\n\r\n", 413),
        (f"POST /stop {HOST}Connection: Upgrade\r\nUpgrade: h2c\r\nContent-Length: 2\r\n\r\n{{}}", 200),
    ],
    ids=lambda value: ascii(str(value)[:20]),
)
def test_every_reply_is_json_and_no_request_reaches_the_log(daemon, request_text, status):
    with connect(daemon) as client:
        client.sendall(request_text.encode())
        answered, reply = reply_on(client)
    assert (answered, reply.get("status") == "error") == (status, status != 200)


def test_a_query_may_hold_unescaped_characters_as_curl_sends_them(daemon):
    with connect(daemon) as client:
        client.sendall(f"POST /recognize?grammar=车票 {HOST}\r\n".encode())
        assert reply_on(client) == (404, {"status": "error", "message": "there is no grammar '车票'"})


def test_a_body_may_wait_for_100_continue(daemon):
    with connect(daemon) as client:
        client.sendall(f"PUT /mute {HOST}Expect: 100-continue\r\nContent-Length: 16\r\n\r\n".encode())
        assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(b'{"muted": false}')
        assert reply_on(client)[0] == 200


def test_slow_calls_are_limited_and_an_abandoned_upload_frees_its_place(daemon):
    with ExitStack() as stack:
        for _ in range(4):
            stack.enter_context(connect(daemon)).sendall(f"POST /tone {HOST}Content-Length: 9\r\n\r\n".encode())
        assert any(daemon.call("POST", "/recognize", b"")[0] == 503 for _ in range(20))
    assert any(daemon.call("POST", "/recognize", b"")[0] == 400 for _ in range(20))


async def send_to_own_daemon(folder, text, then):
    daemon = Daemon(Config(port=0, classroom=folder))
    async with asyncio.timeout(20), serving(daemon) as ready:
        reader, writer = await asyncio.open_connection(*ready.url.removeprefix("http://").split(":"))
        writer.write(text.encode())
        try:
            return await then(daemon, reader)
        finally:
            writer.close()


@pytest.mark.parametrize(
    ("limit", "text", "first_line"),
    [
        ("connections.HEADER_SECONDS", "GET /health HTTP/1.1\r\n", b""),
        ("bodies.BODY_SECONDS", f"PUT /mute {HOST}Content-Length: 9\r\n\r\n{{", b"HTTP/1.1 408 Request Timeout\r\n"),
    ],
    ids=["headers", "body"],
)
def test_a_request_that_stalls_is_ended(tmp_path, monkeypatch, limit, text, first_line):
    monkeypatch.setattr(f"myna.service.http.{limit}", 0.1)
    assert asyncio.run(send_to_own_daemon(tmp_path, text, lambda _, reader: reader.readline())) == first_line


def test_an_event_client_that_stops_reading_is_dropped_before_its_backlog_is_full(tmp_path, monkeypatch):
    monkeypatch.setattr("myna.service.servers.WRITE_SECONDS", 1)

    async def stop_reading(daemon, reader):
        broadcast = daemon.control.broadcast
        await reader.readuntil(b"data:")
        broadcast.publish(Reply("a" * 10_000_000))
        while broadcast.subscriptions:
            await asyncio.sleep(0.05)
        return broadcast.slow_clients

    assert asyncio.run(send_to_own_daemon(tmp_path, f"GET /events {HOST}\r\n", stop_reading)) == 0
