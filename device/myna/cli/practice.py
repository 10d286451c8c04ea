"""`myna practice`: the classroom's drill, in a terminal."""

import json
import logging
import os
import select
import signal
import subprocess
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path

from myna.audio.microphone import stream_microphone
from myna.base.arrays import Int16s
from myna.base.errors import AudioError
from myna.base.events import Event, to_json
from myna.classroom.drill import Drill, card_of
from myna.classroom.events import Card, DrillState
from myna.classroom.folder import default_folder
from myna.classroom.library import LessonLibrary
from myna.classroom.progress import Progress
from myna.cli.silencing import libraries_silenced
from myna.cli.tone import describe
from myna.live.config import Config
from myna.live.engine import Engine
from myna.live.tasks import Practice, Tasks
from myna.tones.events import NotThePrompt, Tones
from myna.tones.grader import ToneGrader

log = logging.getLogger(__name__)

TRIES = 3  # then the drill moves on, so that it needs no keyboard
KEYS = "Enter: next.  h Enter: hear yourself.  c Enter: hear it corrected.  q Enter: stop."


def _describe_card(card: Card) -> str:
    changes = [
        f"say {each.pinyin} with tone {' or '.join(map(str, each.expected))}"
        for each in card.syllables
        if each.written not in each.expected
    ]
    return "  ".join(filter(None, [card.characters, card.pinyin, card.meaning, *(f"({each})" for each in changes)]))


def _describe_turn(state: DrillState) -> str:
    if not state.card:
        return f"\nFinished: {state.right_first_time} of {state.total} right the first time."
    return f"\n[{state.done}/{state.total}] {_describe_card(state.card)}"


def _typed_lines() -> Iterator[str]:
    """Those that are waiting. A board with no keyboard may have no standard input at all."""
    with suppress(OSError):
        if sys.stdin and select.select([sys.stdin], [], [], 0)[0]:
            yield from os.read(sys.stdin.fileno(), 4096).decode(errors="replace").lower().splitlines()


def _play_wav(content: bytes) -> None:
    try:
        subprocess.run(["aplay", "--quiet"], input=content)
    except OSError:
        log.error("playing needs aplay: sudo apt install alsa-utils")


class _Terminal:
    def __init__(self, drill: Drill, progress: Progress, as_json: bool) -> None:
        self._drill, self._progress, self._as_json = drill, progress, as_json
        self._heard: list[Event] = []
        self._engine = Engine(Tasks(Config()), lambda event, _: self._heard.append(event))
        self._player: threading.Thread | None = None

    def _show(self, event: Event, sentence: str) -> None:
        print(to_json(event) if self._as_json else sentence)

    def _begin_turn(self) -> None:
        state = self._drill.state(self._progress.warning)
        self._show(state, _describe_turn(state))
        self._engine.set_exercise(Practice.of_drill(self._drill, self._drill.hear))

    def _advance(self) -> None:
        self._drill.advance()
        self._begin_turn()

    def _take(self, event: Event) -> None:
        if isinstance(event, NotThePrompt):
            self._show(event, describe(event))
        elif isinstance(event, Tones):
            state = self._drill.state(self._progress.warning)
            self._show(state, "\n".join(filter(None, [f"Heard {describe(event)}", state.warning])))
            if state.correct or state.attempts >= TRIES:
                self._advance()

    def _play(self, corrected: bool) -> None:
        """On a thread, so that the microphone is read meanwhile."""
        if self._drill.recording and not self._player:
            self._player = threading.Thread(target=_play_wav, args=[self._drill.recording.wav(corrected)], daemon=True)
            self._player.start()

    def _mute_while_playing(self) -> None:
        if self._player and not self._player.is_alive():
            self._player = None
        if self._engine.muted != bool(self._player):
            self._engine.muted = bool(self._player)
            self._engine.interrupt("muted")

    def run(self, chunks: Iterator[Int16s]) -> None:
        self._begin_turn()
        for samples in chunks:
            self._engine.hear(samples)
            while self._heard:
                self._take(self._heard.pop(0))
            for key in map(str.strip, _typed_lines()):
                if key == "q":
                    return
                if key in ("h", "c"):
                    self._play(corrected=key == "c")
                elif key:
                    log.info(KEYS)
                elif self._drill.item:
                    self._advance()
            self._mute_while_playing()
            if not self._drill.item:
                return


def _list_lessons(library: LessonLibrary, as_json: bool) -> None:
    lessons, mistakes = library.survey()
    for each in lessons:
        fields = {"name": each.name, "title": each.title, "items": len(each.items)}
        print(json.dumps(fields) if as_json else "{name}: {title} ({items} items)".format(**fields))
    for message in mistakes.values():
        log.warning("%s", message)


def run(arguments: Namespace) -> int:
    with libraries_silenced():
        grader = ToneGrader(arguments.model or "cmn")
    folder = Path(arguments.classroom or default_folder())
    library = LessonLibrary(folder, grader.model)
    if arguments.lesson is None:
        _list_lessons(library, arguments.json)
        return 0
    path = Path(arguments.lesson)
    is_file = path.is_file() or len(path.parts) > 1
    lesson = library.read(path, path.name) if is_file else library.lesson(arguments.lesson)
    if arguments.check:
        for card in (card_of(item, grader.model.dictionary.look_up) for item in lesson.items):
            print(json.dumps(asdict(card)) if arguments.json else _describe_card(card))
        return 0
    progress = Progress(folder)
    drill = Drill(grader, lesson, progress.learner(arguments.learner, lesson.name), progress.record)
    log.info(KEYS)
    for number in (signal.SIGTERM, signal.SIGHUP):  # a shutdown or a closed terminal stops it as cleanly as Ctrl-C
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        with closing(progress), suppress(KeyboardInterrupt):
            _Terminal(drill, progress, arguments.json).run(stream_microphone(arguments.mic, arguments.channel))
    except AudioError as error:
        log.error("%s", error)
        return 1
    return 0
