"""The classroom: how soon its page shows a verdict, how good the corrected tones are, and what kills destroy."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from browser import small_screen
from killed_writes import kill_during_writes
from measuring import measure_parts, read_rows
from myna.audio.capture_process import BLOCK_SECONDS
from myna.audio.files import read_at_most, read_audio
from myna.classroom.drill import Drill
from myna.classroom.lessons import Item, Lesson
from myna.classroom.progress import Learner
from myna.features.frontend import SAMPLE_RATE_HZ
from myna.tones.grader import ToneGrader
from running_daemon import RunningDaemon
from virtual_microphone import SpeakingMicrophone

SETS = ("cmguo", "dspspeech", "lingualibre")
TIMED_WORDS = 20  # of each set
CORRECTED_WORDS = 150
KILLS = 200
# Notes the frame in which a verdict is first painted.
WATCH = """new MutationObserver(() => {
    if (verdicts.children.length) requestAnimationFrame(() => (window.shown ??= Date.now()));
}).observe(verdicts, {childList: true})"""

Figures = Iterator[tuple[str, object]]


def _words(shared: Path, name: str, count: int) -> list[dict[str, str]]:
    """Spread evenly over the set."""
    rows = read_rows(shared / f"data/cmn-{name}/test.tsv")
    return [rows[at] for at in np.linspace(0, len(rows) - 1, count).astype(int)]


def measure_delay(shared: Path, scratch: Path) -> Figures:
    """The end of speech is the last syllable's end as the grader gives it for the file."""
    grader, microphone, delays_ms, missed = ToneGrader(), SpeakingMicrophone(shared, scratch), [], 0
    rows = [row for name in SETS for row in _words(shared, name, TIMED_WORDS)]
    lessons = scratch / "myna/classroom/lessons"
    lessons.mkdir(parents=True)
    for number, row in enumerate(rows):
        (lessons / f"word {number}.csv").write_text(f"pinyin\n{row['pinyin']}\n")
    environment = microphone.environment | {"XDG_DATA_HOME": str(scratch)}
    with RunningDaemon("--mic", "usb", environment=environment) as daemon, small_screen() as page:
        daemon.wait_for(state="open")
        page.goto(daemon.ready["url"] + "/classroom")
        page.evaluate(WATCH)
        for number, row in enumerate(rows):
            page.get_by_label("A new name").fill("learner")
            page.keyboard.press("Enter")
            page.get_by_role("button", name=f"word {number} 1 items").click()
            page.get_by_text("Say it aloud").wait_for()
            page.evaluate("window.shown = undefined")
            samples = read_audio(row["path"])
            syllables = grader.grade(samples, row["pinyin"]).syllables
            time.sleep(0.5)
            microphone.say(samples)
            # The device hands these samples over with its next block, as if they had begun up to a block ago.
            began = time.time() - BLOCK_SECONDS
            time.sleep(len(samples) / SAMPLE_RATE_HZ + 1.5)
            if syllables and (shown_ms := page.evaluate("window.shown")):
                delays_ms.append(shown_ms - 1000 * (began + syllables[-1].end))
            else:
                missed += 1
            page.keyboard.press("Escape")
    median, late = np.percentile(delays_ms, [50, 90])
    yield "ms from the end of speech to the painted verdict", f"median {median:.0f}, 90% within {late:.0f}"
    yield "Words with no verdict", f"{missed} of {len(rows)}"
    yield "Load average, and cores", f"{os.getloadavg()[0]:.1f}, {os.cpu_count()}"


def measure_corrections(shared: Path, _: Path) -> Figures:
    """Asks for another tone on one syllable of each word, and grades the corrected sound as a new attempt."""
    grader, chance = ToneGrader(), np.random.default_rng(0)
    for name in SETS:
        verdicts = Counter[bool]()
        for row in _words(shared, name, CORRECTED_WORDS):
            prompt = grader.read_prompt(row["pinyin"])
            place = int(chance.integers(len(prompt)))
            prompt[place] = replace(
                prompt[place], tones=(int(chance.choice(np.setdiff1d([1, 2, 3, 4], prompt[place].tones))),)
            )
            drill = Drill(grader, Lesson("", "", [Item("", "", tuple(prompt))]), Learner(), print)
            drill.hear(read_audio(row["path"]))
            if drill.recording and drill.recording.syllables[place].correct is False:
                again = grader.grade(read_at_most(drill.recording.wav(corrected=True), 60), prompt).syllables
                verdicts[bool(again and again[place].correct)] += 1
        yield f"Wrong tones graded right once corrected, {name}", f"{verdicts[True]} of {verdicts.total()}"


def measure_kills(_: Path, scratch: Path) -> Figures:
    yield from ((name.capitalize(), count) for name, count in kill_during_writes(scratch, KILLS).items())


PARTS = {"delay": measure_delay, "corrections": measure_corrections, "kills": measure_kills}


if __name__ == "__main__":
    measure_parts(__doc__, PARTS)
