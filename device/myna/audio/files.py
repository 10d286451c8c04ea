"""Audio files and pipes, as chunks of 16 kHz mono int16."""

import ctypes
import os
import re
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from io import BytesIO, FileIO
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from myna.audio import ffmpeg
from myna.audio.containers import CUT_OFF, HEAD_BYTES, File, read_head, readable_parts, size_bytes
from myna.audio.mixing import Converter, block_frames
from myna.base.arrays import Int16s
from myna.base.errors import AudioError
from myna.features.frontend import SAMPLE_RATE_HZ

if TYPE_CHECKING:
    import soundfile

type Source = str | os.PathLike[str] | bytes  # bytes are the content of a file

LIVE_CHUNK_SECONDS = 0.08  # on ARM the network takes as long for one step as for two
FILE_CHUNK_SECONDS = 1.92  # whole steps of the network, which takes time to change size
STANDARD_INPUT = 0
UNKNOWN_LENGTH = 0x7F00_0000  # recorders that cannot seek put at least this in the header

# libsndfile reads what there is of a file that was cut off, and says so only in its log.
_SHORT_DATA = re.compile(r"^ *(?:data|SSND|Data Size) *: (\d+) \(should be (\d+)\)", re.MULTILINE)
_UNFINISHED_OGG = "lacks an end-of-stream bit"


@cache
def _sound_file() -> type[soundfile.SoundFile]:
    import soundfile  # a daemon that only listens saves its memory

    class ReadInOrder(soundfile.SoundFile):  # type: ignore[misc]
        def seekable(self) -> bool:
            """Or it seeks after each read, which garbles MP3 and fails in a FLAC of unknown length."""
            return False

    return ReadInOrder


def _check_whole(sound: soundfile.SoundFile) -> None:
    log = sound.extra_info
    short = _SHORT_DATA.search(log)
    if (short and int(short[2]) < int(short[1]) < UNKNOWN_LENGTH) or _UNFINISHED_OGG in log:
        raise AudioError(CUT_OFF)


def _blocks[Sample: (np.int16, np.float32)](
    sound: soundfile.SoundFile, seconds: float, sample: type[Sample]
) -> Iterator[NDArray[Sample]]:
    frames = block_frames(seconds, sound.samplerate, sound.channels)
    missing = sound.frames
    while len(block := sound.read(frames, sample.__name__, always_2d=True)):
        missing -= len(block)
        yield block
    states_length = sound.format == "FLAC" or sound.subtype == "MPEG_LAYER_III"
    if states_length and sound.samplerate // 10 < missing < UNKNOWN_LENGTH:
        raise AudioError(CUT_OFF)


def _own_descriptor(file: File) -> int:
    """For libsndfile, which closes one that it fails to open, whatever it is told.

    It would read a BytesIO through callbacks, and the service's MemoryDenyWriteExecute forbids those.
    """
    if not isinstance(file, BytesIO):
        return os.dup(file.fileno())
    close_on_exec = 1
    # Some builds of Python lack os.memfd_create.
    if (descriptor := ctypes.CDLL(None, use_errno=True).memfd_create(b"audio", close_on_exec)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    with os.fdopen(descriptor, "wb") as copy:
        copy.write(file.getbuffer())
        copy.seek(0)
        return os.dup(descriptor)


def _decode(file: File, chunk_seconds: float, channel: int | None) -> Iterator[Int16s]:
    with _sound_file()(_own_descriptor(file)) as sound:
        _check_whole(sound)
        if not sound.frames and file.seekable() and size_bytes(file) > HEAD_BYTES:
            raise AudioError("its header was never finished; mend it with: sox --ignore-length FILE mended.wav")
        if (sound.samplerate, sound.channels, sound.subtype) == (SAMPLE_RATE_HZ, 1, "PCM_16") and not channel:
            yield from (block[:, 0] for block in _blocks(sound, chunk_seconds, np.int16))
        else:
            converter = Converter(sound.samplerate, channel)
            yield from map(converter.push, _blocks(sound, chunk_seconds, np.float32))
            yield converter.finish()


def _open(source: Source) -> File:
    if not isinstance(source, bytes):
        if "\0" in os.fspath(source):
            raise AudioError("no file's name can hold a null character")
        return FileIO(STANDARD_INPUT, closefd=False) if source == "-" else FileIO(source)
    return BytesIO(source)


def _decode_parts(head: bytes, file: File, chunk_seconds: float, channel: int | None) -> Iterator[Int16s]:
    from soundfile import LibsndfileError

    try:
        with closing(readable_parts(head, file)) as parts:
            for part in parts:
                yield from _decode(part, chunk_seconds, channel)
    except LibsndfileError as error:
        cause = error.error_string.removeprefix("Error : ").rstrip(".")
        raise AudioError(
            f"damaged, cut off, or not audio in a known format ({cause}); try: ffmpeg -i FILE converted.wav, "
            "or for samples with no header: sox -t raw -r RATE -e signed -b 16 -c 1 FILE converted.wav"
        ) from error


def stream_audio(source: Source, channel: int | None = None) -> Iterator[Int16s]:
    """Reads a file, or standard input for `-`. Without `channel` all are mixed. Raises AudioError."""
    try:
        with _open(source) as file:
            if not (head := read_head(file)):
                raise AudioError("the file is empty")
            chunk_seconds = FILE_CHUNK_SECONDS if file.seekable() else LIVE_CHUNK_SECONDS
            if demuxer := ffmpeg.demuxer_for(head):
                yield from ffmpeg.decode(demuxer, head, file, chunk_seconds, channel)
            else:
                yield from _decode_parts(head, file, chunk_seconds, channel)
    except OSError as error:
        from_windows = isinstance(error, FileNotFoundError) and "\\" in str(source)
        raise AudioError(f"{error.strerror or error}" + "; write paths with /, not \\" * from_windows) from error


def read_at_most(audio: Source | Int16s, seconds: float, channel: int | None = None) -> Int16s:
    """All the samples. Longer audio is refused as soon as it is seen to be."""
    chunks, samples = [np.zeros(0, np.int16)], 0
    for chunk in [audio] if isinstance(audio, np.ndarray) else stream_audio(audio, channel):
        chunks.append(chunk)
        samples += len(chunk)
        if samples > seconds * SAMPLE_RATE_HZ:
            raise AudioError(f"the audio is longer than the limit of {seconds} s; cut it into sentences")
    return chunks[-1] if len(chunks) == 2 else np.concatenate(chunks)


def read_audio(path: str | os.PathLike[str], channel: int | None = None) -> Int16s:
    """A whole file. Here an AudioError names it."""
    try:
        return read_at_most(path, np.inf, channel)
    except AudioError as error:
        raise AudioError(f"{os.fspath(path)}: {error}") from error
