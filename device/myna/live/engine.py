"""Listens to the microphone's samples in one of four modes. It does no I/O and is called from one thread.

An utterance is judged through `defer`, so that a second pass need not hold up that thread.

A listen opens with a `listening` event and ends with exactly one closing event: a result, `no_speech` or `cancelled`.
"""

import logging
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from myna.audio.faults import level_dbfs
from myna.audio.recent import MARGIN_SAMPLES, RecentAudio
from myna.base.arrays import Int16s
from myna.base.errors import MynaError
from myna.base.events import Event
from myna.base.text import join_words
from myna.decoder.stream import UtteranceStream
from myna.decoder.utterance import Utterance
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.features.pitch import pitch
from myna.live.attempts import has_died_away, live_hz
from myna.live.events import Cancelled, Level, Listening, LivePitch
from myna.live.quiet import QuietRoom
from myna.live.tasks import Practice, Query, Tasks
from myna.recognition.results import NoSpeech, Rejected, Result, replaces_earlier
from myna.recognition.turns import Accepted, take_turn
from myna.recognition.wake import WakePhrase

log = logging.getLogger(__name__)

# A new task hears this much again: the network's delay, and a word begun as the button was pressed.
REPLAY_SECONDS = 0.5
REPLAY_SAMPLES = round(REPLAY_SECONDS * SAMPLE_RATE_HZ)
REPORT_SAMPLES = SAMPLE_RATE_HZ // 10  # between levels, and between partial results
LONGEST_FOLLOWED_SAMPLES = 8 * SAMPLE_RATE_HZ

type Task = Query | Practice | WakePhrase
type Turn = tuple[list[Result], Accepted | None] | None  # None if it could not be judged
type Defer = Callable[[Callable[[], Turn], Callable[[Turn], None]], None]


def _at_once(job: Callable[[], Turn], then: Callable[[Turn], None]) -> None:
    then(job())


def audio_of(result: Rejected, samples: Int16s, first_sample: int = 0) -> Int16s:
    """Its own part of the samples, which may also hold a sentence that was understood."""
    start, end = (round(each * SAMPLE_RATE_HZ) - first_sample for each in (result.start, result.end))
    return samples[max(0, start - MARGIN_SAMPLES) : end + MARGIN_SAMPLES]


@dataclass
class _Listen:
    number: int
    deadline: int | None  # the sample by which speech must start
    opened: int  # the sample
    called: bool  # so a noise does not end it
    partial: str = ""


