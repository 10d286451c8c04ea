"""Speech in, the tone of each syllable and its grade out."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from myna.audio.files import Source, read_at_most
from myna.audio.recent import RecentAudio
from myna.base.arrays import Floats, Int16s
from myna.decoder.decoder import Decoder
from myna.decoder.pauses import Pauses
from myna.decoder.stream import UtteranceStream
from myna.features.frontend import FIRST_FRAME_SECONDS, FRAME_SECONDS, SAMPLE_RATE_HZ, log_mel
from myna.features.pitch import pitch
from myna.mandarin.prompts import PromptSyllable
from myna.mandarin.sandhi import expected_tones
from myna.model.folder import reporting_damage
from myna.tones.classifier import ToneModel
from myna.tones.events import GradedSyllable, NoTones, NotThePrompt, ToneResult, Tones
from myna.tones.features import profile
from myna.tones.hints import COULD_NOT_HEAR, hint
from myna.tones.segmenting import LONGEST_SECONDS, Segment, Segmenter, true_spans
from myna.tones.tracks import PITCH, STRENGTH, VOICED, measure_tracks
from myna.tones.voices import Voice, VoiceStore, default_folder

log = logging.getLogger(__name__)

# A tone is marked wrong only when all the right ones together are less likely than this.
BENEFIT_OF_THE_DOUBT = 0.15
# A syllable with fewer frames that are voiced and this periodic has no voice.
WEAKEST_PERIODICITY = 0.6
FEWEST_PERIODIC_FRAMES = 2
SURE_WITHOUT_VOICE = 0.5
# The creak in the middle of a third tone can sound like a short silence.
PAUSES = Pauses(closed=0.16, falling=0.8, open=0.8)

Prompt = str | Sequence[PromptSyllable] | None  # as typed, or as already read


def _has_voice(tracks: Floats) -> bool:
    return bool(np.sum(tracks[:, VOICED] * tracks[:, STRENGTH] >= WEAKEST_PERIODICITY) >= FEWEST_PERIODIC_FRAMES)


def _graded(
    segment: Segment, chances: Floats, points: Floats, clear: bool, voiced: bool, expected: list[int]
) -> GradedSyllable:
    """A syllable that creak or haste has left without a voice may pass on a sure guess, but never fails."""
    tone = int(chances.argmax()) + 1
    start, end = (round(FIRST_FRAME_SECONDS + FRAME_SECONDS * frame, 2) for frame in (segment.start, segment.end))
    correct, advice = None, None
    if expected and tone not in expected:
        doubtful = not voiced or sum(chances[each - 1] for each in expected) >= BENEFIT_OF_THE_DOUBT
    else:
        doubtful = not voiced and chances.max() < SURE_WITHOUT_VOICE
    if doubtful or not clear:
        advice = COULD_NOT_HEAR
    elif expected:
        correct = tone in expected
        nearest = max(expected, key=lambda each: chances[each - 1])
        advice = None if correct else hint(nearest, points[:, PITCH], end - start)
    contour_hz = np.round(100 * 2 ** (points[:, PITCH].astype(float) / 12), 1).tolist()
    confidence = round(float(chances.max()), 3)
    return GradedSyllable(segment.pinyin, start, end, tone, confidence, expected, correct, advice, contour_hz)


class ToneGrader:
    """Hears Mandarin tones and grades them against a prompt. It belongs to one thread.

    `voices` is the folder where named speakers' ranges are kept.
    """

    def __init__(self, model: str | os.PathLike[str] = "cmn", voices: str | os.PathLike[str] | None = None) -> None:
        self.model = ToneModel(model)
        self.segmenter = Segmenter(self.model.acoustic, self.model.dictionary.common_syllables)
        self._voices = voices

    @property
    def _store(self) -> VoiceStore:
        return VoiceStore(Path(self._voices or default_folder()))

    def voice_of(self, speaker: str) -> Voice:
        return self._store.load(speaker)

    def read_prompt(self, say: str) -> list[PromptSyllable]:
        """Raises PromptError."""
        return self.model.dictionary.prompts.read(say)

    def syllables_of(self, say: Prompt) -> Sequence[PromptSyllable]:
        return self.read_prompt(say) if isinstance(say, str) else say or ()

    def grade(
        self, audio: Source | Int16s, say: Prompt = None, speaker: str | None = None, channel: int | None = None
    ) -> ToneResult:
        """Judges a file, or 16 kHz mono int16 samples. `say` is the prompt, in pinyin or characters.

        With a `speaker`, the range learned for that name is used and updated. Raises AudioError and PromptError.
        """
        prompt = self.syllables_of(say)
        voice = Voice() if speaker is None else self.voice_of(speaker)
        result, voice = self.judge(read_at_most(audio, LONGEST_SECONDS, channel), prompt, voice)
        if speaker is not None and isinstance(result, Tones):
            try:
                self._store.save(speaker, voice)
            except OSError as error:
                log.warning("cannot keep the speaker's range in %s: %s", self._store.folder, error.strerror)
        return result

    def judge(self, samples: Int16s, prompt: Sequence[PromptSyllable], voice: Voice) -> tuple[ToneResult, Voice]:
        """Also gives the voice as it is known after these samples. Nothing is stored."""
        log_mel_q8 = log_mel(samples)
        tracks = measure_tracks(pitch(samples), log_mel_q8)
        with reporting_damage(self.model.folder):
            # Only the toneless syllables go this way, so the prompt's tones cannot change what is heard.
            segments = self._segment(log_mel_q8, tracks, [each.pinyin for each in prompt])
            if not isinstance(segments, list):
                return segments, voice
            starts, ends = np.array([(each.start, each.end) for each in segments]).T
            profiles = profile(tracks, starts, ends, np.zeros(len(segments), np.intp))
            chances = self.model.chances(samples, profiles, [each.pinyin for each in segments], voice.pitch_range)
        # The classifier has learned the search's own boundaries. People are shown the corrected ones.
        spans = true_spans(segments, tracks, log_mel_q8)
        segments = [replace(each, start=start, end=end) for each, (start, end) in zip(segments, spans, strict=True)]
        starts, ends = np.array(spans).T
        profiles = profile(tracks, starts, ends, profiles.utterances)
        periodic = np.array([_has_voice(tracks[start:end]) for start, end in spans])
        clear = periodic.any() & np.array(
            [not prompt or each.fit >= self.model.worst_syllable_fit for each in segments]
        )
        expected = expected_tones(prompt, self.model.dictionary.look_up) if prompt else [[] for _ in segments]
        graded = map(
            _graded, segments, chances, profiles.points, clear.tolist(), periodic.tolist(), expected, strict=False
        )
        return Tones(list(graded)), voice.after_hearing(profiles.points[clear & periodic, :, PITCH])

    def _segment(self, log_mel_q8: Int16s, tracks: Floats, prompt: list[str]) -> list[Segment] | ToneResult:
        scores_q6 = self.segmenter.score(log_mel_q8)
        aligned = self.segmenter.align(scores_q6, prompt, len(tracks)) if prompt else None
        if aligned and aligned.fit >= self.model.worst_prompt_fit and self.segmenter.holds_speech(scores_q6):
            return aligned.segments
        found = self.segmenter.find(scores_q6, tracks)
        if not found:
            return NoTones()
        return NotThePrompt(" ".join(each.pinyin for each in found)) if prompt else found

    def decoder(self, say: Prompt) -> Decoder:
        """Finds where each attempt at the prompt ends, by the same rules as for a kiosk's queries."""
        prompt = [each.pinyin for each in self.syllables_of(say)] or None
        return Decoder(self.model.acoustic, *self.segmenter.graph_for(prompt), 1, PAUSES)

    def stream(self, chunks: Iterable[Int16s], say: Prompt = None, speaker: str | None = None) -> Iterator[ToneResult]:
        """Grades each attempt in an endless stream as it ends. Times count from each attempt's own start."""
        say = self.syllables_of(say)
        stream, recent = UtteranceStream(self.model.acoustic, self.decoder(say)), RecentAudio()
        for chunk in (each[at : at + SAMPLE_RATE_HZ] for each in chunks for at in range(0, len(each), SAMPLE_RATE_HZ)):
            recent.add(chunk)
            for utterance in stream.feed(chunk):
                yield self.grade(recent.around(*utterance.speech_samples), say, speaker)
        for utterance in stream.finish():
            yield self.grade(recent.around(*utterance.speech_samples), say, speaker)
