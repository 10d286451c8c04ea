"""What libsndfile needs help with: pipes, WAV headers that were never finished, and naming what it cannot read."""

import math
import os
import re
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO, FileIO

type File = FileIO | BytesIO

HEAD_BYTES = 8192  # holds the header of any recorder
APPENDED_TAG_BYTES = 4096  # so much after a WAV's stated end is taken for a tag, not for audio
RELAY_BYTES = 1 << 16

_NEED_SEEKING = (b"fLaC", b"caff", b"RF64")
_MP3_FRAME = rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]"
# Given an MP3 file, libsndfile guesses the length from the first frame's bit rate, and stops there. Given a bare one in
# a pipe, it reads outside its buffer. So it gets a pipe with this header, whose rate and channels it ignores.
_MP3_AS_WAV = struct.pack(
    "<4sI8sIHHIIHHH12x4sI", b"RIFF", 0x7FFF_FFFF, b"WAVEfmt ", 30, 0x55, 1, 44100, 1, 1, 0, 12, b"data", 0x7FFF_FF00
)
_UNCOMPRESSED_WAV_TAGS = (1, 3, 6, 7, 0xFFFE)  # integer, float, A-law, mu-law, extensible
_FOREIGN_FORMATS = {
    rb"....ftyp": "MP4 (M4A, AAC, 3GP)",
    rb"\xff[\xf0\xf1\xf8\xf9]": "AAC",
    rb"\x1a\x45\xdf\xa3": "WebM or Matroska",
    rb"\x30\x26\xb2\x75": "WMA",
    rb"#!AMR": "AMR",
    rb"RIFF....AVI ": "AVI",
    rb"OggS.{24}Speex": "Speex",
    rb"OggS.{24}\x7fFLAC": "Ogg FLAC",
    rb"caff": "this kind of CAF",
    rb"wvpk": "WavPack",
}


def foreign_format(head: bytes) -> str | None:
    return next((name for start, name in _FOREIGN_FORMATS.items() if re.match(start, head, re.DOTALL)), None)


def size_bytes(file: File) -> float:
    if isinstance(file, BytesIO):
        return len(file.getvalue())
    return os.fstat(file.fileno()).st_size if file.seekable() else math.inf


def read_head(file: File) -> bytes:
    """The first bytes after any ID3 tag, which libsndfile cannot skip in a pipe once it holds a picture."""
    head = b""
    while len(head) < HEAD_BYTES and (more := file.read(HEAD_BYTES - len(head))):
        head += more
    if not head.startswith(b"ID3"):
        return head
    tag_bytes = 10 + sum(digit % 128 << 7 * place for place, digit in enumerate(head[9:5:-1]))
    while tag_bytes + HEAD_BYTES > len(head) and (more := file.read(HEAD_BYTES)):
        skipped = min(tag_bytes, len(head))
        head, tag_bytes = head[skipped:] + more, tag_bytes - skipped
    return head[tag_bytes:]


def _mended_wav(head: bytes, size_bytes: float) -> bytes | None:
    """If the input goes on after a WAV's samples should have ended it, a head that says to read to the very end.

    A recorder that is killed, or writes to a pipe, leaves a length of zero, an old one or a guess.
    """
    if head[:4] != b"RIFF" or head[8:12] != b"WAVE":
        return None
    end, uncompressed = 12, False
    while (start := end + 8) + 2 <= len(head):
        name, length, tag = struct.unpack_from("<4sIH", head, end)
        end = start + length + length % 2
        uncompressed |= name == b"fmt " and tag in _UNCOMPRESSED_WAV_TAGS
        if name == b"data":
            is_last = 8 + int.from_bytes(head[4:8], "little") <= end or not length
            if uncompressed and is_last and size_bytes > end + (APPENDED_TAG_BYTES if length else 0):
                # libsndfile takes these two lengths to mean a file that was never closed.
                return b"RIFF\x08\0\0\0" + head[8 : start - 4] + bytes(4) + head[start:]
            break
    return None


@contextmanager
def _relayed(head: bytes, file: File) -> Iterator[FileIO]:
    """A pipe that gives `head`, then the rest of the file as it comes."""
    rest = BytesIO(file.read()) if isinstance(file, BytesIO) else FileIO(os.dup(file.fileno()))
    (outlet, inlet), failures = os.pipe(), []

    def relay() -> None:
        with rest, FileIO(inlet, "w") as pipe:
            try:
                pending = head
                while pending:
                    pending = pending[pipe.write(pending) :] or rest.read(RELAY_BYTES)
            except BrokenPipeError:
                pass  # the reader has had all that it wants
            except OSError as error:
                failures.append(error)

    threading.Thread(target=relay, daemon=True).start()
    with FileIO(outlet) as relayed:
        yield relayed
    if failures:
        raise failures[0]


@contextmanager
def from_the_start(head: bytes, file: File) -> Iterator[File]:
    """What libsndfile can read of a file whose head has been taken."""
    mended = _MP3_AS_WAV + head if re.match(_MP3_FRAME, head) else _mended_wav(head, size_bytes(file))
    if file.seekable() and not mended:
        file.seek(0)
        yield file
    elif head.startswith(_NEED_SEEKING):
        yield BytesIO(head + file.read())
    else:
        with _relayed(mended or head, file) as pipe:
            yield pipe
