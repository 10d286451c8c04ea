"""Both pages in headless Chromium at 800x480, with recordings through the virtual microphone."""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from helpers import EXAMPLES, hiss, knock, manifest_rows, synthesised
from myna.audio.files import read_audio
from running_daemon import RunningDaemon

pytest.importorskip("playwright", reason="needs the browser extra")
pytest.importorskip("pyaudio", reason="needs the mic extra")

from playwright.sync_api import expect

from browser import CHROMIUM, small_screen
from virtual_microphone import SpeakingMicrophone

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
expect.set_options(timeout=30_000)

PIN, TOKEN = "271828", "0123456789abcdef"
MARGIN_SAMPLES = 4000
MARKUP = "<img src=x onerror=alert(1)>"
# Notes each live pitch line and each text of the kiosk's words, however briefly it shows.
WATCH = """window.seen = [];
new MutationObserver(() => seen.push(window.live?.getAttribute("d") ?? window.words?.textContent))
    .observe(document.body, {subtree: true, childList: true, attributes: true})"""


@pytest.fixture(scope="module")
def tab():
    with small_screen() as page:
        yield page


class Stand:
    """A daemon, its microphone and a screen."""

    def __init__(self, stack, page, shared, folder):
        self._stack, self.page, self.folder = stack, page, folder
        self.microphone = SpeakingMicrophone(shared, folder)
        self.faults, self.addresses = [], []
        listeners = {
            "pageerror": lambda error: self.faults.append(error),
            "console": lambda line: self.faults.extend([line.text] * ("Content Security" in line.text)),
            "request": lambda request: self.addresses.append(request.url.removeprefix("blob:")),
            "dialog": lambda dialog: dialog.accept(),
        }
        for event, listener in listeners.items():
            page.on(event, listener)
            stack.callback(page.remove_listener, event, listener)

    def open(self, config, path):
        environment = self.microphone.environment | {"XDG_DATA_HOME": str(self.folder)}
        self.daemon = self._stack.enter_context(RunningDaemon("-c", config, "--mic", "usb", environment=environment))
        self._stack.callback(self.page.goto, "about:blank")
        self.page.goto(self.daemon.ready["url"] + path)
        expect(self.page.locator("#state")).to_have_text(re.compile("Ready|Waiting"))
        self.page.evaluate(WATCH)

    def configure(self, settings, path):
        (self.folder / "myna.yaml").write_text(settings)
        self.open(self.folder / "myna.yaml", path)

    def say(self, samples):
        """Without the long silences around it, which would pass in real time."""
        first, *_, last = np.flatnonzero(samples > samples.max() / 10)
        self.microphone.say(samples[max(0, first - MARGIN_SAMPLES) : last + MARGIN_SAMPLES])

    def shows(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text, use_inner_text=True)

    def reach(self, name):
        """By the Tab key alone."""
        control = self.page.get_by_role("button", name=name).or_(self.page.get_by_role("textbox", name=name))
        expect(control).to_be_enabled()
        for _ in range(40):
            if control.evaluate("control => control === document.activeElement"):
                return self.page.keyboard
            self.page.keyboard.press("Tab")
        raise AssertionError(f"the keyboard cannot reach {name}")

    def press(self, name):
        self.reach(name).press("Enter")

    def type(self, name, text):
        self.reach(name).insert_text(text)
        self.page.keyboard.press("Enter")

    def fits(self, name):
        """Nothing needs scrolling. With SCREENSHOTS set to a folder, it also takes pictures."""
        assert self.page.evaluate(
            "[...document.querySelectorAll('html, main, #query')]"
            ".every((box) => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight)"
        )
        if folder := os.environ.get("SCREENSHOTS"):
            for suffix, width, height in (("-laptop", 1366, 768), ("", 800, 480)):
                self.page.set_viewport_size({"width": width, "height": height})
                self.page.screenshot(path=Path(folder, f"{name}{suffix}.png"))


