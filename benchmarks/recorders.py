"""Orders understood as different recorders save them, and a very long file: python benchmarks/recorders.py DATA"""

import io
import sys
import tempfile
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import av
import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from measuring import MYNA, print_header, print_row, read_rows, run
from myna import Recognizer, Understood, standing
from myna.audio.files import read_audio
from myna.base.arrays import Int16s
from myna.features.frontend import SAMPLE_RATE_HZ

Floats = NDArray[np.floating[Any]]

RECORDINGS = 100
LONG_HOURS = (0.1, 10)
COMMANDS = ("recognize", "pitch")


def saved(samples: Floats, rate_hz: int = SAMPLE_RATE_HZ, container: str = "WAV", subtype: str | None = None) -> bytes:
    resampled = np.clip(soxr.resample(samples, SAMPLE_RATE_HZ, rate_hz), -1, 1)
    soundfile.write(content := io.BytesIO(), resampled, rate_hz, subtype, format=container)
    return content.getvalue()


def compressed(samples: Floats, container: str, codec: str, rate_hz: int, **options: str) -> bytes:
    """By FFmpeg, as phones and browsers save it. Stereo has a column for each channel."""
    layout = "mono" if samples.ndim == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32).reshape(1, -1), "flt", layout)
    frame.sample_rate, frame.time_base, frame.pts = SAMPLE_RATE_HZ, Fraction(1, SAMPLE_RATE_HZ), 0
    with tempfile.NamedTemporaryFile() as file:
        with av.open(file.name, "w", container, options) as output:
            stream = output.add_stream(codec, rate_hz, layout=layout)
            assert isinstance(stream, av.AudioStream)
            output.mux([*stream.encode(frame), *stream.encode(None)])
        return Path(file.name).read_bytes()


def trimmed(samples: Floats) -> Floats:
    first, *_, last = np.flatnonzero(np.abs(samples) > 0.1 * np.abs(samples).max())
    return samples[first : last + 1]


RECORDERS: dict[str, Callable[[Floats], bytes]] = {
    "16 kHz, 16 bits": saved,
    "96 kHz, 24 bits, extensible": partial(saved, rate_hz=96000, container="WAVEX", subtype="PCM_24"),
    "44.1 kHz MP3": partial(saved, rate_hz=44100, container="MP3"),
    "44.1 kHz M4A": partial(compressed, container="ipod", codec="aac", rate_hz=44100),
    "48 kHz WebM": partial(compressed, container="webm", codec="libopus", rate_hz=48000),
    "8 bits": partial(saved, subtype="PCM_U8"),
    "8 kHz mu-law": partial(saved, rate_hz=8000, subtype="ULAW"),
    "on one channel of two": lambda samples: saved(np.column_stack([0 * samples, samples])),
    "on two channels in opposite phase": lambda samples: saved(np.column_stack([samples, -samples])),
    "offset by 0.3 of full scale": lambda samples: saved(samples / 2 + 0.3),
    "20 dB low": lambda samples: saved(samples / 10),
    "peak 12 dB past clipping": lambda samples: saved(4 * samples / np.abs(samples).max()),
    "no silence at either end": lambda samples: saved(trimmed(samples)),
}


def write_long_file(path: Path, orders: list[Int16s], hours: float) -> None:
    with soundfile.SoundFile(path, "w", SAMPLE_RATE_HZ, 1) as file:
        for samples in cycle(orders):
            file.write(samples)
            if file.frames >= hours * 3600 * SAMPLE_RATE_HZ:
                return


def main(data: Path, folder: Path) -> None:
    grammar = data / "en-coffee/coffee.yaml"
    recognizer = Recognizer(grammar)
    orders = [read_audio(row["path"]) for row in read_rows(data / "en-coffee/test.tsv")[:RECORDINGS]]

    def meanings(audio: bytes | Int16s) -> list[object]:
        return [result.slots for result in standing(recognizer.recognize(audio)) if isinstance(result, Understood)]

    plain = list(map(meanings, orders))
    print_header("Saved as", f"Of {len(orders)} orders, with the plain file's slots")
    for title, record in RECORDERS.items():
        heard = [meanings(record(samples / 32768)) for samples in orders]
        print_row([title, sum(first == second for first, second in zip(plain, heard, strict=True))])

    print_header("Hours", *(f"`{command}`: {figure}" for command in COMMANDS for figure in ("CPU s per hour", "MB")))
    for hours in LONG_HOURS:
        write_long_file(path := folder / "long.wav", orders, hours)
        runs = run(MYNA, "recognize", "--json", "-g", grammar, path), run(MYNA, "pitch", "--json", path)
        print_row([hours, *(figure for each in runs for figure in (each.cpu_seconds / hours, each.peak_mb))])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
