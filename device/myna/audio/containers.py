"""What libsndfile needs help with: pipes, WAV headers that were never finished, and files joined end to end."""

import math
import os
import re
import struct
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO, FileIO
from itertools import groupby
from operator import itemgetter

from myna.base.errors import AudioError

type File = FileIO | BytesIO

HEAD_BYTES = 8192  # holds the header of any recorder
APPENDED_TAG_BYTES = 4096  # so much after a WAV's stated end is taken for a tag, not for audio
RELAY_BYTES = 1 << 16
MOST_HELD_BYTES = 100_000_000
CUT_OFF = "the file is cut off: it ends before its audio does"

_NEED_SEEKING = (b"fLaC", b"caff", b"RF64")
_MP3_FRAME = rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]"
_MP3_LENGTH = rb".{11,36}(Xing|Info)\0\0\0[\3\7\x0b\x0f].{4}(?P<bytes>.{4})"
# Given an MP3 file, libsndfile guesses the length from the first frame's bit rate, and stops there. Given a bare one in
# a pipe, it reads outside its buffer. So it gets a pipe with this header, whose rate and channels it ignores.
_MP3_AS_WAV = struct.pack(
    "<4sI8sIHHIIHHH12x4sI", b"RIFF", 0x7FFF_FFFF, b"WAVEfmt ", 30, 0x55, 1, 44100, 1, 1, 0, 12, b"data", 0x7FFF_FF00
)
_UNCOMPRESSED_WAV_TAGS = (1, 3, 6, 7, 0xFFFE)  # integer, float, A-law, mu-law, extensible
_OGG_PAGE = b"OggS\0"
_OGG_HEADER_BYTES, _OGG_LONGEST_PAGE_BYTES = 27, 65_307
_OGG_FIRST_PAGE = _OGG_PAGE + b"\2" + bytes(8)
_OGG_PLAIN_PAGE = _OGG_PAGE + b"\0"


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


def rest_of(head: bytes, file: File) -> Iterator[bytes]:
    """`head`, then the rest of the file as it comes. A thread may go on reading this after the file is closed."""

    def pieces(rest: File) -> Iterator[bytes]:
        with rest:
            yield head
            yield from iter(partial(rest.read, RELAY_BYTES), b"")

    return pieces(BytesIO(file.read()) if isinstance(file, BytesIO) else FileIO(os.dup(file.fileno())))


def in_memory(head: bytes, file: File) -> BytesIO:
    """For a pipe in a format that cannot be read in order. Speech is not put on the disk."""
    whole = BytesIO()
    for piece in rest_of(head, file):
        if whole.write(piece) and whole.tell() > MOST_HELD_BYTES:
            raise AudioError(f"in a pipe this format has a limit of {MOST_HELD_BYTES // 1_000_000} MB; give a file")
    whole.seek(0)
    return whole


@contextmanager
def relayed(pieces: Iterable[bytes], to_the_end: bool = False) -> Iterator[FileIO]:
    """A pipe that gives the pieces. With `to_the_end`, leaving it waits until the thread has let go of them."""
    (outlet, inlet), failures = os.pipe(), []

    def relay() -> None:
        with FileIO(inlet, "w") as pipe:
            try:
                for piece in pieces:
                    while piece:
                        piece = piece[pipe.write(piece) :]
            except BrokenPipeError:
                pass  # the reader has had all that it wants
            except OSError as error:
                failures.append(error)

    (thread := threading.Thread(target=relay, daemon=True)).start()
    with FileIO(outlet) as reading_end:
        yield reading_end
    if to_the_end:
        thread.join()
    if failures:
        raise failures[0]


def _numbered_by_stream(pieces: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Cuts Ogg where a stream follows another. Streams that play together have their first pages side by side."""
    number, under_way, held = 0, False, b""
    for piece in pieces:
        piece = held + piece
        whole = len(piece) - max(at for at in range(len(_OGG_FIRST_PAGE)) if piece.endswith(_OGG_FIRST_PAGE[:at]))
        held = piece[whole:]
        for at, part in enumerate(piece[:whole].split(_OGG_FIRST_PAGE)):
            if at and under_way:
                number, under_way = number + 1, False
            under_way |= _OGG_PLAIN_PAGE in part
            yield number, _OGG_FIRST_PAGE + part if at else part
    yield number, held


def _checked_ogg(file: File) -> File:
    """libsndfile takes a last page that is cut off for junk after the end."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - _OGG_LONGEST_PAGE_BYTES))
    tail = file.read()
    if (start := tail.rfind(_OGG_PAGE)) >= 0:
        lengths_at = start + _OGG_HEADER_BYTES
        body_at = lengths_at + sum(tail[lengths_at - 1 : lengths_at])
        if body_at + sum(tail[lengths_at:body_at]) > len(tail):
            raise AudioError(CUT_OFF)
    file.seek(0)
    return file


def _ogg_streams(head: bytes, file: File) -> Iterator[File]:
    """libsndfile stops at the end of the first, so it is given each alone."""
    if file.seekable():
        start = file.tell()
        if not any(number for number, _ in _numbered_by_stream(rest_of(head, file))):
            yield _checked_ogg(file)
            return
        file.seek(start)
    for _, numbered in groupby(_numbered_by_stream(rest_of(head, file)), itemgetter(0)):
        pieces = map(itemgetter(1), numbered)
        if file.seekable():
            yield _checked_ogg(BytesIO(b"".join(pieces)))
        else:
            with relayed(pieces, to_the_end=True) as pipe:
                yield pipe


def _take_joined_mp3(head: bytes, file: File) -> bytes | None:
    """The first MP3, if another follows the length that it states, where libsndfile would stop. Moves to that other."""
    if not (file.seekable() and (stated := re.match(_MP3_FRAME + _MP3_LENGTH, head, re.DOTALL))):
        return None
    start, length = file.tell() - len(head), int.from_bytes(stated["bytes"])
    file.seek(start + length)
    other = re.match(rb"(TAG.{125})?(?=ID3|%b)" % _MP3_FRAME, file.read(HEAD_BYTES), re.DOTALL)
    if not (other and length):
        file.seek(start + len(head))
        return None
    file.seek(start)
    return file.read(length + other.end())


def readable_parts(head: bytes, file: File) -> Generator[File]:
    """What libsndfile can read, one after another, of a file whose head has been taken."""
    while first := _take_joined_mp3(head, file):
        with relayed([_MP3_AS_WAV, first]) as pipe:
            yield pipe
        if not re.match(_MP3_FRAME, head := read_head(file)):
            return  # only a tag followed
    mended = _MP3_AS_WAV + head if re.match(_MP3_FRAME, head) else _mended_wav(head, size_bytes(file))
    if head.startswith(_OGG_PAGE):
        yield from _ogg_streams(head, file)
    elif file.seekable() and not mended:
        file.seek(0)
        yield file
    elif head.startswith(_NEED_SEEKING):
        yield in_memory(head, file)
    else:
        with relayed(rest_of(mended or head, file)) as pipe:
            yield pipe
