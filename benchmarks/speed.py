"""Times every feature through the API, the command and the daemon, small and large, beside its fastest peer."""

import argparse
import io
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads would be counted against the peers

import numpy as np
import soundfile

import myna
import speed_peers as peers
from measuring import MYNA, print_header, print_row, read_rows, run, write_wavs
from myna.audio.files import read_audio
from myna.base.arrays import Int16s
from myna.features.frontend import SAMPLE_RATE_HZ, log_mel
from myna.features.stream import CEPSTRA, cepstrum_for
from myna.model.loading import load_model
from myna.model.mixtures import Mixtures, MixtureScorer
from myna.model.scorer import Scorer
from myna_tools.hmm.alignment import align, transcript_graph
from myna_tools.hmm.gmm import Occupancy, fit_mixtures
from myna_tools.lang.language import load_language
from running_daemon import RunningDaemon

Timer = Callable[[], float]  # gives CPU seconds
LEAST_TIMED_SECONDS = 0.3


@dataclass(frozen=True)
class Case:
    name: str
    ways: dict[str, Timer]  # by interface
    peer: tuple[str, Timer] | None = None
    audio_seconds: float = 0


def _calling(work: Callable[..., object], *arguments: object) -> Timer:
    """The best of several calls, so that the first may warm caches."""

    def timer() -> float:
        passes: list[float] = []
        while len(passes) < 2 or (sum(passes[1:]) < LEAST_TIMED_SECONDS and len(passes) < 50):
            started = time.process_time()
            work(*arguments)
            passes.append(time.process_time() - started)
        return min(passes)

    return timer


def _launching(*command: object) -> Timer:
    def timer() -> float:
        first = run(*command).cpu_seconds
        return first if first > 1 else min(first, *(run(*command).cpu_seconds for _ in range(2)))

    return timer


def _asking(daemon: RunningDaemon, method: str, path: str, body: object) -> Timer:
    """The daemon's own CPU, in all its threads."""

    def used() -> float:
        tasks = (daemon.process_folders()[0] / "task").iterdir()
        return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9

    def once() -> float:
        before = used()
        status, answer = daemon.call(method, path, body)
        assert status == 200, answer
        return used() - before

    return lambda: min(once(), once())


def _wav(samples: Int16s) -> bytes:
    soundfile.write(file := io.BytesIO(), samples, SAMPLE_RATE_HZ, format="WAV")
    return file.getvalue()


def _seconds(*recordings: Int16s) -> float:
    return sum(map(len, recordings)) / SAMPLE_RATE_HZ


def _each(work: Callable[[Any], object], items: list[Any]) -> None:
    for item in items:
        work(item)


def _recognition(data: Path, scratch: Path, daemon: RunningDaemon) -> Iterator[Case]:
    orders, grammar = (
        [read_audio(row["path"]) for row in read_rows(data / "en-coffee/test.tsv")],
        data / "en-coffee/coffee",
    )
    files, recognizer = write_wavs(scratch, orders), myna.Recognizer(grammar.with_suffix(".yaml"))
    command, decode = (
        (MYNA, "recognize", "-g", grammar.with_suffix(".yaml"), "--json"),
        peers.decoder(grammar.with_suffix(".gram")),
    )
    for name, count in (("one order", 1), ("6 orders", 6)):
        ways = {
            "API": _calling(_each, recognizer.recognize, orders[:count]),
            "daemon": _asking(daemon, "POST", "/recognize", _wav(np.concatenate(orders[:count]))),
        }
        yield Case(
            f"recognise {name}",
            ways,
            ("PocketSphinx", _calling(_each, decode, orders[:count])),
            _seconds(*orders[:count]),
        )
    for name, count in (("one order", 1), ("310 orders", len(orders))):
        peer = _launching(sys.executable, peers.POCKETSPHINX, grammar.with_suffix(".gram"), *files[:count])
        yield Case(
            f"launch and recognise {name}",
            {"command": _launching(*command, *files[:count])},
            ("PocketSphinx", peer),
            _seconds(*orders[:count]),
        )


