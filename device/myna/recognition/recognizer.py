"""Speech in, intents and slots out."""

import os
from collections.abc import Iterable, Iterator

import numpy as np

from myna.audio.files import Source, stream_audio
from myna.base.arrays import Int16s
from myna.base.errors import MynaError
from myna.decoder.pauses import USUAL_PAUSES, Pauses
from myna.decoder.stream import UtteranceStream
from myna.decoder.utterance import Utterance
from myna.grammar import Grammar
from myna.model.acoustic_model import Model
from myna.recognition.judgement import DEFAULT_THRESHOLD, Judge
from myna.recognition.results import NoSpeech, Partial, Result
from myna.recognition.turns import Accepted, take_turn
from myna.search.viterbi import MAX_NBEST


class Recognizer:
    """Listens to one stream at a time, for the sentences of one grammar. It belongs to one thread.

    `model` is a shipped model's name or a folder, and by default the one for the grammar's language. Results with less
    confidence than `threshold` are rejected. With `nbest` above 1, results list that many sentences in all.
    """

    def __init__(
        self,
        grammar: Grammar | str | os.PathLike[str],
        model: Model | str | os.PathLike[str] | None = None,
        threshold: float = DEFAULT_THRESHOLD,
        nbest: int = 1,
        pauses: Pauses = USUAL_PAUSES,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise MynaError(f"the threshold must be from 0 to 1, not {threshold}")
        if not 1 <= nbest <= MAX_NBEST:
            raise MynaError(f"n-best must be from 1 to {MAX_NBEST}, not {nbest}")
        if isinstance(grammar, Grammar) and model is not None:
            raise MynaError("a Grammar already has its model; give the model to Grammar()")
        self.grammar = grammar if isinstance(grammar, Grammar) else Grammar(grammar, model)
        self._judge, self._pauses = Judge(self.grammar, threshold, nbest), pauses
        self._stream = UtteranceStream(self.grammar.model, self._judge.streaming_decoder(pauses))
        self._accepted: Accepted | None = None

    @property
    def threshold(self) -> float:
        return self._judge.threshold

    @threshold.setter
    def threshold(self, threshold: float) -> None:
        self._judge.threshold = threshold

    def reset(self) -> None:
        """Forgets the stream so far."""
        self._stream.start()
        self._accepted = None

    def _results(self, utterances: Iterable[Utterance]) -> list[Result]:
        results: list[Result] = []
        for utterance in utterances:
            more, self._accepted = take_turn(utterance, self._judge, self._accepted, self._pauses.amend)
            results += more
        return results

    def feed(self, samples: Int16s) -> list[Result]:
        """Takes the stream's next 16 kHz mono int16 samples, any number, and returns the utterances that they end."""
        return self._results(self._stream.feed(samples))

    def partial(self) -> Partial | None:
        """The words so far of the utterance in hand, if one has begun."""
        hypothesis = self._stream.decoder.partial()
        return self._judge.partial(hypothesis) if hypothesis else None

    def finish(self) -> list[Result]:
        """Ends the stream, returns its last utterances and makes ready for another."""
        results = self._results(self._stream.finish())
        self._accepted = None
        return results

    def stream(self, chunks: Iterable[Int16s], partials: bool = False) -> Iterator[Result | NoSpeech | Partial]:
        """Yields the events of a whole new stream as they happen. A stream with no utterance ends with NoSpeech."""
        self.reset()
        spoken, shown = False, ""
        for chunk in chunks:
            for result in self.feed(chunk):
                spoken, shown = True, ""
                yield result
            if partials and (partial := self.partial()) and partial.text not in ("", shown):
                shown = partial.text
                yield partial
        last = self.finish()
        yield from last if last or spoken else [NoSpeech()]

    def recognize(self, audio: Source | Int16s, channel: int | None = None) -> list[Result | NoSpeech]:
        """The results of a file, or of 16 kHz mono int16 samples. Raises AudioError for a file that cannot be read."""
        chunks = [audio] if isinstance(audio, np.ndarray) else stream_audio(audio, channel=channel)
        return [event for event in self.stream(chunks) if not isinstance(event, Partial)]
