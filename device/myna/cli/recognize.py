"""`myna recognize`."""

import logging
from argparse import Namespace
from collections.abc import Iterator

from myna.audio.files import stream_audio
from myna.base.arrays import Int16s
from myna.base.errors import AudioError, MynaError
from myna.base.events import Unreadable, to_json
from myna.cli.silencing import libraries_silenced
from myna.decoder.pauses import Pauses
from myna.grammar import Meaning
from myna.recognition.judgement import DEFAULT_THRESHOLD
from myna.recognition.recognizer import Recognizer
from myna.recognition.results import Amended, NoSpeech, Partial, Rejected, Understood

log = logging.getLogger(__name__)

Outcome = Understood | Rejected | Partial | NoSpeech | Unreadable

REASONS = {
    "no_match": "not in the grammar",
    "incomplete": "the sentence was not finished",
    "ambiguous": "several sentences sound like it",
    "too_long": "it went on too long",
    "withdrawn": "the last sentence was taken back",
}


def _describe(event: Outcome) -> str:
    match event:
        case Understood():
            line = f'"{event.text}" -> {Meaning(event.intent, event.slots)}, confidence {event.confidence:.2f}'
            line = f"amended: {line}" if isinstance(event, Amended) else line
            line += f"; doubtful: {', '.join(event.doubtful)}" if event.doubtful else ""
        case Rejected():
            guess = f'; best guess "{event.text}", confidence {event.confidence:.2f}' if event.text else ""
            line = f"rejected: {REASONS[event.reason]}{guess}"
            line += f"; only {event.question.slot} is in doubt" if event.question else ""
        case Partial():
            return f'"{event.text}" ...' + (f" -> {Meaning(event.intent, event.slots)}" if event.intent else "")
        case NoSpeech():
            return "no speech"
        case Unreadable():
            return f"error: {event.message}"
    return line + "".join(f'\n  or "{each.text}", confidence {each.confidence:.2f}' for each in event.alternatives)


def _inputs(arguments: Namespace) -> Iterator[tuple[str | None, Iterator[Int16s]]]:
    if arguments.mic is not None:
        from myna.audio.microphone import stream_microphone

        yield None, stream_microphone(arguments.mic, arguments.channel)
    for file in arguments.files:
        yield file, stream_audio(file, arguments.channel)


def run(arguments: Namespace) -> int:
    if bool(arguments.files) == (arguments.mic is not None):
        raise MynaError("give either audio files or --mic")
    threshold = DEFAULT_THRESHOLD if arguments.threshold is None else arguments.threshold
    pauses = Pauses.from_texts(dict(each.partition("=")[::2] for each in arguments.pause))
    with libraries_silenced():
        recognizer = Recognizer(arguments.grammar, arguments.model, threshold, arguments.nbest, pauses)
    for warning in recognizer.grammar.warnings:
        log.warning("%s", warning)
    if guessed := [guess.word for guess in recognizer.grammar.guesses]:
        log.info("guessed how to say %d of the grammar's words; `myna grammar check` shows them", len(guessed))

    def show(event: Outcome, file: str | None) -> None:
        print(to_json(event, file) if arguments.json else f"{file or 'microphone'}: {_describe(event)}")

    status = 0
    for file, chunks in _inputs(arguments):
        try:
            for event in recognizer.stream(chunks, arguments.partials):
                show(event, file)
        except AudioError as error:
            show(Unreadable(str(error)), file)
            status = 1
        except KeyboardInterrupt:
            if file is not None:
                raise  # for the microphone it is the normal end
    return status
