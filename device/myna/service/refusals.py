"""Keeps the audio of refused speech, if the configuration asks for that, for `myna-train review` to learn from."""

import asyncio
import json
import logging
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from myna.base.arrays import Int16s
from myna.base.saving import make_private_folder, remove_partial_files, replacing, save_text
from myna.live.config import Config
from myna.live.tasks import Query
from myna.recognition.results import Rejected

log = logging.getLogger(__name__)

# A clip is NAME.wav, NAME.json and any transcripts. Names sort by time, and no other file is ever removed.
CLIP_FILES = "refused-????????T????????????Z.*"
MOST_WAITING_CLIPS = 8
PRUNING_SECONDS = 3600

type Clip = tuple[Int16s, dict[str, object]]


def _clip_name(time: datetime) -> str:
    return f"{time:refused-%Y%m%dT%H%M%S%fZ}"


def _prune(folder: Path, most_bytes: float, days: float) -> None:
    """The oldest clips go first."""
    oldest_kept = _clip_name(datetime.now(UTC) - timedelta(days))
    files: dict[str, list[Path]] = {}
    for file in sorted(folder.glob(CLIP_FILES), reverse=True):
        files.setdefault(file.name.partition(".")[0], []).append(file)
    for name, parts in files.items():
        most_bytes -= sum(part.stat().st_size for part in parts)
        for part in parts if most_bytes < 0 or name < oldest_kept else ():
            part.unlink()
    remove_partial_files(folder)


def _store(folder: Path, config: Config, clip: Clip | None) -> None:
    from myna.classroom.resynthesis import as_wav

    make_private_folder(folder)
    try:
        if clip:
            name = folder / _clip_name(datetime.now(UTC))
            with replacing(name.with_suffix(".wav"), 0o600) as partial:
                partial.write_bytes(as_wav(clip[0]))
            save_text(name.with_suffix(".json"), json.dumps(clip[1]))
    finally:
        _prune(folder, 1e6 * config.refused_megabytes, config.refused_days)


class Refusals:
    """Counts them all. A slow or full disk costs clips, and never holds up the listening."""

    def __init__(self, config: Callable[[], Config]) -> None:
        self.counts: Counter[str] = Counter()
        self._config = config
        self._waiting: asyncio.Queue[Clip] = asyncio.Queue(MOST_WAITING_CLIPS)

    def add(self, query: Query, result: Rejected, samples: Int16s) -> None:
        self.counts[result.reason] += 1
        if self._config().refused_audio and not self._waiting.full():
            notes = {"grammar": query.name, "reason": result.reason, "guess": result.text}
            self._waiting.put_nowait((samples.copy(), {**notes, "confidence": result.confidence}))

    async def run(self) -> None:
        clip, fault = None, None
        while True:
            config = self._config()
            try:
                if config.refused_audio:
                    await asyncio.to_thread(_store, config.refused_audio, config, clip)
                fault = None
            except OSError as error:
                if error.strerror != fault:
                    log.error("cannot keep refused audio in %s: %s", config.refused_audio, error.strerror)
                fault = error.strerror
            try:
                clip = await asyncio.wait_for(self._waiting.get(), PRUNING_SECONDS)
            except TimeoutError:
                clip = None
