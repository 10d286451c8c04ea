"""Lisa et al. 2010: three kinds of features by 1 to 32 mixtures, on Bangla words."""

import json
from dataclasses import replace
from pathlib import Path

from measuring import print_header, print_row, read_rows, through_8_khz, write_wavs
from myna.audio.files import read_audio
from myna.base.arrays import Int16s
from myna.base.text import split_words
from myna.features.frontend import log_mel
from myna.features.stream import FeatureStream
from myna.grammar import Grammar
from myna.model.mixtures import MixtureScorer
from myna.search.graph import FINAL, WordGraph, compile_graph
from myna.search.hypotheses import read_trace
from myna.search.viterbi import Q6, Search, SearchConfig
from myna_tools.hmm.flat_start import Gmm, GmmSettings, refine, train_gmm
from papers import Bench, evaluate, with_interval

TASKS = [("bn-digits", "bn-digits"), ("bn-sentences", "bn-words")]
MIXTURES = (1, 2, 4, 8, 16, 32)
PASSES = 3  # of Baum-Welch for each number of mixtures
RESCORED = 6  # Forward scoring chooses among this many of Viterbi's best

Tests = list[tuple[list[str], Int16s]]


def _viterbi_and_forward(gmm: Gmm, grammar: Grammar, tests: Tests) -> str:
    """Per cent right by the best path, and by the sum over each candidate's paths."""
    scorer, stream, unit_count = MixtureScorer(gmm.mixtures), FeatureStream(gmm.features), len(gmm.mixtures.unit_ends)
    graph = compile_graph(grammar.word_graph, grammar.pronunciations, gmm.units)
    config = SearchConfig(200 * Q6, 600, 1000, RESCORED, 40 * Q6)
    search, right = Search(graph, unit_count, config), [0, 0]
    alone: dict[tuple[str, ...], Search] = {}
    for said, log_mel_q8 in tests:
        scores_q6 = scorer.score(stream.push(log_mel_q8, last=True)[0])
        search.reset()
        search.push(scores_q6)
        ranked = [tuple(read_trace(search.trace(FINAL, rank), graph.words, 0).texts) for rank in range(RESCORED)]
        for words in set(ranked) - alone.keys():
            sentence = compile_graph(WordGraph.of_sentence(words), grammar.pronunciations, gmm.units)
            alone[words] = Search(sentence, unit_count, config)
        summed = {words: alone[words].sum_paths(scores_q6, backward=False)[0] for words in ranked if words}
        right[0] += list(ranked[0]) == said
        right[1] += list(max(summed, key=summed.__getitem__, default=())) == said
    return "{:.1f} / {:.1f}".format(*(100 * each / len(tests) for each in right))


def _sweep(bench: Bench, name: str, train: Path, test: Path, grammar: Path) -> None:
    work, language = bench.analysed(name, train, "bn")
    tests = [(split_words(row["text"]), log_mel(read_audio(row["path"]))) for row in read_rows(test)]
    print_header(f"{name}: Viterbi / Forward", *map(str, MIXTURES))
    for features in ("lf25", "mfcc38", "mfcc39"):
        settings, cells = GmmSettings(features, 1, tied=False, growth="k-means"), []
        gmm, examples = train_gmm(work, language, settings, range(len(work.utterances)))
        for mixtures in MIXTURES:
            for _ in range(PASSES if mixtures > 1 else 0):
                gmm = refine(gmm, examples, replace(settings, mixtures=mixtures))
            cells.append(_viterbi_and_forward(gmm, Grammar(grammar, "bn"), tests))
        print_row([features.upper(), *cells])


def _in_telephone_band(rows: list[dict[str, str]], folder: Path) -> list[dict[str, str]]:
    """As bn-words is. A GMM cannot bridge that gap by itself."""
    folder.mkdir(exist_ok=True)
    paths = write_wavs(folder, (through_8_khz(read_audio(row["path"])) for row in rows))
    return [row | {"path": path} for row, path in zip(rows, paths, strict=True)]


def main() -> None:
    bench = Bench.from_arguments(__doc__, "sweep", "gmm", "hybrid")
    for trained, tested in TASKS:
        rows, test = read_rows(bench.data / trained / "train.tsv"), bench.data / tested / "test.tsv"
        train = bench.manifest(trained, rows if trained == tested else _in_telephone_band(rows[::3], bench.work / "8k"))
        grammar = bench.work / f"{tested}.yaml"
        grammar.write_text(json.dumps({"intents": {"say": sorted({row["text"] for row in read_rows(test)})}}))
        if "sweep" in bench.parts:
            _sweep(bench, trained, train, test, grammar)
        print_header(f"{trained} to {tested}", "% right")
        for kind in (each for each in bench.parts if each != "sweep"):
            model = bench.fit(f"{trained}-{kind}", train, "bn", "--kind", kind)
            print_row([kind, with_interval(evaluate(model, test, "-g", grammar)["unseen"], "sentence")])


if __name__ == "__main__":
    main()