def _compiling(data: Path, scratch: Path, daemon: RunningDaemon) -> Iterator[Case]:
    chance, words = (
        random.Random(0),
        [word for word in load_language("en").lexicon if word.isalpha() and 4 < len(word) < 9],
    )
    names = sorted({" ".join(chance.sample(words, 2)) for _ in range(10_000)})
    for title, values in (("10 names", names[::1000]), ("10,000 names", names)):
        (path := scratch / "names.yaml").write_text(
            json.dumps({"intents": {"call": "call {name}"}, "slots": {"name": values}})
        )
        (jsgf := scratch / "names.gram").write_text(
            f"#JSGF V1.0;\ngrammar g;\npublic <call> = call ({' | '.join(values)});"
        )
        with RunningDaemon("-g", path, "--mic", "none") as calling:
            ways = {
                "API": _calling(myna.Recognizer, path),
                "command": _launching(MYNA, "grammar", "check", "--json", path),
                "daemon": _asking(calling, "PUT", "/grammars/default/slots/name", values),
            }
            yield Case(f"compile {title}", ways, ("PocketSphinx", _calling(peers.decoder, jsgf)))


def _tones(data: Path, scratch: Path, daemon: RunningDaemon) -> Iterator[Case]:
    grader = myna.ToneGrader()
    for name, folder in (("a word", "cmn-dspspeech"), ("a sentence", "cmn-aishell1")):
        row = read_rows(data / folder / "test.tsv")[0]
        samples = read_audio(row["path"])
        ways = {
            "API": _calling(grader.grade, samples, row["pinyin"]),
            "command": _launching(MYNA, "tone", "--json", "--say", row["pinyin"], *write_wavs(scratch, [samples])),
            "daemon": _asking(daemon, "POST", f"/tone?say={row['pinyin'].replace(' ', '+')}", _wav(samples)),
        }
        yield Case(f"grade {name}", ways, None, _seconds(samples))


def _kernels(data: Path, scratch: Path, daemon: RunningDaemon) -> Iterator[Case]:
    speech = np.concatenate([read_audio(row["path"]) for row in read_rows(data / "en-other-speech/test.tsv")[:30]])
    for seconds in (1, 60):
        samples = speech[SAMPLE_RATE_HZ : (1 + seconds) * SAMPLE_RATE_HZ]
        for method in ("sift", "rapt"):
            command = _launching(MYNA, "pitch", "--json", "--method", method, *write_wavs(scratch, [samples]))
            ways = {"API": _calling(myna.pitch, samples, method), "command": command}
            yield Case(f"pitch, {method}, {seconds} s", ways, ("SPTK RAPT", _calling(peers.rapt, samples)), seconds)
        yield Case(
            f"MFCC, {seconds} s",
            {"API": _calling(myna.mfcc, samples)},
            ("librosa", _calling(peers.mfcc, samples)),
            seconds,
        )
        for kind in CEPSTRA:
            ours = _calling(lambda stage, samples: stage.push(log_mel(samples), last=True), cepstrum_for(kind), samples)
            yield Case(
                f"{kind}, {seconds} s",
                {"API": ours},
                (peers.FEATURES[kind][0], _calling(peers.FEATURES[kind][1], samples)),
                seconds,
            )


