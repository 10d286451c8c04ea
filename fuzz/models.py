"""Fuzzes model folders: each input damages one file of a sound model, which is then loaded and used.

The outcome must be results or a MynaError. fuzz/run starts this with the C core built under the sanitizers.
"""

import io
import shutil
import sys
import tempfile
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import atheris
import numpy as np
import yaml

with atheris.instrument_imports(include=["myna"]):
    from myna.audio.files import read_audio
    from myna.base.documents import YamlLoader
    from myna.base.errors import MynaError
    from myna.base.events import to_json
    from myna.grammar import Grammar
    from myna.model.folder import DESCRIPTION, ENCODER, MIXTURES, NETWORK
    from myna.model.loading import load_model, shipped_models
    from myna.recognition.recognizer import Recognizer
    from myna.tones.grader import ToneGrader

SPEECH = read_audio(Path(__file__).parent.parent / "tests/recordings/synthesised-cancel.flac")
GRAMMAR = "intents: {a: ['cancel [{99..101:n}]', blorp]}"
ODD_VALUES = [
    None,
    "",
    "x",
    "SIL AA",
    "AA",
    True,
    [],
    {},
    [[]],
    ["x"],
    {1: 2},
    {"AA": "B"},
    -1,
    0,
    1,
    2,
    3,
    16,
    50,
    499,
]
ODD_VALUES += [10**4, 2**31, 10**30, 1e-9, 1e308, float("nan"), float("inf"), "log_mel", "mfcc12", "plp", "lf25"]
ODD_TYPES = ["i1", "u1", "i2", "i8", "f2", "f4", "f8", "?", "c8", "U1", ">i2", "O"]
ODD_NUMBERS = [0, -1, 1, 127, 16383, 32767, -32768, 1e-30, 1e30, np.nan, np.inf]

Choices = Any  # atheris.FuzzedDataProvider


def sound_models(scratch: Path) -> list[Path]:
    """A network, a network with tones, and three-state Gaussian mixtures."""
    english, mandarin, mixtures = (
        shutil.copytree(shipped_models()[name], scratch / str(at)) for at, name in enumerate(["en", "cmn", "en"])
    )
    described, units = yaml.safe_load((english / DESCRIPTION).read_bytes()), load_model(english).units % 8
    del described["network"], described["second_pass"]
    described["mixtures"] = {"scale": 0.3}
    described["features"] |= {"kind": "mfcc12", "centres_q6": [0] * 12, "spreads_q6": [100] * 12}
    (mixtures / DESCRIPTION).write_text(yaml.safe_dump(described))
    (mixtures / NETWORK).unlink()
    (mixtures / ENCODER).unlink()
    np.savez(mixtures / "units.npz", units=units[[0, 0, 1]])
    means, ends = np.random.default_rng(0).normal(size=(16, 12)), np.arange(2, 17, 2)
    np.savez(mixtures / MIXTURES, means=means, variances=means**2 + 1, weights=np.full(16, 0.5), unit_ends=ends)
    return [english, mandarin, mixtures]


def damaged_bytes(content: bytes, choose: Choices) -> bytes:
    start = choose.ConsumeIntInRange(0, len(content))
    return (
        content[:start]
        + choose.ConsumeBytes(choose.ConsumeIntInRange(0, 8))
        + content[start + choose.ConsumeUInt(1) % 9 :]
    )


def damaged_tree(tree: Any, choose: Choices) -> Any:
    if not tree or not isinstance(tree, dict | list) or not choose.ConsumeIntInRange(0, 7):
        return choose.PickValueInList(ODD_VALUES)
    key = choose.PickValueInList(list(tree if isinstance(tree, dict) else range(len(tree))))
    if choose.ConsumeIntInRange(0, 7):
        tree[key] = damaged_tree(tree[key], choose)
    elif (moved := tree.pop(key)) and isinstance(tree, dict):
        tree[choose.PickValueInList([None, -1, 7, 10, 10**30, "closures", "mixtures", "spells_letters"])] = moved
    return tree


def damaged_array(array: Any, choose: Choices) -> Any:
    with warnings.catch_warnings(action="ignore"), suppress(ValueError, TypeError, IndexError, OverflowError):
        match choose.ConsumeIntInRange(0, 3):
            case 0:
                return array.astype(choose.PickValueInList(ODD_TYPES))
            case 1:
                return np.resize(
                    array, [choose.PickValueInList([0, 1, 2, *array.shape]) for _ in range(choose.ConsumeUInt(1) % 4)]
                )
            case 2:
                array.flat[choose.ConsumeIntInRange(0, array.size)] = choose.PickValueInList(ODD_NUMBERS)
            case 3:
                array[...] = choose.PickValueInList(ODD_NUMBERS)
    return array


def damaged_file(content: bytes, suffix: str, choose: Choices) -> bytes:
    """Mostly in a way that gets past the checksums of an archive."""
    written = io.BytesIO()
    if suffix == ".tflite" or not choose.ConsumeIntInRange(0, 4):
        return damaged_bytes(content, choose)
    if suffix == ".yaml":
        return yaml.safe_dump(damaged_tree(yaml.load(content, YamlLoader), choose)).encode()
    if suffix == ".npz" and choose.ConsumeBool():
        arrays = dict(np.load(io.BytesIO(content)))
        name = choose.PickValueInList(list(arrays))
        np.savez(written, **arrays | {name: damaged_array(arrays[name], choose)})
        return written.getvalue()
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(written, "w") as copy:
        chosen = choose.PickValueInList(archive.namelist())
        for name in archive.namelist():
            copy.writestr(name, damaged_bytes(archive.read(name), choose) if name == chosen else archive.read(name))
    return written.getvalue()


def use(folder: Path) -> None:
    if (folder / "tones.yaml").exists():
        grader = ToneGrader(folder)
        events: list[Any] = [grader.grade(SPEECH, "看 se4"), grader.grade(SPEECH)]
    else:
        events = Recognizer(Grammar("g.yaml", folder, GRAMMAR)).recognize(SPEECH)
    assert not any("NaN" in to_json(event) for event in events)


def fuzz(data: bytes) -> None:
    choose = atheris.FuzzedDataProvider(data)
    path = choose.PickValueInList(FILES)
    content = path.read_bytes()
    path.write_bytes(damaged_file(content, path.suffix, choose))
    with suppress(MynaError):
        use(path.parent)
    path.write_bytes(content)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        MODELS = sound_models(Path(temporary))
        FILES = [path for folder in MODELS for path in sorted(folder.iterdir()) if path.suffix not in (".md", ".txt")]
        for model in MODELS:
            use(model)
        atheris.Setup(sys.argv, fuzz)
        atheris.Fuzz()
