"""`myna tone`."""

from argparse import Namespace
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from myna.audio.files import read_at_most
from myna.base.errors import AudioError, MynaError, PromptError
from myna.base.events import Unreadable, to_json
from myna.base.manifests import read_manifest
from myna.cli.plotting import Plot
from myna.cli.silencing import libraries_silenced
from myna.features.pitch import pitch
from myna.tones.events import GradedSyllable, NoTones, NotThePrompt, ToneResult, Tones
from myna.tones.grader import ToneGrader
from myna.tones.segmenting import LONGEST_SECONDS


@dataclass(frozen=True)
class Item:
    file: str  # as it was given
    source: str | Path
    say: str | None
    place: str = ""  # in a manifest


def _items(arguments: Namespace) -> list[Item]:
    if [bool(arguments.files), arguments.manifest is not None, arguments.mic is not None].count(True) != 1:
        raise MynaError("give one of: audio files, --manifest, --mic")
    if arguments.manifest is None:
        return [Item(file, file, arguments.say) for file in arguments.files]
    manifest = Path(arguments.manifest)
    rows = read_manifest(manifest, ["path"], ["pinyin"])
    columns = rows[0][1].keys() if rows else set()
    if arguments.say is None and "pinyin" not in columns and columns - {"path", "speaker", ""}:
        cure = "name the prompts' column so, or keep only the column path to hear the files ungraded"
        raise MynaError(f"{manifest}: no column is named pinyin; {cure}")
    return [
        Item(row["path"], manifest.parent / row["path"], row.get("pinyin") or arguments.say, f"{manifest}:{line}: ")
        for line, row in rows
    ]


def _describe_syllable(syllable: GradedSyllable) -> str:
    line = f"  {syllable.pinyin}: tone {syllable.tone} ({syllable.confidence:.2f})"
    if syllable.correct is not None:
        line += ", right" if syllable.correct else f", should be {' or '.join(map(str, syllable.expected))}"
    return f"{line}. {syllable.hint}" if syllable.hint else line


def describe(event: ToneResult | Unreadable) -> str:
    match event:
        case Tones():
            heard = " ".join(f"{each.pinyin}{each.tone}" for each in event.syllables)
            return "\n".join([heard, *map(_describe_syllable, event.syllables)])
        case NotThePrompt():
            return f'not the prompt; it sounded like "{event.heard}"'
        case NoTones():
            return "no speech"
        case Unreadable():
            return f"error: {event.message}"


def run(arguments: Namespace) -> int:
    items = _items(arguments)
    plot = Plot(arguments.plot, len(items)) if arguments.plot else None
    with libraries_silenced():
        grader = ToneGrader(arguments.model or "cmn")
    if arguments.say is not None:
        grader.read_prompt(arguments.say)
    failures = []

    def show(event: ToneResult | Unreadable, file: str | None) -> None:
        print(to_json(event, file) if arguments.json else f"{file or 'microphone'}: {describe(event)}")
        if isinstance(event, Unreadable):
            failures.append(file)

    for item in items:
        try:
            samples = read_at_most(item.source, LONGEST_SECONDS, arguments.channel)
            result = grader.grade(samples, item.say, arguments.speaker)
        except (AudioError, PromptError) as error:
            show(Unreadable(f"{item.place}{error}"), item.file)
            continue
        show(result, item.file)
        if plot:
            plot.add_tones(item.file, pitch(samples), result.syllables)
    if arguments.mic is not None:
        from myna.audio.microphone import stream_microphone

        chunks = stream_microphone(arguments.mic, arguments.channel)
        try:
            with suppress(KeyboardInterrupt):
                for result in grader.stream(chunks, arguments.say, arguments.speaker):
                    show(result, None)
        except AudioError as error:
            show(Unreadable(str(error)), None)
    if plot:
        plot.save()
    return 1 if failures else 0