@pytest.fixture
def stand(tab, shared, tmp_path):
    with ExitStack() as stack:
        yield (stand := Stand(stack, tab, shared, tmp_path))
    assert stand.faults == []
    assert all(each.startswith(stand.daemon.ready["url"]) for each in stand.addresses)
    assert not [line for line in stand.daemon.log if "Traceback" in line]


def command(shared, word):
    folder = shared / "data/en-commands"
    return read_audio(folder / next(row["path"] for row in manifest_rows(folder / "test.tsv") if row["text"] == word))


def test_the_kiosk_shows_words_meaning_examples_and_a_lost_microphone(stand, shared, beijing):
    coffee = shared / "data/en-coffee"
    stand.configure(f"grammar: {coffee}/coffee.yaml", "/")
    order = min(manifest_rows(coffee / "test.tsv"), key=lambda row: float(row["seconds"]))
    stand.say(read_audio(coffee / order["path"]))
    stand.shows("#meaning", "orderDrink")
    for value in json.loads(order["slots"]).values():
        stand.shows("#meaning", value)
    assert any(re.fullmatch(r"\w.* …", each) for each in stand.page.evaluate("seen"))
    expect(stand.page.locator("#edit")).to_be_hidden()
    stand.fits("kiosk-understood")
    stand.say(read_audio(beijing))
    stand.shows("#words", "Sorry")
    expect(stand.page.locator("#examples li:visible")).to_have_count(4)
    stand.fits("kiosk-rejected")
    stand.microphone.unplug()
    stand.shows("#fault", "The microphone is lost")
    stand.fits("kiosk-lost")


def test_the_kiosk_follows_a_turn_asks_for_one_slot_and_ignores_a_noise(stand):
    stand.configure(f"grammar: {EXAMPLES}/tickets.yaml", "/")
    stand.say(np.concatenate([synthesised("fare"), hiss(1.6), synthesised("for-two-people")]))
    stand.shows("#words", "manchester for two people")
    stand.shows("#meaning", "count")
    stand.say(np.concatenate([hiss(0.5), synthesised("fare"), hiss(1.6), synthesised("no-wait")]))
    stand.shows("#words", "I have dropped that")
    stand.fits("kiosk-withdrawn")
    stand.say(synthesised("luton"))
    stand.shows("#words", "which destination")
    stand.fits("kiosk-question")
    stand.microphone.say(np.concatenate([knock(), hiss(1)]))
    stand.page.wait_for_timeout(2500)
    stand.shows("#words", "which destination")


def test_a_grammar_is_edited_and_tried_by_keyboard_and_voice(stand, shared):
    shutil.copy(EXAMPLES / "tickets.yaml", stand.folder)
    stand.configure(f"grammar: tickets.yaml\ngrammar_editing: true\nmode: push\ntoken: {TOKEN}", f"/#token={TOKEN}")
    stand.press("Edit grammar")
    stand.shows("#findings", "In use")
    stand.page.locator("#source").fill("intents:\n  go: ['(to blorpington']")
    stand.shows("#findings .mistake", "line 2")
    slots = f"slots: {{town: [{{say: blorpington, value: '{MARKUP}'}}]}}"
    stand.page.locator("#source").fill(f"intents:\n  go: ['to {{town}}']\n  count: ['{{1..9:n}}']\n{slots}")
    stand.type("A sentence to try", "To Blorpington!")
    stand.shows("#findings", "guessed blorpington: B L")
    stand.shows("#meaning", MARKUP)
    stand.fits("kiosk-editor")
    stand.press("Speak")
    stand.shows("#state", "Listening")
    stand.say(command(shared, "seven"))
    stand.shows("#meaning", "7")
    stand.press("Save")
    stand.shows("#findings", "Saved")
    assert "blorpington" in (stand.folder / "tickets.yaml").read_text()


