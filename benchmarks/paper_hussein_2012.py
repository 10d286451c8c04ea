"""Hussein, Mixdorff and Hoffmann (2012): tone HMMs by feature set and context, before and after MLLR."""

import argparse
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from measuring import print_header, print_row, read_rows
from myna.tones.classifier import ToneModel
from myna.tones.hmm_features import FEATURE_SETS
from myna.tones.hmms import ToneDecoder, ToneHmm, context_for
from myna_tools.cli.main import DEFAULT_TONE_MIXTURES
from myna_tools.tones.corpus import Recording, read_recordings
from myna_tools.tones.hmms import Spoken, adapt_hmm, fit_hmm, measure_recordings

# The most recordings taken from each set. cmn-dspspeech and cmn-ntu-digits are left out: a word there gives its tones.
TRAINING = {
    "monotone": dict.fromkeys(["chen-wang", "davinfifield", "hantts", "yue-tan", "lingualibre"], 600),
    "bitone": {"yue-tan": 1200, "lingualibre": 1200},
    "tritone": {"aishell3": 500, "yue-tan": 400, "lingualibre": 100},
}
# Then how many of a lone speaker's items the models adapt to. Several speakers form two halves, as classes.
TESTS = {
    "monotone": [("cmguo", 640, 40), ("gcin", 640, 40), ("lingualibre", 100, 20)],
    "bitone": [("lingualibre", 300, 40)],
    "tritone": [("aishell1", 160, 10), ("aishell3", 30, 0), ("ompal", 30, 0)],
}

Item = tuple[Recording, Spoken | None]


def _drawn(manifest: Path, context: str, most: int) -> list[Recording]:
    recordings = [each for each in read_recordings(manifest) if context_for(len(each.tones)) == context]
    if (ratings := manifest.with_name("ratings.tsv")).exists():  # nobody has said which tone a wrong one was
        rated = {row["path"]: row["tone_correct"].split() for row in read_rows(ratings)}
        recordings = [each.rated(rated[str(each.path.resolve())]) for each in recordings]
    return random.Random(0).sample(recordings, min(most, len(recordings)))


def _folds(items: list[Item], adapting: int) -> Iterator[tuple[list[Item], list[Item]]]:
    """What to adapt to, and what to test on."""
    if adapting:
        yield items[:adapting], items[adapting:]
        return
    speakers = sorted({recording.speaker for recording, _ in items})
    first, second = ([each for each in items if each[0].speaker in speakers[start::2]] for start in range(2))
    yield from ((first, second), (second, first))


def _verdicts(hmm: ToneHmm, items: Sequence[Item]) -> list[bool]:
    """A recording that is refused as not its prompt is wholly wrong."""
    decoder = ToneDecoder(hmm)
    verdicts = []
    for recording, spoken in items:
        heard = decoder.chances(spoken.finals).argmax(axis=1) + 1 if spoken else [0] * len(recording.tones)
        verdicts += [tone in right for tone, right in zip(heard, recording.tones, strict=True) if right]
    return verdicts


def _before_and_after(hmm: ToneHmm, items: list[Item], adapting: int) -> tuple[list[bool], list[bool]]:
    before, after = [], []
    for known, tested in _folds(items, adapting):
        before += _verdicts(hmm, tested)
        after += _verdicts(adapt_hmm(hmm, [spoken for _, spoken in known if spoken]), tested)
    return before, after


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cmn-cmguo and the other sets")
    parser.add_argument("--mixtures", type=int, default=DEFAULT_TONE_MIXTURES)
    arguments, model = parser.parse_args(), ToneModel("cmn")
    print_header("Recogniser", "Test set", "Syllables", *(f"{each}: before, after MLLR" for each in FEATURE_SETS))
    for context, sets in TRAINING.items():
        drawn = (_drawn(arguments.data / f"cmn-{name}/train.tsv", context, most) for name, most in sets.items())
        spoken = list(filter(None, measure_recordings([each for part in drawn for each in part], model)))
        hmms = [fit_hmm(spoken, context, each, arguments.mixtures) for each in FEATURE_SETS]
        for name, most, adapting in TESTS[context]:
            recordings = _drawn(arguments.data / f"cmn-{name}/test.tsv", context, most)
            items = list(zip(recordings, measure_recordings(recordings, model), strict=True))
            outcomes = [_before_and_after(hmm, items, adapting) for hmm in hmms if hmm]
            cells = (", ".join(f"{100 * sum(each) / len(each):.1f}" for each in pair) for pair in outcomes)
            print_row([context, f"cmn-{name}", len(outcomes[0][0]), *cells])


if __name__ == "__main__":
    main()
