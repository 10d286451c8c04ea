"""What the daemon can listen for. Building one is slow and may fail, so it happens away from the audio."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from myna.base.arrays import Int16s
from myna.base.documents import read_text
from myna.base.errors import DocumentError, GrammarError
from myna.decoder.decoder import Decoder
from myna.grammar import Grammar
from myna.grammar.lists import Entries
from myna.live.config import Config
from myna.mandarin.prompts import PromptSyllable
from myna.model.acoustic_model import Model
from myna.model.loading import load_model
from myna.recognition.judgement import Judge
from myna.recognition.wake import WakePhrase
from myna.tones.events import ToneResult
from myna.tones.grader import ToneGrader

if TYPE_CHECKING:
    from myna.classroom.drill import Drill

SlotLists = Mapping[str, Entries]


@dataclass(frozen=True, eq=False)
class Query:
    """A named grammar. It keeps its text, so that new slot values never pick up a half-edited file."""

    name: str
    path: Path
    text: str
    slots: SlotLists
    grammar: Grammar
    config: Config
    judge: Judge
    decoder: Decoder
    file_text: str  # from which `text` came; the two differ after an edit that was not saved

    @property
    def model(self) -> Model:
        return self.grammar.model

    @staticmethod
    def build(name: str, path: Path, text: str, slots: SlotLists, model: Model | None, config: Config) -> Query:
        judge = Judge(grammar := Grammar(path, model, text, slots), config.threshold, config.nbest)
        return Query(name, path, text, slots, grammar, config, judge, judge.streaming_decoder(config.pauses), text)

    @staticmethod
    def keeping(slots: SlotLists, name: str, path: Path, text: str, model: Model | None, config: Config) -> Query:
        """With those of `slots` for which the text still has a list."""
        if slots:
            with suppress(GrammarError):  # a list has gone, or the text has a mistake that is met again below
                return Query.build(name, path, text, slots, model, config)
        query = Query.build(name, path, text, {}, model, config)
        kept = {key: values for key, values in slots.items() if key in query.grammar.lists}
        return query.with_values(kept) if kept else query

    def with_values(self, slots: SlotLists) -> Query:
        query = Query.build(self.name, self.path, self.text, {**self.slots, **slots}, self.model, self.config)
        return replace(query, file_text=self.file_text)


@dataclass(frozen=True, eq=False)
class Practice:
    grader: ToneGrader
    prompt: Sequence[PromptSyllable]
    decoder: Decoder
    grade: Callable[[Int16s], ToneResult]
    say: str | None = None
    speaker: str | None = None

    @property
    def model(self) -> Model:
        return self.grader.model.acoustic

    @staticmethod
    def build(grader: ToneGrader, say: str | None = None, speaker: str | None = None) -> Practice:
        if speaker is not None:
            grader.voice_of(speaker)  # refuses a bad name now, not at each attempt
        prompt = grader.syllables_of(say)
        grade = partial(grader.grade, say=prompt, speaker=speaker)
        return Practice(grader, prompt, grader.decoder(prompt), grade, say, speaker)

    @staticmethod
    def of_drill(drill: Drill, grade: Callable[[Int16s], ToneResult]) -> Practice | None:
        """For the drill's present item, if it has one."""
        grader, item = drill.grader, drill.item
        return Practice(grader, item.prompt, grader.decoder(item.prompt), grade) if item else None


@dataclass
class Tasks:
    """All that one configuration provides."""

    config: Config
    queries: dict[str, Query] = field(default_factory=dict)
    wake: WakePhrase | None = None
    practice: Practice | None = None  # made when it is first needed, for it loads another model

    @staticmethod
    def build(config: Config, earlier: Tasks | None = None) -> Tasks:
        """Slot values and the tone prompt that were set through the API carry over from `earlier`."""
        built, model = Tasks(config), load_model(config.model) if config.model else None
        for name, path in config.grammars.items():
            try:
                text = read_text(path)
            except DocumentError as error:
                raise GrammarError(error.located_in(str(path))) from None
            slots = earlier.queries[name].slots if earlier and name in earlier.queries else {}
            built.queries[name] = Query.keeping(slots, name, path, text, model, config)
        if config.wake_phrase:
            model = next((each.model for each in built.queries.values()), model) or load_model("en")
            built.wake = WakePhrase(model, config.wake_phrase, config.wake_pronunciations)
        if earlier and (old := earlier.practice):
            built.practice = Practice.build(ToneGrader(config.tone_model), old.say, old.speaker)
        elif config.mode == "tones":
            built.practice = Practice.build(ToneGrader(config.tone_model))
        return built
