"""What a teacher sees: progress, which tones are confused, and every verdict as CSV."""

import codecs
import csv
import io
import sqlite3
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from myna.classroom.lessons import Lesson
from myna.classroom.progress import Progress
from myna.tones.classifier import TONES

RECENT_ATTEMPTS = 20
EXPORT = """
SELECT name AS learner, datetime(unix_time, 'unixepoch', 'localtime') AS time, lesson, id AS attempt, characters,
    pinyin, place, syllable, wanted AS wanted_tone, heard AS heard_tone,
    CASE syllables.correct WHEN 1 THEN 'right' WHEN 0 THEN 'wrong' ELSE 'unclear' END AS verdict
FROM learners JOIN attempts ON learner = key JOIN syllables ON attempt = id ORDER BY key, id, place
"""


def _learner_report(database: sqlite3.Connection, key: str, lessons: Iterable[Lesson]) -> dict[str, Any]:
    graded = database.execute(
        "SELECT lesson, characters, pinyin, correct FROM attempts WHERE learner = ? AND correct NOTNULL ORDER BY id",
        [key],
    ).fetchall()
    verdicts = [correct for *_, correct in graded]
    latest = {tuple(item): correct for *item, correct in graded}
    confusions = np.zeros((TONES, TONES), int)
    for wanted, heard, count in database.execute(
        "SELECT wanted, heard, count(*) FROM attempts JOIN syllables ON attempt = id "
        "WHERE learner = ? AND syllables.correct IS NOT NULL GROUP BY wanted, heard",
        [key],
    ):
        confusions[wanted - 1, heard - 1] = count
    return {
        "attempts": len(verdicts),
        "right": sum(verdicts),
        "recent_attempts": len(verdicts[-RECENT_ATTEMPTS:]),
        "recent_right": sum(verdicts[-RECENT_ATTEMPTS:]),
        "known_items": [
            sum(latest.get((lesson.name, item.characters, item.pinyin), 0) for item in lesson.items)
            for lesson in lessons
        ],
        "confusions": confusions.tolist(),
    }


def class_report(progress: Progress, lessons: Sequence[Lesson]) -> dict[str, Any]:
    """The class's figures are the sums of the learners'. An item is known if its latest verdict was right."""
    with progress.transaction() as database:
        learners = [
            {"name": name, "last_unix_time": last, **_learner_report(database, key, lessons)}
            for key, name, last in database.execute(
                "SELECT key, name, max(unix_time) FROM learners JOIN attempts ON learner = key GROUP BY 1 ORDER BY 1"
            ).fetchall()
        ]
        nobody = _learner_report(database, "", lessons)
    whole = {figure: np.sum([each[figure] for each in (nobody, *learners)], axis=0).tolist() for figure in nobody}
    return {"learners": learners, "class": whole}


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, even in quotes; an apostrophe keeps it text."""
    formula = isinstance(cell, str) and unicodedata.normalize("NFKC", cell).lstrip().startswith(tuple("=+-@"))
    return f"'{cell}" if formula else cell


def export_csv(progress: Progress) -> bytes:
    """A row for each syllable. Excel needs the byte order mark to read it as UTF-8."""
    content = io.BytesIO()
    writer = csv.writer(codecs.getwriter("utf-8-sig")(content), quoting=csv.QUOTE_NONNUMERIC)
    with progress.transaction() as database:
        rows = database.execute(EXPORT)
        writer.writerow(name for name, *_ in rows.description)
        writer.writerows(map(_inert, row) for row in rows)
    return content.getvalue()
