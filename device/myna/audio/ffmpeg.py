"""The formats that libsndfile does not read, such as those of phones and browsers."""

import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from io import FileIO
from pathlib import Path

import numpy as np

from myna.audio.containers import File, in_memory, relayed, rest_of
from myna.audio.mixing import Converter, block_frames
from myna.base.arrays import Int16s
from myna.base.errors import AudioError

_PROCESS = Path(__file__).with_name("ffmpeg_process.py")
_DEMUXERS = {
    rb"....ftyp": "mp4",
    rb"\xff[\xf0\xf1\xf8\xf9]": "aac",
    rb"\x1a\x45\xdf\xa3": "webm",
    rb"\x30\x26\xb2\x75": "asf",
    rb"#!AMR": "amr",
    rb"RIFF....AVI ": "avi",
    rb"OggS.{24}(Speex|\x7fFLAC)": "ogg",
    rb"caff....desc.{16}(aac |opus)": "caf",
    rb"wvpk": "wv",
}
_NEED_SEEKING = ("mp4", "caf")


def demuxer_for(head: bytes) -> str | None:
    return next((name for start, name in _DEMUXERS.items() if re.match(start, head, re.DOTALL)), None)


def decode(demuxer: str, head: bytes, file: File, chunk_seconds: float, channel: int | None) -> Iterator[Int16s]:
    """Of a file whose head has been taken."""
    import subprocess

    # -P keeps the package's own modules from hiding the standard library's.
    command = [sys.executable, "-P", str(_PROCESS), demuxer]
    is_on_disk = isinstance(file, FileIO) and file.seekable()
    if is_on_disk:
        file.seek(0)
    elif demuxer in _NEED_SEEKING:
        head, file = b"", in_memory(head, file)
        command.append("--whole")
    with (
        nullcontext(file) if is_on_disk else relayed(rest_of(head, file)) as source,
        subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process,
    ):
        assert process.stdout and process.stderr
        try:
            if header := process.stdout.readline():
                rate_hz, channels = map(int, header.split())
                converter = Converter(rate_hz, channel)
                frame_bytes = channels * np.float32().itemsize
                frames = block_frames(chunk_seconds, rate_hz, channels)
                while (block := process.stdout.read(frames * frame_bytes)) and not len(block) % frame_bytes:
                    yield converter.push(np.frombuffer(block, np.float32).reshape(-1, channels))
                yield converter.finish()
            complaints = process.stderr.read().decode(errors="replace").splitlines() or ["its decoder crashed"]
            if process.wait():
                raise AudioError(f"this {demuxer.upper()} file cannot be read: {complaints[-1]}")
        finally:
            process.kill()
