"""`myna-train evaluate`: recognises a corpus as the board would, and reports."""

import json
import logging
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from myna.base.errors import AudioError, MynaError
from myna.base.text import split_words, starts_with_number
from myna.cli.silencing import libraries_silenced
from myna.grammar import Grammar
from myna.model.acoustic_model import Model
from myna.recognition.recognizer import Recognizer
from myna.recognition.results import Rejected, Understood, standing
from myna_tools.common.parallel import parallel_map
from myna_tools.corpus.layouts import Utterance
from myna_tools.evaluate.scoring import Outcome, Score, score
from myna_tools.export.model_folder import speaker_code, speaker_codes
from myna_tools.lang.bigram import to_arpa, word_loop

log = logging.getLogger(__name__)

MOST_PLOTTED_WORDS = 40
MOST_LISTED_SPEAKERS = 50


def free_grammar(utterances: Sequence[Utterance], model: Model) -> Grammar:
    """Of the corpus's words: any one if every row has one, and otherwise any sequence."""
    words = {word for each in utterances for word in each.words if not starts_with_number(word)}
    known = sorted({*model.look_up(words), *(word for word, phones in model.guess(words).items() if phones)})
    if not known:
        raise MynaError("the model can pronounce none of these words")
    if all(len(each.words) <= 1 for each in utterances):
        return Grammar("words.yaml", model, text=json.dumps({"intents": {"word": known}}, ensure_ascii=False))
    return Grammar("words.arpa", model, text=to_arpa(word_loop([known])))


def recognise_all(utterances: Sequence[Utterance], grammar: Grammar, threshold: float) -> list[Outcome]:
    """Rows that cannot be scored are named and left out."""
    with libraries_silenced():
        recognizer = Recognizer(grammar, threshold=threshold)

    def recognise(utterance: Utterance) -> Outcome | str:
        if not utterance.words:
            return f"{utterance.row}: the text has no words"
        try:
            results = standing(recognizer.recognize(utterance.read()))
        except AudioError as error:
            return f"{utterance.row}: {error}"
        heard = tuple(word for each in results if isinstance(each, Understood) for word in split_words(each.text))
        rejected = any(isinstance(each, Rejected) for each in results)
        return Outcome(utterance.path, utterance.speaker, utterance.words, heard, rejected)

    outcomes = []
    for each in parallel_map(recognise, utterances, "recognising"):
        log.warning(each) if isinstance(each, str) else outcomes.append(each)
    if not outcomes:
        raise MynaError("no row could be scored")
    return outcomes


def _confusions(outcomes: Sequence[Outcome]) -> Counter[tuple[str, str]]:
    return Counter(pair for each in outcomes for pair in each.pairs())


def plot_confusions(outcomes: Sequence[Outcome], path: Path) -> None:
    """Of the words with the most errors."""
    from matplotlib import font_manager, rc_context
    from matplotlib.figure import Figure

    counts, errors = _confusions(outcomes), Counter[str]()
    for (said, heard), count in counts.items():
        for word in (said, heard):
            errors[word] += count * (said != heard)
    words = sorted(word for word, _ in errors.most_common(MOST_PLOTTED_WORDS))
    table = np.array([[counts[said, heard] for heard in words] for said in words])
    scripts = sorted(
        {font.name for font in font_manager.fontManager.ttflist if font.name.startswith(("Noto Sans", "Lohit"))}
    )
    with (
        rc_context({"font.family": ["DejaVu Sans", *scripts], "text.parse_math": False}),
        warnings.catch_warnings(record=True) as missed,
    ):
        figure = Figure(figsize=(2.5 + 0.3 * len(words),) * 2, layout="constrained")
        axes = figure.subplots()
        axes.imshow(np.sqrt(table / np.maximum(1, table.sum(axis=1, keepdims=True))), cmap="Blues", vmin=0, vmax=1.6)
        axes.set_xticks(range(len(words)), words, rotation=90)
        axes.set_yticks(range(len(words)), words)
        axes.set(xlabel="heard", ylabel="said")
        for row, column in np.argwhere(table).tolist():
            axes.text(column, row, str(table[row, column]), ha="center", va="center", size=7)
        figure.savefig(path, format="png")
    if any("Glyph" in str(each.message) for each in missed):
        log.warning("%s lacks letters of this script; install the Noto fonts (fonts-noto-core)", path)


def _line(name: str, of: Score) -> str:
    return (
        f"{name:<24} {of.word_accuracy:5.1f} ({of.word_interval[0]:.1f} to {of.word_interval[1]:.1f})".ljust(48)
        + f"{of.sentence_accuracy:5.1f} ({of.sentence_interval[0]:.1f} to {of.sentence_interval[1]:.1f})".ljust(24)
        + f"{of.words:6} {of.substitutions:5} {of.deletions:5} {of.insertions:5} {of.rejected:5}/{of.sentences}"
    )


def report(outcomes: Sequence[Outcome], model: Model, as_json: bool) -> str:
    """Speakers that the model was trained on are never counted with the others."""
    known, groups, speakers = speaker_codes(model), defaultdict(list), defaultdict(list)
    for each in outcomes:
        groups["seen" if speaker_code(each.speaker) in known else "unseen"].append(each)
        speakers[each.speaker].append(each)
    totals = {name: score(groups[name]) for name in ("unseen", "seen") if name in groups}
    by_speaker = {name: score(rows) for name, rows in speakers.items()} if len(speakers) < len(outcomes) else {}
    confused = [[*pair, count] for pair, count in _confusions(outcomes).most_common() if pair[0] != pair[1]]
    if as_json:
        scores = {name: asdict(each) for name, each in totals.items()}
        listed = {name: asdict(each) for name, each in by_speaker.items()}
        return json.dumps({**scores, "speakers": listed, "confusions": confused, "rows": list(map(asdict, outcomes))})
    worst = sorted(by_speaker, key=lambda name: by_speaker[name].word_accuracy)[:MOST_LISTED_SPEAKERS]
    lines = [f"{'':<25}{'% words (95%)':<23}{'% sentences (95%)':<24} words   sub   del   ins  rejected"]
    lines += [_line(f"{name} speakers", each) for name, each in totals.items()]
    lines += [_line(f"  {name}", by_speaker[name]) for name in worst]
    if confused:
        lines.append("Most confused: " + ", ".join("{} as {} ({})".format(*each) for each in confused[:8]))
    return "\n".join(lines)
