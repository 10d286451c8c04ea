"""Finds which account on this machine made a TCP connection, and admits or refuses it."""

import asyncio
import grp
import ipaddress
import os
import pwd
import re
import socket
import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from myna.service.errors import RefusedError

CLIENT_GROUP = "myna-clients"  # systemd/install makes it
SOCKET_TABLES = Path("/proc/self/net")

type Endpoint = tuple[str, int]

# The tables grow with the machine's sockets, and accounts may come from a network, so listening waits for neither.
_lookups = ThreadPoolExecutor(1)


def _as_listed(endpoint: Endpoint, address_bytes: int) -> str:
    """As the kernel's tables write it. An IPv6 socket may hold an IPv4 address, in the mapped form."""
    address = ipaddress.ip_address(endpoint[0]).packed
    if len(address) < address_bytes:
        address = bytes(10) + b"\xff\xff" + address
    return "".join(f"{word:08X}" for [word] in struct.iter_unpack("=I", address)) + f":{endpoint[1]:04X}"


def owner_uid(client: Endpoint, server: Endpoint) -> int | None:
    """Of the client's end of a connection within this machine. None if that cannot be learned."""
    for table, address_bytes in (("tcp", 4), ("tcp6", 16)):
        ends = f"{_as_listed(client, address_bytes)} {_as_listed(server, address_bytes)}"
        with suppress(OSError):
            # Only a connected socket with an inode counts: one that its owner has closed is listed as root's.
            pattern = rf": {ends} 0[145] \S+ \S+ \S+ +(\d+) +\S+ [1-9]"
            if found := re.search(pattern, (SOCKET_TABLES / table).read_text()):
                return int(found[1])
    return None


def is_admitted(uid: int) -> bool:
    """The group is read from the account database each time, so a new member need not log in again."""
    if uid in (0, os.geteuid()):
        return True
    with suppress(KeyError, OSError):
        account = pwd.getpwuid(uid)
        return grp.getgrnam(CLIENT_GROUP).gr_gid in os.getgrouplist(account.pw_name, account.pw_gid)
    return False


async def check_account(connection: socket.socket) -> None:
    """Raises RefusedError, also when the account cannot be learned."""
    run, uid = asyncio.get_running_loop().run_in_executor, None
    with suppress(OSError):
        listed = await run(_lookups, owner_uid, connection.getpeername()[:2], connection.getsockname()[:2])
        connection.getpeername()  # fails after a reset, when the port may have passed to someone else
        uid = listed
    if uid is None:
        raise RefusedError("cannot tell which account is calling; set a token in the configuration", 403)
    if not await run(_lookups, is_admitted, uid):
        cure = f"sudo groupadd -f {CLIENT_GROUP} && sudo usermod -aG {CLIENT_GROUP} NAME"
        raise RefusedError(f"the account with uid {uid} may not use Myna; to admit it, run: {cure}", 403)
