"""Listens to the microphone's samples in one of four modes. It does no I/O and is called from one thread.

A listen opens with a `listening` event and ends with exactly one closing event: a result, `no_speech` or `cancelled`.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from myna.audio.faults import level_dbfs
from myna.audio.recent import RecentAudio
from myna.base.arrays import Int16s
from myna.base.errors import MynaError
from myna.base.events import Event
from myna.base.text import join_words
from myna.decoder.stream import UtteranceStream
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.features.pitch import pitch
from myna.live.attempts import has_died_away, live_hz
from myna.live.events import Cancelled, Level, Listening, LivePitch
from myna.live.quiet import QuietRoom
from myna.live.tasks import Practice, Query, Tasks
from myna.recognition.judgement import judge
from myna.recognition.results import NoSpeech, Partial
from myna.recognition.wake import WakePhrase
from myna.search.hypotheses import Heard

log = logging.getLogger(__name__)

# A new task hears this much again: the network's delay, and a word begun as the button was pressed.
REPLAY_SAMPLES = SAMPLE_RATE_HZ // 2
REPORT_SAMPLES = SAMPLE_RATE_HZ // 10  # between levels, and between partial results
LONGEST_FOLLOWED_SAMPLES = 8 * SAMPLE_RATE_HZ

Task = Query | Practice | WakePhrase


@dataclass
class _Listen:
    number: int
    deadline: int | None  # the sample by which speech must start
    opened: int  # the sample
    partial: str = ""


class Engine:
    def __init__(self, tasks: Tasks, publish: Callable[[Event, int | None], None]) -> None:
        self.tasks = tasks
        self.mode = tasks.config.mode
        self.grammar_name = next(iter(tasks.queries), None)
        self.muted = False
        self.exercise: Practice | None = None  # a drill's item, which is listened for whatever the mode
        self.dozing = False  # the room is quiet, and the network is not being run
        self._room = QuietRoom()
        self._publish = publish
        self._recent = RecentAudio()
        self._streams: dict[bytes, UtteranceStream] = {}  # by the model's fingerprint
        self._task: Task | None = None
        self._stream: UtteranceStream | None = None
        self._origin = 0  # the sample at which the stream was started
        self._listen: _Listen | None = None
        self._listens = self._reported = 0
        self.settle()

    @property
    def seconds(self) -> float:
        return self._recent.end / SAMPLE_RATE_HZ

    @property
    def listening(self) -> bool:
        return self._listen is not None

    @property
    def in_utterance(self) -> bool:
        return self._stream is not None and self._stream.decoder.in_utterance

    def _wanted_task(self) -> Task | None:
        if self.muted:
            return None
        if self.exercise:
            return self.exercise
        if self.mode == "push" and not self._listen:
            return None
        if self.mode == "tones":
            return self.tasks.practice
        if self.mode == "wake" and not self._listen:
            return self.tasks.wake
        return self.tasks.queries.get(self.grammar_name or "")

    def settle(self) -> None:
        """Takes up whatever has been changed, unless someone is in the middle of a query or an attempt."""
        task = self._wanted_task()
        if task is not self._task and (isinstance(self._task, WakePhrase) or not self.in_utterance):
            self._start(task, self._recent.end - REPLAY_SAMPLES)

    def _start(self, task: Task | None, from_sample: int) -> None:
        self._task, self._stream = task, None
        if task is None:
            return
        key = task.model.fingerprint
        # One network is kept for queries and one for tones, so that changing between them costs no loading.
        stream = self._streams.pop(key, None) or UtteranceStream(task.model, task.decoder)
        self._streams = dict([*list(self._streams.items())[-1:], (key, stream)])
        self._stream, stream.decoder = stream, task.decoder
        stream.reset()
        replayed = self._recent.between(from_sample, self._recent.end)
        self._origin = self._recent.end - len(replayed)
        self._feed(replayed)

    def _open(self, trigger: str, patience_seconds: float | None) -> int:
        self._listens += 1
        deadline = None if patience_seconds is None else self._recent.end + round(patience_seconds * SAMPLE_RATE_HZ)
        self._listen = _Listen(self._listens, deadline, self._recent.end)
        self._publish(Listening(trigger), self._listens)
        return self._listens

    def _close(self, event: Event) -> None:
        if self._listen:
            listen, self._listen = self._listen, None
            self._publish(event, listen.number)

    def _conclude(self, heard: Heard, stream: UtteranceStream) -> None:
        task, config = self._task, self.tasks.config
        start, end = (self._origin + each for each in stream.speech_samples(heard))
        if isinstance(task, WakePhrase):
            if (confidence := task.confidence(heard)) and confidence >= config.wake_threshold:
                self._recent.forget(self._origin + heard.sentences[0].words[-1].end * stream.samples_per_output)
                self._open("wake", config.listen_seconds)
            return
        if not self._listen:
            self._open("speech", None)
        if isinstance(task, Query):
            offset_seconds = self._origin / SAMPLE_RATE_HZ
            self._close(judge(heard, stream, task.grammar, config.threshold, offset_seconds=offset_seconds))
        elif task:
            try:
                self._close(task.grade(self._recent.around(start, end)))
            except MynaError as error:
                log.error("%s", error)
                self._close(Cancelled("error"))
        self._recent.forget(end)

    def _feed(self, samples: Int16s) -> None:
        if stream := self._stream:
            for heard in stream.feed(samples):
                self._conclude(heard, stream)
                if (task := self._wanted_task()) is not self._task:
                    self._start(task, self._origin + stream.speech_samples(heard)[1] - REPLAY_SAMPLES)
                    return

    def _follow_attempt(self, exercise: Practice) -> None:
        """Tracks it from its start each time, since a streaming tracker would lag by a whole syllable."""
        end, listen = self._recent.end, self._listen
        start = max((listen.opened if listen else end) - REPLAY_SAMPLES, end - LONGEST_FOLLOWED_SAMPLES)
        track = pitch(self._recent.between(start, end))
        if hz := live_hz(track):
            self._publish(LivePitch(hz), listen.number if listen else None)
        # The listener's own pause would start to count only after the network's delay and the room's echo.
        said = exercise.decoder.partial() if has_died_away(track) else None
        if said and len(said.words) == len(exercise.prompt):
            self.stop()

    def _report(self, samples: Int16s) -> None:
        self._reported = self._recent.end
        self._publish(Level(level_dbfs(samples)), None)
        if self._listen and self._stream and isinstance(self._task, Query):
            hypothesis = self._stream.decoder.partial()
            if hypothesis and (text := join_words(hypothesis.texts)) not in ("", self._listen.partial):
                self._listen.partial = text
                self._publish(Partial(text), self._listen.number)

    def hear(self, samples: Int16s) -> None:
        """Takes up to two seconds."""
        self._recent.add(samples)
        if self.muted:
            self._recent.forget(self._recent.end)
            return
        dozed, self.dozing = self.dozing, self._room.stays_quiet(samples) and not (self._listen or self.in_utterance)
        if dozed and not self.dozing:
            self._start(self._task, self._recent.end - len(samples) - REPLAY_SAMPLES)
        elif not self.dozing:
            self._feed(samples)
        if self.in_utterance and not self._listen and not isinstance(self._task, WakePhrase):
            self._open("speech", None)
        if self.exercise and not self.dozing:
            self._follow_attempt(self.exercise)
        if self._listen and not self.in_utterance and self._recent.end >= (self._listen.deadline or 0):
            self._close(NoSpeech())
        if self._recent.end - self._reported >= REPORT_SAMPLES:
            self._report(samples)
        self.settle()

    def listen(self, patience_seconds: float | None = None) -> int:
        """Opens a listen, unless one is open, and gives its number."""
        if self._listen:
            return self._listen.number
        number = self._open("call", patience_seconds or self.tasks.config.listen_seconds)
        self.settle()
        return number

    def stop(self) -> None:
        """Ends the open listen with whatever has been said, as when a button is let go."""
        if self._listen and (stream := self._stream):
            for heard in stream.finish():
                self._conclude(heard, stream)
        self._close(NoSpeech())
        self._start_afresh()

    def set_exercise(self, exercise: Practice | None) -> None:
        """At once: an attempt in hand was at another item."""
        self.exercise = exercise
        self.interrupt("drill")

    def interrupt(self, reason: str) -> None:
        """Cancels the open listen, and forgets the audio so far."""
        self._close(Cancelled(reason))
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._recent.forget(self._recent.end)
        self._start(self._wanted_task(), self._recent.end)
