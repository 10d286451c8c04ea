"""Draws pitch. It needs the plot extra."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from myna.base.errors import MynaError
from myna.features.pitch import Pitch
from myna.tones.events import GradedSyllable
from myna.tones.shapes import target_semitones

MOST_PANELS = 12
VERDICTS = {True: ("right", "tab:green"), False: ("wrong", "tab:red"), None: ("not graded", "tab:gray")}


class Plot:
    """One panel for each recording. Making it first finds a bad call before any work is done."""

    def __init__(self, path: str, recordings: int) -> None:
        try:
            from matplotlib.figure import Figure
        except ImportError as error:
            raise MynaError('--plot needs matplotlib: install Myna with pip install ".[plot]"') from error
        if not 1 <= recordings <= MOST_PANELS:
            raise MynaError(f"--plot draws 1 to {MOST_PANELS} files")
        # Otherwise `--plot a.wav b.wav` would overwrite a recording.
        if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
            raise MynaError(f"--plot takes the name of a .png, .svg or .pdf file to write, not {path}")
        self._path = path
        self._figure = Figure((9, 2.8 * recordings), layout="constrained")
        self._panels = iter(self._figure.subplots(recordings, squeeze=False)[:, 0])

    def _panel(self, title: str, pitch: Pitch) -> Any:
        axes = next(self._panels)
        axes.set_title(title.encode(errors="replace").decode(), parse_math=False, loc="left", fontsize=9)
        axes.set(xlabel="seconds", ylabel="Hz")
        axes.plot(pitch.times, np.where(pitch.hz > 0, pitch.hz, np.nan), ".-", color="black", ms=3, label="pitch")
        return axes

    def add_pitch(self, title: str, pitch: Pitch) -> None:
        self._panel(title, pitch)

    def add_tones(self, title: str, pitch: Pitch, syllables: Sequence[GradedSyllable]) -> None:
        """Each target is drawn around the middle of the speaker's own pitch."""
        axes = self._panel(title, pitch)
        if not syllables:
            return
        wanted = [
            each.tone if each.tone in each.expected or not each.expected else each.expected[0] for each in syllables
        ]
        shapes = [target_semitones(tone, at == len(wanted) - 1) for at, tone in enumerate(wanted)]
        middle_hz = np.exp(np.mean(np.log([each.contour_hz for each in syllables])))
        middle_semitones = np.mean([np.mean(shape) for shape in shapes])
        for at, (each, tone, shape) in enumerate(zip(syllables, wanted, shapes, strict=True)):
            verdict, colour = VERDICTS[each.correct]
            voiced = pitch.times[(pitch.hz > 0) & (pitch.times >= each.start) & (pitch.times <= each.end)]
            start, end = (voiced[0], voiced[-1]) if len(voiced) > 4 else (each.start, each.end)
            times = np.linspace(start, end, len(shape))
            target_hz = middle_hz * 2 ** ((np.array(shape) - middle_semitones) / 12)
            axes.plot(times, target_hz, color=colour, lw=10, alpha=0.3, zorder=1, label=None if at else "target")
            axes.axvline(each.start, color="0.85", lw=1, zorder=0)
            label = f"{each.pinyin}{tone}\n{verdict}" + (f"\nheard {each.tone}" if each.tone != tone else "")
            axes.text(
                (each.start + each.end) / 2, 0.98, label, transform=axes.get_xaxis_transform(), ha="center", va="top"
            )
        axes.margins(y=0.4)
        axes.legend(loc="lower left", ncols=2, fontsize=8, frameon=False)

    def save(self) -> None:
        try:
            self._figure.savefig(self._path)
        except OSError as error:
            raise MynaError(f"{self._path}: {error.strerror}") from error
