"""Lets the processes that torchrun starts, on one machine or several, share a run and its work folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

LONGEST_STAGE = timedelta(days=2)


def under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def is_first() -> bool:
    return not under_torchrun() or os.environ["RANK"] == "0"


@contextmanager
def first_process() -> Iterator[bool]:
    """Says whether this process is the one to do a stage. The others wait at its end."""
    if not under_torchrun():
        yield True
        return
    from torch import distributed

    if not distributed.is_initialized():
        if os.environ["WORLD_SIZE"] == os.environ["LOCAL_WORLD_SIZE"]:
            os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
        distributed.init_process_group("gloo", timeout=LONGEST_STAGE)
    yield is_first()
    distributed.barrier()