def test_the_railway_example_asks_for_a_missing_slot(stand, shared):
    stand.open(EXAMPLES / "railway/myna.yaml", "/")
    with subprocess.Popen([sys.executable, EXAMPLES / "railway/enquiry.py", stand.daemon.ready["url"]]) as client:
        try:
            stand.shows("#reply", "Ask about trains")
            stand.fits("kiosk-idle")
            stand.say(synthesised("fare"))
            stand.shows("#reply", "How many are travelling?")
            stand.fits("kiosk")
            stand.say(command(shared, "seven"))
            stand.shows("#reply", "7 to Manchester: £84.00.")
            assert stand.daemon.call("GET", "/health")[1]["grammar"] == "enquiry"
        finally:
            client.terminate()


def test_a_teacher_sets_a_lesson_and_a_learner_practises_it_by_keyboard(stand, shared, beijing):
    page, lesson = stand.page, stand.folder / "=cities.csv"
    stand.configure(f"teacher_pin: {PIN}", "/classroom")
    stand.press("Teacher")
    stand.type("Teacher's PIN", "000000")
    stand.shows("#problem", "PIN is wrong")
    stand.fits("teacher-lock")
    stand.type("Teacher's PIN", PIN)
    for rows, selector, words in (
        ("行", "#problem", "=cities.csv:2: is 行 read xíng or háng?"),
        (f"背景,,{MARKUP}\n北京", "#added", "2 items"),
    ):
        lesson.write_text(f"characters,pinyin,meaning\n{rows}")
        with page.expect_file_chooser() as chooser:
            stand.press("Add a lesson")
        chooser.value.set_files(lesson)
        stand.shows(selector, words)

    page.keyboard.press("Escape")
    stand.type("A new name", MARKUP)
    stand.shows("#offered", "Tone pairs")
    stand.fits("classroom-lessons")
    stand.press("=cities")
    stand.shows("#advice", MARKUP)
    stand.say(read_audio(beijing))
    expect(page.locator("#verdicts div")).to_have_text(["✗ Wrong: heard tone 3", "✗ Wrong: heard tone 1"])
    stand.shows("#advice", "Your pitch")
    assert any(each and each.count("L") > 5 for each in page.evaluate("seen"))
    stand.fits("classroom-wrong")
    stand.press("Hear it corrected")
    stand.daemon.wait_for(status="state", muted=True)
    stand.daemon.wait_for(status="state", muted=False)
    stand.press("Next")
    stand.shows("#syllables", "běi")

    # The disk takes nothing more, and practice goes on.
    resource.prlimit(stand.daemon.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    stand.say(read_audio(beijing))
    expect(page.locator("#verdicts div")).to_have_text(["✓ Right"] * 2)
    stand.shows("#warning", "Progress is not being saved")
    stand.fits("classroom-full-disk")
    resource.prlimit(stand.daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    stand.press("Next")
    stand.shows("#syllables", "bèi")
    stand.say(read_audio(beijing.with_name("bei4_jing3-04.opus")))
    expect(page.locator("#warning")).to_be_hidden()
    stand.press("Next")
    stand.shows("#score", "1 of 2 right the first time")

    page.keyboard.press("Escape")
    stand.shows("#learners", MARKUP)
    stand.fits("classroom-names")
    stand.press("Teacher")
    stand.type("Teacher's PIN", PIN)
    stand.press(MARKUP)
    stand.shows("#rows", "67%")
    stand.shows("#confused", "3 said as 1 (1), 4 said as 3 (1)")
    stand.fits("teacher")
    with page.expect_download() as download:
        stand.press("Export CSV")
    assert download.value.path().read_text().count(f'"{MARKUP}"') == 6
    stand.press("Delete learner")
    expect(page.locator("#rows tr")).to_have_count(1)
    assert {each.name for each in (stand.folder / "myna").rglob("*.*")} == {"progress.sqlite3", "=cities.csv"}
