"""The lessons on offer: the included ones, by their names, and a teacher's own, by their files' names."""

import re
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from myna.base.documents import read_text
from myna.base.errors import DocumentError, MynaError, suggestion
from myna.base.saving import save_text
from myna.classroom.folder import LESSONS, put_in_order
from myna.classroom.lessons import SUFFIXES, Lesson, parse_lesson
from myna.tones.classifier import ToneModel

INCLUDED = {
    name: Path(__file__).with_name("included") / f"{name}.yaml"
    for name in ("four-tones", "tone-pairs", "sandhi", "first-words")
}
MOST_OWN_LESSONS = 100


class LessonLibrary:
    def __init__(self, classroom: Path, model: ToneModel) -> None:
        put_in_order(classroom)
        self._folder, self.model = classroom / LESSONS, model
        self._parse = lru_cache(len(INCLUDED) + MOST_OWN_LESSONS)(partial(parse_lesson, model=model))

    def read(self, path: Path, name: str) -> Lesson:
        try:
            return self._parse(read_text(path), name, path.name)
        except DocumentError as error:
            raise MynaError(error.located_in(path.name)) from None

    def own_files(self) -> dict[str, Path]:
        """Without the hidden files and lock files that office programs leave beside them."""
        with suppress(OSError):
            files = sorted(self._folder.iterdir())
            return {each.name: each for each in files if each.suffix.lower() in SUFFIXES and each.name[0] not in ".~"}
        return {}

    def lesson(self, name: str) -> Lesson:
        files = INCLUDED | self.own_files()
        if name not in files:
            raise MynaError(f"there is no lesson '{name}'{suggestion(name, files)}")
        return self.read(files[name], name)

    def survey(self) -> tuple[list[Lesson], dict[str, str]]:
        """The lessons that can be practised, and the mistakes in the others."""
        lessons, mistakes = [], {}
        for name, path in (INCLUDED | self.own_files()).items():
            try:
                lessons.append(self.read(path, name))
            except MynaError as error:
                mistakes[name] = str(error)
        return lessons, mistakes

    def add(self, file: str, text: str) -> Lesson:
        """Replaces a lesson of that name, unless the new one has a mistake."""
        if not re.fullmatch(r"[^.~/\\\x00-\x1f][^/\\\x00-\x1f]{0,79}", file):
            raise MynaError("a lesson's file name has up to 80 characters, no slash, and no dot or ~ at its start")
        if len(self.own_files().keys() - {file}) >= MOST_OWN_LESSONS:
            raise MynaError(f"there are already {MOST_OWN_LESSONS} lessons; remove one first")
        lesson = self._parse(text, file, file)
        try:
            save_text(self._folder / file, text)
        except OSError as error:
            raise MynaError(f"cannot save the lesson: {error.strerror}") from error
        put_in_order(self._folder.parent)
        return lesson

    def remove(self, file: str) -> None:
        if file not in self.own_files():
            raise MynaError(f"'{file}' is not one of the teacher's lessons")
        try:
            (self._folder / file).unlink()
        except OSError as error:
            raise MynaError(f"cannot remove the lesson: {error.strerror}") from error
