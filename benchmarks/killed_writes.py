"""Kills a process in the middle of saving attempts, and checks what is left. The tests use it too."""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from itertools import count
from pathlib import Path

from myna.classroom.progress import Attempt, Progress
from myna.tones.voices import Voice

SYLLABLES: list[tuple[str, int, int, bool | None]] = [("ni", 2, 2, True), ("hao", 3, 4, False)]


def _write_until_killed(folder: Path) -> None:
    """Prints a line for each attempt that is saved. The voice counts them too, so a torn write would show."""
    progress = Progress(folder)
    for number in count(progress.learner("Ana", "sandhi").voice.syllables + 1):
        progress.record(Attempt("Ana", Voice(number), "sandhi", "你好", "nǐ hǎo", False, SYLLABLES))
        assert not progress.warning, progress.warning
        os.write(1, b"saved\n")


def kill_during_writes(folder: Path, kills: int) -> Counter[str]:
    """Goes on until that many kills have left a journal behind, which shows that they fell inside a write."""
    progress, chance, outcomes, stored = Progress(folder), random.Random(0), Counter[str](), 0
    while outcomes["kills inside a write"] < kills:
        with subprocess.Popen([sys.executable, __file__, folder], stdout=subprocess.PIPE) as writer:
            assert writer.stdout and writer.stdout.readline()
            time.sleep(chance.uniform(0, 0.02))
            writer.send_signal(signal.SIGKILL)
            confirmed = stored + 1 + len(writer.stdout.readlines())
        outcomes["kills"] += 1
        outcomes["kills inside a write"] += Path(f"{progress.path}-journal").exists()
        with progress.transaction() as database:
            stored, syllables, counted = database.execute(
                "SELECT count(*), (SELECT count(*) FROM syllables), voice_syllables FROM attempts, learners"
            ).fetchone()
            outcomes["damaged databases"] += database.execute("PRAGMA integrity_check").fetchall() != [("ok",)]
        outcomes["saved attempts lost"] += max(0, confirmed - stored)
        outcomes["attempts half written"] += (syllables, counted) != (len(SYLLABLES) * stored, stored)
    return outcomes


if __name__ == "__main__":
    _write_until_killed(Path(sys.argv[1]))
