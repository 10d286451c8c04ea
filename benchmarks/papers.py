"""What the reproductions of the papers share: training and testing through `myna-train`, with the models kept."""

import argparse
import json
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measuring import MYNA, read_rows
from myna_tools.lang.language import Language
from myna_tools.prepare.workspace import Workspace
from myna_tools.recipes.fit import Recipe, analyse, read_speech

TRAIN = MYNA.with_name("myna-train")


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    parts: list[str]

    @staticmethod
    def from_arguments(description: str | None, *parts: str) -> Bench:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", type=Path, help="the folder of training and test sets")
        parser.add_argument("--work", type=Path, default=Path("build/papers"), help="keeps the models for another run")
        parser.add_argument("--only", nargs="+", choices=parts, default=parts)
        arguments = parser.parse_args()
        arguments.work.mkdir(parents=True, exist_ok=True)
        return Bench(arguments.data.resolve(), arguments.work.resolve(), arguments.only)

    def manifest(self, name: str, rows: Iterable[Mapping[str, str]]) -> Path:
        lines = ["path\ttext\tspeaker", *("{path}\t{text}\t{speaker}".format(**row) for row in rows)]
        (path := self.work / f"{name}.tsv").write_text("\n".join(lines), encoding="utf-8")
        return path

    def fit(self, name: str, manifest: Path, language: str, *options: str) -> Path:
        if not (self.work / name / "model.yaml").exists():
            subprocess.run(
                [TRAIN, "fit", manifest, "--language", language, "-o", self.work / name, *options], check=True
            )
        return self.work / name

    def bigram(self, manifest: Path, kind: str) -> Path:
        path = self.work / f"{manifest.parent.name}-{manifest.stem}-{kind}.arpa"
        subprocess.run([TRAIN, "bigram", manifest, "--kind", kind, "-o", path], check=True)
        return path

    def analysed(self, name: str, manifest: Path, code: str) -> tuple[Workspace, Language]:
        """For sweeps, which train many mixtures on the same features."""
        recipe, work = Recipe([str(manifest)], code), Workspace(self.work / f"{name}.features")
        language, utterances = read_speech(recipe)
        analyse(work, language, utterances, recipe, None, set_aside=False)
        return work, language

    def hindi(self) -> tuple[list[dict[str, str]], list[dict[str, str]], list[dict[str, str]]]:
        """In Devanagari: rows to train on, a fifth of the same speakers' rows to test on, and unseen speakers' rows."""
        folder = self.data / "hi-sentences"
        spelling = dict(line.split("\t") for line in (folder / "devanagari.tsv").read_text("utf-8").splitlines())
        known, unseen = (
            [
                row | {"text": " ".join(spelling[word] for word in row["text"].split())}
                for row in read_rows(folder / name)
            ]
            for name in ("train.tsv", "test.tsv")
        )
        # Each speaker's fifth is other sentences, so that every sentence is trained on.
        speakers = sorted({row["speaker"] for row in known})
        tested = [(at + speakers.index(row["speaker"])) % 5 == 0 for at, row in enumerate(known)]
        return (
            [row for at, row in enumerate(known) if not tested[at]],
            [row for at, row in enumerate(known) if tested[at]],
            unseen,
        )


def relabelled(unseen: list[dict[str, str]]) -> list[dict[str, str]]:
    """In hi-sentences, speaker hids2505 skipped a prompt: recordings 116 to 150 each say the next row's sentence."""
    return [row | {"text": unseen[(at + 1) % 150]["text"]} if 115 <= at < 150 else row for at, row in enumerate(unseen)]


def evaluate(model: Path | str, manifest: Path, *options: object) -> dict[str, Any]:
    command = [TRAIN, "evaluate", model, manifest, "--json", *options]
    return dict(json.loads(subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True).stdout))


def with_interval(score: Mapping[str, Any], of: str = "word") -> str:
    return "{:.1f} ({:.1f} to {:.1f})".format(score[f"{of}_accuracy"], *score[f"{of}_interval"])
