"""Learners, their voice ranges and their verdicts, in SQLite. Nothing of the sound is kept."""

import logging
import sqlite3
import time
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple, dataclass, field
from pathlib import Path

from myna.base.errors import MynaError
from myna.base.saving import make_private_folder
from myna.classroom.folder import DATABASE, put_in_order
from myna.tones import voices
from myna.tones.voices import Voice, VoiceStore, name_key

log = logging.getLogger(__name__)

SCHEMA_VERSION = 1
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS learners (
    key TEXT PRIMARY KEY, name TEXT NOT NULL,
    voice_syllables INTEGER NOT NULL, mean_semitones REAL NOT NULL, variance REAL NOT NULL);
CREATE TABLE IF NOT EXISTS attempts (
    id INTEGER PRIMARY KEY, learner TEXT NOT NULL REFERENCES learners ON DELETE CASCADE, unix_time INTEGER NOT NULL,
    lesson TEXT NOT NULL, characters TEXT NOT NULL, pinyin TEXT NOT NULL, correct INTEGER);
CREATE INDEX IF NOT EXISTS attempts_by_learner ON attempts (learner, lesson);
CREATE TABLE IF NOT EXISTS syllables (
    attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE, place INTEGER NOT NULL, syllable TEXT NOT NULL,
    wanted INTEGER NOT NULL, heard INTEGER NOT NULL, correct INTEGER, PRIMARY KEY (attempt, place)) WITHOUT ROWID;
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""
# EXTRA also syncs the journal's removal, without which a power cut could undo a finished commit.
SETTINGS = "PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
LOCK_SECONDS = 2
MOST_UNSAVED = 2000
MOST_LEARNERS = 500
LONGEST_NAME = 40

Histories = dict[tuple[str, str], list[bool]]  # by characters and pinyin; oldest verdict first


class StoreError(MynaError):
    """The database cannot be read or written."""


@dataclass(frozen=True)
class Attempt:
    learner: str
    voice: Voice  # as known after it
    lesson: str
    characters: str
    pinyin: str
    correct: bool | None
    syllables: list[tuple[str, int, int, bool | None]]  # pinyin, wanted tone, heard tone, verdict
    unix_time: int = field(default_factory=lambda: int(time.time()))


@dataclass(frozen=True)
class Learner:
    name: str | None = None  # a guest has none, and nothing is kept
    voice: Voice = field(default_factory=Voice)
    histories: Histories = field(default_factory=dict)  # in one lesson


def _tidy(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    kinds = {unicodedata.category(each) for each in name}
    if len(name) > LONGEST_NAME or kinds <= {"Cf", "Zs"} or kinds & {"Cc", "Cs"}:
        raise MynaError(f"a name has 1 to {LONGEST_NAME} printable characters")
    return name


def _insert(database: sqlite3.Connection, attempt: Attempt) -> None:
    key = name_key(attempt.learner)
    database.execute(
        "INSERT INTO learners VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET "
        "voice_syllables = excluded.voice_syllables, mean_semitones = excluded.mean_semitones, "
        "variance = excluded.variance",
        (key, attempt.learner, *astuple(attempt.voice)),
    )
    row = (key, attempt.unix_time, attempt.lesson, attempt.characters, attempt.pinyin, attempt.correct)
    number = database.execute("INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
    syllables = [(number, place, *each) for place, each in enumerate(attempt.syllables, 1)]
    database.executemany("INSERT INTO syllables VALUES (?, ?, ?, ?, ?, ?)", syllables)


class Progress:
    """What a learner needs never fails for the disk's sake: `warning` says why, and attempts wait in memory."""

    def __init__(self, classroom: Path) -> None:
        put_in_order(classroom)
        self.path = classroom / DATABASE
        self.warning: str | None = None
        self._unsaved: deque[Attempt] = deque(maxlen=MOST_UNSAVED)
        self._speakers = VoiceStore(voices.default_folder())

    @contextmanager
    def transaction(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """Opens the file anew each time, so that a disk that is mended works at once. Only writing creates it."""
        try:
            if writing and not self.path.exists():
                make_private_folder(self.path.parent)
                self.path.touch(0o600)  # SQLite would let everyone read it. Its journal takes the same mode.
                put_in_order(self.path.parent)
            file = self.path if writing or (self.path.exists() and self.path.stat().st_size) else ":memory:"
            with closing(sqlite3.connect(file, timeout=LOCK_SECONDS)) as database, database:
                database.executescript(SETTINGS)
                [version] = database.execute("PRAGMA user_version").fetchone()
                if version == 0:
                    database.executescript(SCHEMA)
                elif version != SCHEMA_VERSION:
                    raise sqlite3.DatabaseError(f"it has schema {version}, and this Myna reads {SCHEMA_VERSION}")
                database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield database
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"{self.path.name}: {getattr(error, 'strerror', None) or error}") from error

    @contextmanager
    def _warning_on_failure(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            if not self.warning:
                log.warning("cannot keep progress in %s/%s", self.path.parent, error)
            self.warning = f"Progress is not being saved ({error}). You can go on practising."

    def names(self) -> list[str]:
        names = {name_key(each.learner): each.learner for each in self._unsaved}
        with self._warning_on_failure(), self.transaction() as database:
            names |= dict(database.execute("SELECT key, name FROM learners"))
        return [names[key] for key in sorted(names)]

    def learner(self, name: str | None, lesson: str) -> Learner:
        """A new learner starts with the range that `--speaker` has learned for that name, if any."""
        if name is None:
            return Learner()
        name, known = _tidy(name), {name_key(each): each for each in self.names()}
        key, voice = name_key(name), Voice()
        if key not in known and len(known) >= MOST_LEARNERS:
            raise MynaError(f"there are already {MOST_LEARNERS} learners; the teacher can delete some")
        with suppress(MynaError):
            voice = self._speakers.load(name)
        histories: Histories = defaultdict(list)
        with self._warning_on_failure(), self.transaction() as database:
            for _, _, *learned in database.execute("SELECT * FROM learners WHERE key = ?", [key]):
                voice = Voice(*learned)
            for characters, pinyin, correct in database.execute(
                "SELECT characters, pinyin, correct FROM attempts "
                "WHERE learner = ? AND lesson = ? AND correct IS NOT NULL ORDER BY id",
                (key, lesson),
            ):
                histories[characters, pinyin].append(bool(correct))
        return Learner(known.get(key, name), voice, histories)

    def record(self, attempt: Attempt) -> None:
        """One transaction, which also takes any attempts that the disk refused earlier."""
        self._unsaved.append(attempt)
        self._save()

    def close(self) -> None:
        """Gives the attempts that are waiting their last chance."""
        if self._unsaved:
            self._save()
        if self._unsaved:
            log.error("attempts lost, since %s still cannot be written: %d", self.path, len(self._unsaved))

    def _save(self) -> None:
        with self._warning_on_failure():
            with self.transaction(writing=True) as database:
                for each in self._unsaved:
                    _insert(database, each)
            self._unsaved.clear()
            self.warning = None

    def delete(self, name: str) -> None:
        """Overwrites the learner's rows, and removes the `--speaker` file of that name. Raises StoreError."""
        key = name_key(name)
        if key not in map(name_key, self.names()):
            raise MynaError(f"there is no learner '{name}'")
        self._unsaved = deque((each for each in self._unsaved if name_key(each.learner) != key), MOST_UNSAVED)
        with self.transaction(writing=True) as database:
            database.execute("DELETE FROM learners WHERE key = ?", [key])
            self._speakers.delete(name)