def _models(data: Path, scratch: Path, daemon: RunningDaemon) -> Iterator[Case]:
    chance, units = np.random.default_rng(0), 120
    for components, seconds in ((1, 1), (16, 1), (16, 60)):
        means, features_q8 = (
            chance.normal(size=(units * components, 39)).astype(np.float32),
            chance.normal(0, 256, (100 * seconds, 39)).astype(np.int16),
        )
        weights, ends = (
            np.full(len(means), 1 / components, np.float32),
            np.arange(1, units + 1, dtype=np.int32) * components,
        )
        mixtures = Mixtures(means, np.ones_like(means), weights, ends, 1)
        ours, peer = (
            _calling(MixtureScorer(mixtures).score, features_q8),
            _calling(peers.score_mixtures, mixtures, features_q8),
        )
        yield Case(
            f"score {len(means):,} Gaussians, {seconds} s", {"API": ours}, ("NumPy with OpenBLAS", peer), seconds
        )
    everything = Occupancy(np.arange(6000), np.zeros(6000, np.int16), np.ones(6000, np.float32))
    ours = _calling(partial(fit_mixtures, growth="k-means"), features_q8, everything, 1, 16)
    yield Case(
        "train a mixture of 16, 60 s", {"API": ours}, ("scikit-learn", _calling(peers.fit_mixture, features_q8, 16)), 60
    )

    model, language, rows = load_model("en"), load_language("en"), read_rows(data / "en-an4/test.tsv")
    scorer = Scorer(model)

    def align_one(pair: tuple[Int16s, str]) -> None:
        align(transcript_graph(pair[1].split(), language), model.units, scorer.score(log_mel(pair[0])))

    for name, count in (("one sentence", 1), ("30 sentences", 30)):
        pairs = [(read_audio(row["path"]), row["text"]) for row in rows[:count]]
        peer = _calling(_each, peers.aligner(), pairs)
        yield Case(
            f"align {name}",
            {"API": _calling(_each, align_one, pairs)},
            ("PocketSphinx", peer),
            _seconds(*(each for each, _ in pairs)),
        )


def _training(data: Path, scratch: Path, daemon: RunningDaemon) -> Iterator[Case]:
    rows = read_rows(data / "en-an4/train.tsv")
    for count in (25, 240):
        lines = [
            "path\ttext\tspeaker",
            *("{path}\t{text}\t{speaker}".format(**row) for row in rows[:: len(rows) // count][:count]),
        ]
        (manifest := scratch / f"{count}.tsv").write_text("\n".join(lines))
        fit = (
            MYNA.with_name("myna-train"),
            "fit",
            manifest,
            "--language",
            "en",
            "--kind",
            "gmm",
            "-o",
            scratch / f"gmm{count}",
        )
        seconds = sum(float(row["seconds"]) for row in rows[:: len(rows) // count][:count])
        yield Case(
            f"fit a GMM, {seconds / 60:.0f} min",
            {"command": partial(lambda fit: run(*fit).cpu_seconds, fit)},
            None,
            seconds,
        )


def _start_up_ms(*command: object) -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        return 1000 * (time.perf_counter() - started)

    return float(np.median([once() for _ in range(9)]))


PARTS = {each.__name__[1:]: each for each in (_recognition, _compiling, _tones, _kernels, _models, _training)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of test sets")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    grammar = arguments.data / "en-coffee/coffee.yaml"
    with tempfile.TemporaryDirectory() as scratch, RunningDaemon("-g", grammar, "--mic", "none") as daemon:
        (order,) = write_wavs(Path(scratch), [read_audio(read_rows(grammar.with_name("test.tsv"))[0]["path"])])
        print(f"From launch to the result of one order: {_start_up_ms(MYNA, 'recognize', '-g', grammar, order):.0f} ms")
        print_header("CPU ms", "Audio, s", "API", "Command", "Daemon", "Peer", "Its CPU ms", "Times as fast")
        for case in (case for part in arguments.only for case in PARTS[part](arguments.data, Path(scratch), daemon)):
            times = {way: timer() for way, timer in case.ways.items()}
            cells = [
                f"{1000 * times[way]:,.{2 if times[way] < 0.01 else 0}f}" if way in times else ""
                for way in ("API", "command", "daemon")
            ]
            beside = ["", "", ""]
            if case.peer:
                theirs, ours = case.peer[1](), next(iter(times.values()))
                beside = [case.peer[0], f"{1000 * theirs:,.{2 if theirs < 0.01 else 0}f}", f"{theirs / ours:.1f}"]
            print_row([case.name, round(case.audio_seconds) or "", *cells, *beside])


if __name__ == "__main__":
    main()
