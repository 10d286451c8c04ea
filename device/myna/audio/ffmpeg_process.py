"""Runs FFmpeg's decoders in a process of their own, which gives their memory back and may crash on a damaged file.

`ffmpeg_process.py DEMUXER [--whole]` reads a file on standard input; with `--whole`, all of it first, so that it can
seek. It prints the rate and channels of the first audio track on one line, then its samples as interleaved float32.
A failure is told on standard error and by the exit status. It imports little, to start fast and stay small.
"""

import io
import sys
from collections.abc import Iterator
from itertools import chain, groupby

import av

FLOAT_BYTES = 4
# With the format named and one protocol allowed, nothing in a file can make FFmpeg open another. No picture is decoded.
OPTIONS = {"protocol_whitelist": "fd", "max_pixels": "1"}
# FFmpeg reads what there is of a file that was cut off, and says so only in its log.
CUT_OFF_NOTICES = ("partial file", "ended prematurely")


def _write(frames: Iterator[av.AudioFrame]) -> None:
    if not (first := next(frames, None)):
        sys.exit("it holds no audio")
    output, channels = sys.stdout.buffer, first.layout.nb_channels
    output.write(f"{first.rate} {channels}\n".encode())
    # Where recordings were joined, the rate and the channels may change.
    for _, alike in groupby(chain([first], frames), lambda frame: (frame.rate, frame.layout.name, frame.format.name)):
        resampler = av.AudioResampler("flt", first.layout, first.rate)
        for frame in chain.from_iterable(map(resampler.resample, chain(alike, [None]))):
            output.write(memoryview(frame.planes[0])[: frame.samples * channels * FLOAT_BYTES])
            output.flush()


def main(demuxer: str, whole: bool) -> None:
    av.logging.set_level(av.logging.ERROR)
    source = io.BytesIO(sys.stdin.buffer.read()) if whole else "fd:"
    with av.logging.Capture() as log, av.open(source, "r", demuxer, OPTIONS) as container:
        _write(container.decode(audio=0) if container.streams.audio else iter([]))
    if any(notice in message for *_, message in log for notice in CUT_OFF_NOTICES):
        sys.exit("it is cut off")


if __name__ == "__main__":
    try:
        main(sys.argv[1], "--whole" in sys.argv)
    except av.FFmpegError as error:
        sys.exit(f"it is damaged or cut off ({error.strerror})")
