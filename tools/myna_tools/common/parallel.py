"""Maps a job over every core."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tqdm import tqdm

_job: Callable[[Any], Any]


def _run_job(item: Any) -> Any:
    return _job(item)


def parallel_map[Item, Outcome](job: Callable[[Item], Outcome], items: Sequence[Item], title: str) -> Iterator[Outcome]:
    """Runs on every core, with a progress bar. The workers are forked, so the job may be a closure."""
    global _job
    _job = job
    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        outcomes = pool.imap(_run_job, items, chunksize=max(1, min(32, len(items) // 16)))
        yield from tqdm(outcomes, title, len(items), leave=False, disable=None)
