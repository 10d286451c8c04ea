"""Which accounts on this machine may use the daemon. Calling as another account needs root."""

import asyncio
import grp
import os
import pwd
import socket
import subprocess
from contextlib import contextmanager

import pytest

from helpers import TICKETS
from myna.live.config import Config
from myna.service import accounts
from myna.service.api import build_app
from myna.service.daemon import Daemon
from myna.service.errors import RefusedError
from running_daemon import RunningDaemon

TOKEN = "0123456789abcdef"
NOBODY = pwd.getpwnam("nobody")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to call as another account")


@contextmanager
def connection(server_host="127.0.0.1", client_host=None):
    """The client's end and the server's."""
    try:
        family = socket.AF_INET6 if ":" in server_host else socket.AF_INET
        listener = socket.create_server((server_host, 0), family=family)
        client = socket.create_connection((client_host or server_host, listener.getsockname()[1]))
    except OSError:
        pytest.skip("needs IPv6")
    with listener, client, listener.accept()[0] as served:
        yield client, served


def owner_of(served):
    return accounts.owner_uid(served.getpeername()[:2], served.getsockname()[:2])


def curl_as_nobody(*arguments):
    command = ["curl", "--silent", "--noproxy", "*", "--max-time", "20", *arguments]
    return subprocess.run(command, user=NOBODY.pw_uid, group=NOBODY.pw_gid, capture_output=True, text=True).stdout


def serve(folder, settings):
    (folder / "myna.yaml").write_text(f"microphone: none\ngrammar: {TICKETS}\nclassroom: class\n{settings}")
    return RunningDaemon("-c", folder / "myna.yaml")


@pytest.mark.parametrize("hosts", [("127.0.0.1",), ("127.0.0.2",), ("::1",), ("127.0.0.1", "::ffff:127.0.0.1")])
def test_the_owner_is_found_while_it_holds_the_socket_and_is_not_taken_for_root_afterwards(hosts):
    with connection(*hosts) as (client, served):
        assert owner_of(served) == os.geteuid()
        client.close()
        assert owner_of(served) is None


def test_a_caller_is_refused_when_its_account_cannot_be_learned(monkeypatch, tmp_path):
    with connection() as (_, served):
        asyncio.run(accounts.check_account(served))
        monkeypatch.setattr(accounts, "SOCKET_TABLES", tmp_path)
        with pytest.raises(RefusedError, match="cannot tell which account"):
            asyncio.run(accounts.check_account(served))


def test_root_the_daemons_user_and_the_group_are_admitted(monkeypatch):
    monkeypatch.setattr(accounts, "CLIENT_GROUP", "no such group")
    uids = (0, os.geteuid(), NOBODY.pw_uid, 2**31 - 7)
    assert list(map(accounts.is_admitted, uids)) == [True, True, False, False]
    monkeypatch.setattr(accounts, "CLIENT_GROUP", grp.getgrgid(NOBODY.pw_gid).gr_name)
    assert list(map(accounts.is_admitted, uids)) == [True, True, True, False]


@as_root
def test_another_account_is_refused_every_route_and_changes_nothing(tmp_path):
    routes = build_app(Daemon(Config(classroom=tmp_path))).router.routes()
    calls = {(each.method, each.resource.canonical) for each in routes if each.method != "HEAD"}
    assert {("GET", "/"), ("GET", "/events"), ("GET", "/drill/audio"), ("PUT", "/mute")} < calls
    with serve(tmp_path, "teacher_pin: 271828") as daemon:
        for method, path in calls:
            url = daemon.ready["url"] + path.format(name="default", list="station", file="a.csv")
            reply = curl_as_nobody("-X", method, "-d", '{"muted": true}', "-HTeacher-Pin: 0", "-w%{http_code}", url)
            assert (reply[-3:], "usermod -aG myna-clients" in reply) == ("403", True), path
        assert daemon.call("GET", "/health")[1]["muted"] is False
        assert daemon.call("GET", "/teacher/report", Teacher_Pin="271828")[0] == 200


@as_root
def test_the_token_admits_any_account_to_the_api_but_not_to_wyoming(tmp_path):
    pytest.importorskip("wyoming", reason="needs the wyoming extra")
    with serve(tmp_path, f"token: {TOKEN}\nwyoming_port: 0\nwyoming_allowed: [127.0.0.1]") as daemon:
        assert '"status": "ok"' in curl_as_nobody(f"{daemon.ready['url']}/health?token={TOKEN}")
        assert curl_as_nobody(f"http://127.0.0.1:{daemon.ready['wyoming_port']}") == ""
    assert f"refused Wyoming to 127.0.0.1: the account with uid {NOBODY.pw_uid}" in "".join(daemon.log)
