"""Nwe and Myint 2015: syllable segmentation, three kinds of features, and an MLP hybrid against its GMM."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from measuring import print_header, print_row
from myna.base.arrays import Int16s
from myna.model.network import NetworkScorer
from myna.model.scorer import network_input
from myna_tools.export.assembly import assemble
from myna_tools.export.model_folder import write_model
from myna_tools.hmm.alignment import UNKNOWN, Alignment
from myna_tools.hmm.baum_welch import Examples
from myna_tools.hmm.flat_start import GmmSettings, train_gmm
from myna_tools.hmm.tying import to_units
from myna_tools.lang.language import Language
from myna_tools.nnet.perceptron import train_perceptron
from myna_tools.prepare.workspace import Workspace
from papers import Bench, evaluate, relabelled, with_interval

VOWEL_BANDS = slice(5, 25)
BELOW_PEAK_Q8 = 3 * 256  # 9 dB, from the loudest frame nearby
# The paper's kappa, delta and theta, in frames.
SHORTEST_FRAMES, WIDEST_JOIN_FRAMES, LONGEST_JOINED_FRAMES = 4, 3, 30


def _is_vowel(phone: str) -> bool:
    return phone[0].lower() in "aeiou"


def _count_syllables(log_mel_q8: Int16s) -> int:
    """Loud stretches, merged when close and dropped when short."""
    levels = log_mel_q8[:, VOWEL_BANDS].mean(axis=1)
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(levels, 8), 17).max(axis=1)
    loud = (levels > nearby - BELOW_PEAK_Q8) & (levels > (np.quantile(levels, 0.05) + levels.max()) / 2)
    segments: list[list[int]] = []
    for start, end in np.flatnonzero(np.diff(loud, prepend=False, append=False)).reshape(-1, 2).tolist():
        if segments and start - segments[-1][1] < WIDEST_JOIN_FRAMES and end - segments[-1][0] < LONGEST_JOINED_FRAMES:
            segments[-1][1] = end
        else:
            segments.append([start, end])
    return sum(end - start >= SHORTEST_FRAMES for start, end in segments)


def _segmentation(work: Workspace, language: Language) -> str:
    said = np.array(
        [
            sum(_is_vowel(phone) for word in each.words for phone in language.lexicon[word][0])
            for each in work.utterances
        ]
    )
    found = np.array([_count_syllables(work.log_mel_q8(at)) for at in range(len(said))])
    return f"count right in {np.mean(said == found):.0%} of rows, off by {abs(said - found).sum() / said.sum():.0%}"


def _position_classes(alignment: Alignment, language: Language) -> Int16s:
    """The start, middle or end of a word, times consonant or vowel."""
    state, phones = np.divmod(alignment.labels // len(language.phones), len(language.phones))
    speech, word = phones > 0, np.cumsum(alignment.word_starts)
    ordinal = np.cumsum(speech & (np.diff(state, prepend=2) < 0) | alignment.word_starts)
    classes = np.full(len(phones), UNKNOWN, np.int16)
    for number in np.unique(word[speech]):
        inside = speech & (word == number)
        place = np.where(ordinal[inside] == ordinal[inside][0], 0, 1 + (ordinal[inside] == ordinal[inside][-1]))
        classes[inside] = 2 * place + np.array(list(map(_is_vowel, language.phones)))[phones[inside]]
    return classes


def _six_classes(examples: Examples, alignments: Sequence[Alignment], language: Language) -> str:
    """Tested on a tenth of the recordings, by speakers who are also trained on."""
    pairs = [
        (each.features_q8, _position_classes(path, language))
        for each, path in zip(examples.each, alignments, strict=False)
    ]
    tested, trained = pairs[: len(pairs) // 10], pairs[len(pairs) // 10 :]
    network = train_perceptron([each for each, _ in trained], [each for _, each in trained], 6)
    scorer, heard = NetworkScorer(replace(network, bias_q6=0 * network.bias_q6)), []
    for features_q8, classes in tested:
        scorer.reset()
        heard.append(
            np.concatenate([*scorer.push(network_input(features_q8)), *scorer.finish()])[: len(classes)].argmax(axis=1)
        )
    classes = np.concatenate([each for _, each in tested])
    right, usual = np.mean((np.concatenate(heard) == classes)[classes >= 0]), np.bincount(classes[classes >= 0])
    return f"{right:.0%} of frames right; the commonest class has {usual.max() / usual.sum():.0%}"


def _sweep(bench: Bench, name: str, code: str, train: Path, test: Path, grammar: Path) -> None:
    work, language = bench.analysed(name, train, code)
    print_header(f"{name}: % words, no rejection", "GMM", "MLP")
    for features in ("lpcc", "plp", "mfcc39"):
        gmm, examples = train_gmm(work, language, GmmSettings(features, 8, tied=False), range(len(work.utterances)))
        alignments, cells = examples.align(gmm.units, gmm.mixtures), []
        units = [to_units(each.labels, gmm.units) for each in alignments]
        network = train_perceptron([each.features_q8 for each in examples.each], units, len(gmm.mixtures.unit_ends))
        for kind, acoustics in zip(("gmm", "mlp"), [gmm.mixtures, network], strict=True):
            folder = bench.work / f"{name}-{features}-{kind}"
            write_model(replace(assemble(language, gmm.features, gmm.units, acoustics), folder=folder), language)  # type: ignore[arg-type]
            cells.append(with_interval(evaluate(folder, test, "-g", grammar, "--threshold", 0)["unseen"]))
        print_row([features.upper(), *cells])
    print(f"\nSyllables: {_segmentation(work, language)}")
    print(f"Six position classes: {_six_classes(examples, alignments[: len(work.utterances)], language)}")


def main() -> None:
    bench = Bench.from_arguments(__doc__, "sweep", "gmm", "hybrid")
    rows, _, unseen = bench.hindi()
    an4 = "an4", "en", bench.data / "en-an4/train.tsv", bench.data / "en-an4/test.tsv", "bigram"
    hindi = "hi", "hi", bench.manifest("hi-train", rows), bench.manifest("hi-unseen", relabelled(unseen)), "bigram"
    for name, code, train, test, kind in (an4, hindi):
        grammar = bench.bigram(train, kind)
        if "sweep" in bench.parts:
            _sweep(bench, name, code, train, test, grammar)
        print_header(f"{name}: default fit", "% words", "% sentences")
        for each in (each for each in bench.parts if each != "sweep"):
            score = evaluate(bench.fit(f"{name}-{each}", train, code, "--kind", each), test, "-g", grammar)["unseen"]
            print_row([each, with_interval(score), with_interval(score, "sentence")])


if __name__ == "__main__":
    main()