class Engine:
    def __init__(self, tasks: Tasks, publish: Callable[[Event, int | None], None], defer: Defer = _at_once) -> None:
        self.tasks = tasks
        self.mode = tasks.config.mode
        self.grammar_name = next(iter(tasks.queries), None)
        self.muted = False
        self.speaking = False  # the kiosk itself, and meanwhile nothing is heard
        self.on_refusal: Callable[[Query, Rejected, Int16s], None] | None = None
        self.exercise: Practice | None = None  # a drill's item, which is listened for whatever the mode
        self.dozing = False  # the room is quiet, and the network is not being run
        self._room = QuietRoom()
        self._publish, self._defer = publish, defer
        self._recent = RecentAudio()
        self._streams: dict[bytes, UtteranceStream] = {}  # by the model's fingerprint
        self._task: Task | None = None
        self._stream: UtteranceStream | None = None
        self._unjudged: deque[Utterance] = deque()  # the first is being judged
        self._accepted: Accepted | None = None
        self._stopping = False  # the open listen ends once its utterances are judged
        self._next_call: float | None = None  # the patience of a listen that waits for that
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
        return bool(self._unjudged) or (self._stream is not None and self._stream.decoder.in_utterance)

    @property
    def is_spoken_to(self) -> bool:
        """Talk that is only being searched for the wake phrase does not count."""
        return self.in_utterance and not isinstance(self._task, WakePhrase)

    @property
    def hears_a_stir(self) -> bool:
        """A sound that is too new for the search to have heard."""
        return isinstance(self._task, Query) and not self.speaking and self._room.has_just_stirred

    @property
    def _needs_a_listen(self) -> bool:
        """With none open, only speech that changes the last result counts."""
        return self.mode in ("push", "wake") and not self._listen and not self.exercise

    def _wanted_task(self) -> Task | None:
        if self.muted:
            return None
        if self.exercise:
            return self.exercise
        if self._needs_a_listen and not self._accepted:
            return self.tasks.wake if self.mode == "wake" else None
        if self.mode == "tones":
            return self.tasks.practice
        return self.tasks.queries.get(self.grammar_name or "")

    def settle(self) -> None:
        """Takes up whatever has been changed, unless someone is in the middle of a query or an attempt."""
        task = self._wanted_task()
        if task is not self._task and (isinstance(self._task, WakePhrase) or not self.in_utterance):
            self._start(task, self._recent.end - REPLAY_SAMPLES)

    def _start(self, task: Task | None, from_sample: int) -> None:
        self._task, self._stream = task, None
        self._unjudged.clear()
        if task is None:
            return
        key = task.model.fingerprint
        # One network is kept for queries and one for tones, so that changing between them costs no loading.
        stream = self._streams.pop(key, None) or UtteranceStream(task.model, task.decoder)
        self._streams = dict([*list(self._streams.items())[-1:], (key, stream)])
        self._stream, replayed = stream, self._recent.between(from_sample, self._recent.end)
        stream.start(task.decoder, (self._recent.end - len(replayed)) / SAMPLE_RATE_HZ)
        self._feed(replayed)

    def _open(self, trigger: str, patience_seconds: float | None) -> int:
        self._listens += 1
        deadline = None if patience_seconds is None else self._recent.end + round(patience_seconds * SAMPLE_RATE_HZ)
        self._listen = _Listen(self._listens, deadline, self._recent.end, called=patience_seconds is not None)
        self._publish(Listening(trigger), self._listens)
        return self._listens

    def _close(self, event: Event) -> None:
        if self._listen:
            listen, self._listen = self._listen, None
            self._publish(event, listen.number)

    def _report_result(self, event: Event) -> None:
        if not self._listen:
            self._open("speech", None)
        self._close(event)

    def _spot(self, wake: WakePhrase, utterance: Utterance) -> None:
        config = self.tasks.config
        if (confidence := wake.confidence(utterance)) and confidence >= config.wake_threshold:
            assert utterance.heard is not None
            self._recent.forget(utterance.sample_at(utterance.heard.sentences[0].words[-1].end))
            self._open("wake", config.listen_seconds)

    def _grade(self, practice: Practice, utterance: Utterance) -> None:
        start, end = utterance.speech_samples
        try:
            self._report_result(practice.grade(self._recent.around(start, end)))
        except MynaError as error:
            log.error("%s", error)
            self._report_result(Cancelled("error"))
        self._recent.forget(end)

    def _judge(self, query: Query, utterance: Utterance) -> None:
        accepted, amend_seconds = self._accepted, self.tasks.config.pauses.amend

        def job() -> Turn:
            try:
                return take_turn(utterance, query.judge, accepted, amend_seconds)
            except Exception as error:  # whatever it is, the listen must end
                log.error("%s", error, exc_info=not isinstance(error, MynaError))
                return None

        def then(turn: Turn) -> None:
            if self._unjudged and self._unjudged[0] is utterance:  # or it has been cancelled
                self._report_turn(query, utterance, turn)

        self._defer(job, then)

    def _report_turn(self, query: Query, utterance: Utterance, turn: Turn) -> None:
        results, self._accepted = turn or ([], None)
        if self._needs_a_listen and results and not replaces_earlier(results[0]):
            self._accepted = None
            self._move_on(utterance.sample_at(0))  # it may be the wake phrase
            return
        for result in results if turn else [Cancelled("error")]:
            if not self._needs_a_listen or replaces_earlier(result):
                self._report_result(result)
                if self.on_refusal and isinstance(result, Rejected):
                    self.on_refusal(query, result, audio_of(result, utterance.samples, utterance.sample_at(0)))
            else:
                self._accepted = None
        if self._listen and not self._listen.called:
            self._close(NoSpeech())
        self._recent.forget(utterance.speech_samples[1])
        self._move_on(utterance.speech_samples[1] - REPLAY_SAMPLES)

    def _move_on(self, from_sample: int) -> None:
        """From an utterance that has been dealt with. A new task hears again from that sample."""
        self._unjudged.popleft()
        if not self._stopping and (task := self._wanted_task()) is not self._task:
            self._start(task, from_sample)
        else:
            self._take_next()

    def _take_next(self) -> None:
        if not self._unjudged:
            if self._stopping:
                self._end_listen(NoSpeech())
            return
        task, utterance = self._task, self._unjudged[0]
        if isinstance(task, Query):
            self._judge(task, utterance)
            return
        if isinstance(task, WakePhrase):
            self._spot(task, utterance)
        elif task:
            self._grade(task, utterance)
        self._move_on(utterance.speech_samples[1] - REPLAY_SAMPLES)

    def _take(self, utterances: Iterable[Utterance]) -> None:
        busy = bool(self._unjudged)
        self._unjudged.extend(utterances)
        if not busy:
            self._take_next()

    def _feed(self, samples: Int16s) -> None:
        if self._stream and not self._stopping:
            self._take(self._stream.feed(samples))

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
        if self._listen and self._stream and not self._unjudged and isinstance(self._task, Query):
            hypothesis = self._stream.decoder.partial()
            if hypothesis and join_words(hypothesis.texts) not in ("", self._listen.partial):
                partial = self._task.judge.partial(hypothesis)
                self._listen.partial = partial.text
                self._publish(partial, self._listen.number)

    def _put_off(self, samples: int) -> None:
        """The customer's time to answer, or to go on, does not run while the kiosk speaks."""
        if self._listen and self._listen.deadline:
            self._listen.deadline += samples
        if accepted := self._accepted:
            self._accepted = replace(accepted, until_seconds=accepted.until_seconds + samples / SAMPLE_RATE_HZ)

    def hear(self, samples: Int16s) -> None:
        """Takes up to two seconds."""
        self._recent.add(samples)
        if self.muted or self.speaking:
            self._recent.forget(self._recent.end)
            self._put_off(len(samples))
            return
        dozed, self.dozing = self.dozing, self._room.stays_quiet(samples) and not (self._listen or self.in_utterance)
        if dozed and not self.dozing:
            self._start(self._task, self._recent.end - len(samples) - REPLAY_SAMPLES)
        elif not self.dozing:
            self._feed(samples)
        if self.in_utterance and not self._listen and not self._needs_a_listen:
            self._open("speech", None)
        if self._accepted and not self.in_utterance and self.seconds > self._accepted.until_seconds + REPLAY_SECONDS:
            self._accepted = None
        if self.exercise and not self.dozing:
            self._follow_attempt(self.exercise)
        if self._listen and not self.in_utterance and self._recent.end >= (self._listen.deadline or 0):
            self._close(NoSpeech())
        if self._recent.end - self._reported >= REPORT_SAMPLES:
            self._report(samples)
        self.settle()

    def listen(self, patience_seconds: float | None = None) -> int:
        """Opens a listen, unless one is open, and gives its number."""
        patience_seconds = patience_seconds or self.tasks.config.listen_seconds
        if self._stopping:
            self._next_call = patience_seconds
            return self._listens + 1
        if self._listen:
            return self._listen.number
        new_turn, number = self._needs_a_listen, self._open("call", patience_seconds)
        if new_turn:
            self._accepted = None
            self._start(self._wanted_task(), self._recent.end - REPLAY_SAMPLES)
        self.settle()
        return number

    def stop(self) -> None:
        """Ends the open listen with whatever has been said, as when a button is let go."""
        if not self._listen or not self._stream:
            self._end_listen(NoSpeech())
        elif not self._stopping:
            self._stopping = True
            self._take(self._stream.finish())

    def set_speaking(self, speaking: bool) -> None:
        """Unlike muting, it keeps a listen that is waiting for speech, and the sentence that may yet be amended."""
        self.speaking = speaking
        if self.is_spoken_to:
            self.interrupt("speaking")
        self._recent.forget(self._recent.end)
        self._start(self._wanted_task(), self._recent.end)

    def set_exercise(self, exercise: Practice | None) -> None:
        """At once: an attempt in hand was at another item."""
        self.exercise = exercise
        self.interrupt("drill")

    def interrupt(self, reason: str) -> None:
        """Cancels the open listen, and forgets the audio so far."""
        self._end_listen(Cancelled(reason))

    def _end_listen(self, event: NoSpeech | Cancelled) -> None:
        self._close(event)
        patience_seconds, self._next_call, self._stopping, self._accepted = self._next_call, None, False, None
        if patience_seconds:
            self._open("call", patience_seconds)
        if isinstance(event, Cancelled):
            self._close(event)
        self._recent.forget(self._recent.end)
        self._start(self._wanted_task(), self._recent.end)
