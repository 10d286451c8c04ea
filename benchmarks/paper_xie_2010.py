"""Xie and Miao (2010): the tones of lone syllables by SIFT, 15 features and an MLP trained on one woman."""

import argparse
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from measuring import print_header, print_row, read_rows
from myna import ToneGrader
from myna.audio.files import read_audio
from myna.base.arrays import Floats, Int16s
from myna.features.pitch import pitch
from myna.tones.events import Tones

TEST_SETS = ("cmguo", "lingualibre", "gcin", "ntu-digits")
TONES = (1, 2, 3, 4)
PARTS = 3
TRACKS = 5
HIDDEN_WIDTH = 30
STEPS = 1500
UNHEARD = 0


@dataclass(frozen=True)
class Syllable:
    samples: Int16s
    pinyin: str  # toneless
    tone: int
    speaker: str


def _syllables(manifest: Path) -> list[Syllable]:
    rows = (row for row in read_rows(manifest) if row["surface_tones"] in map(str, TONES))
    return [
        Syllable(read_audio(row["path"]), row["pinyin"][:-1], int(row["surface_tones"]), row["speaker"]) for row in rows
    ]


def xie_features(samples: Int16s) -> Floats | None:
    """The means, over each third of the voiced frames, of pitch, its two differences, energy and its difference."""
    track = pitch(samples, "sift", voicing="xie")
    voiced = track.hz > 0
    if np.count_nonzero(voiced) < PARTS + 2:
        return None
    f0, energy = (each[voiced] / each[voiced].mean() for each in (track.hz, 10 ** (track.level_db / 10)))
    tracks = (f0, np.diff(f0), np.diff(f0, 2), energy, np.diff(energy))
    return np.array([part.mean() for each in tracks for part in np.array_split(each, PARTS)], np.float32)


def train(syllables: list[Syllable]) -> Callable[[Int16s], int]:
    """Sigmoid units, and back-propagation of the squared error."""
    known = [(features, each.tone) for each in syllables if (features := xie_features(each.samples)) is not None]
    inputs = torch.from_numpy(np.array([features for features, _ in known]))
    targets = torch.eye(len(TONES))[[tone - 1 for _, tone in known]]
    centres, spreads = inputs.mean(dim=0), inputs.std(dim=0)
    torch.manual_seed(0)
    network = nn.Sequential(
        nn.Linear(PARTS * TRACKS, HIDDEN_WIDTH), nn.Sigmoid(), nn.Linear(HIDDEN_WIDTH, len(TONES)), nn.Sigmoid()
    )
    optimiser = torch.optim.Adam(network.parameters(), 0.01, weight_decay=1e-5)
    for _ in range(STEPS):
        optimiser.zero_grad()
        nn.functional.mse_loss(network((inputs - centres) / spreads), targets).backward()  # type: ignore[no-untyped-call]
        optimiser.step()

    def hear(samples: Int16s) -> int:
        if (features := xie_features(samples)) is None:
            return UNHEARD
        return TONES[int(network((torch.from_numpy(features) - centres) / spreads).argmax())]

    return hear


def _shipped_tone(grader: ToneGrader, syllable: Syllable, speaker: str | None) -> int:
    """As in tones.py, a syllable that is refused or unclear is wrong."""
    result = grader.grade(syllable.samples, syllable.pinyin, speaker)
    return result.syllables[0].tone if isinstance(result, Tones) and not result.syllables[0].hint else UNHEARD


def _print_errors(name: str, answers: NDArray[np.intp]) -> None:
    xie, alone, named = (100 * (answers[:, 1:] != answers[:, :1]).mean(axis=0)).tolist()
    unheard = 100 * float(np.mean(answers[:, 2] == UNHEARD))
    print_row([name, len(answers), xie, alone, unheard, named, "yes" if 2 * alone <= xie else "no"])


def _answers(syllables: list[Syllable], hear: Callable[[Int16s], int]) -> NDArray[np.intp]:
    """Rows of the tone said, and that heard by the paper's method, by the shipped model, and by it with --speaker."""
    with tempfile.TemporaryDirectory() as voices:
        grader = ToneGrader(voices=voices)
        return np.array(
            [
                (each.tone, hear(each.samples), *(_shipped_tone(grader, each, name) for name in (None, each.speaker)))
                for each in syllables
            ]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cmn-cmguo and the other sets")
    parser.add_argument("--woman", default="cmn-chen-wang", help="the set to train on")
    arguments = parser.parse_args()
    hear = train(_syllables(arguments.data / arguments.woman / "train.tsv"))
    print_header("Test set", "Syllables", "% wrong: paper's", "shipped", "of which unheard", "with --speaker", "Halved")
    by_set = []
    for name in TEST_SETS:
        by_set.append(_answers(_syllables(arguments.data / f"cmn-{name}/test.tsv"), hear))
        _print_errors(f"cmn-{name}", by_set[-1])
    _print_errors("all", answers := np.concatenate(by_set))
    for column, title in ((1, "The paper's method"), (2, "The shipped model")):
        print_header(f"{title}: % heard as", *map(str, TONES), "neutral or none")
        for said in TONES:
            heard = answers[answers[:, 0] == said, column]
            shares = [100 * float(np.mean(heard == each)) for each in TONES]
            print_row([f"tone {said}", *shares, 100 * float(np.mean(~np.isin(heard, TONES)))])


if __name__ == "__main__":
    main()
