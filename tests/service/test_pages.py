"""Both pages in headless Chromium at 800x480, with recordings through the virtual microphone."""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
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

KEEP_STREAMS = """window.streams = [];
window.EventSource = class extends EventSource { constructor(url) { super(url); streams.push(this) } }"""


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
        self._start = partial(RunningDaemon, "-c", config, "--mic", "usb", environment=environment)
        self.daemon = self._stack.enter_context(self._start())
        self._stack.callback(self.page.goto, "about:blank")
        self.page.goto(self.daemon.ready["url"] + path)
        expect(self.page.locator("#state")).to_have_text(re.compile("Ready|Waiting"))
        self.page.evaluate(WATCH)

    def restart(self, meanwhile=lambda: None):
        self.daemon.__exit__()
        self.shows("#fault", "not answering")
        meanwhile()
        self.microphone.plug_in(hiss(0.1))  # or it would say everything again
        self.daemon = self._stack.enter_context(self._start("--port", self.daemon.port))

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


def test_the_kiosk_shows_words_meaning_examples_and_a_lost_microphone(stand, shared):
    coffee = shared / "data/en-coffee"
    stand.configure(f"grammar: {coffee}/coffee.yaml", "/")
    order = min(manifest_rows(coffee / "test.tsv"), key=lambda row: float(row["seconds"]))
    stand.say(read_audio(coffee / order["path"]))
    stand.shows("#meaning", "Order drink")
    for value in json.loads(order["slots"]).values():
        stand.shows("#meaning", re.compile(value, re.IGNORECASE))
    assert any(re.fullmatch(r"\w.* …", each) for each in stand.page.evaluate("seen"))
    expect(stand.page.locator("#edit")).to_be_hidden()
    stand.fits("kiosk-understood")
    stand.say(synthesised("other"))
    stand.shows("#query", "Sorry")
    stand.shows("#examples", "Brew a")
    stand.fits("kiosk-rejected")
    stand.microphone.unplug()
    stand.shows("#fault", "The microphone is lost")
    stand.fits("kiosk-lost")


def test_the_kiosk_follows_a_turn_and_ignores_a_noise(stand):
    stand.configure(f"grammar: {EXAMPLES}/tickets.yaml", "/")
    stand.shows("#words", "Where would you like to go?")
    stand.say(np.concatenate([synthesised("fare"), hiss(1.6), synthesised("for-two-people")]))
    stand.shows("#words", "manchester for two people")
    stand.shows("#meaning", "How many")
    stand.say(np.concatenate([hiss(0.5), synthesised("fare"), hiss(1.6), synthesised("no-wait")]))
    stand.shows("#words", "I have dropped that")
    stand.fits("kiosk-withdrawn")
    stand.microphone.say(np.concatenate([knock(), hiss(1)]))
    stand.page.wait_for_timeout(2500)
    stand.shows("#words", "I have dropped that")


def test_the_kiosk_words_each_kind_of_result_for_a_customer(stand):
    """The results are handed to the page, so that none depends on how sure a model is."""

    def send(status, **fields):
        stand.page.evaluate(
            "(event) => streams.at(-1).onmessage({data: JSON.stringify(event)})", {"status": status, **fields}
        )

    def refuse(start, end, **fields):
        send("rejected", **{"reason": "no_match", "intent": None, "start": start, "end": end, **fields})

    stand.page.add_init_script(KEEP_STREAMS)
    stand.configure(f"grammar: {EXAMPLES}/menu/menu.yaml\nmode: wake\nwake_phrase: hello computer", "/")
    stand.shows("#hint", "hello computer")
    stand.shows("#title", "Order here")
    stand.fits("kiosk-wake")
    lines = [{"count": 2, "item": "B2"}, {"size": "large", "item": "D1", "count": 1}]
    send("listening", trigger="wake")
    send("partial", text="two cheeseburgers", intent="order", slots={"line": lines[0]})
    stand.shows("#meaning", "cheeseburger")
    stand.fits("kiosk-hearing")
    send(
        "ok", text="two cheeseburgers and a large coke", intent="order", slots={"line": lines}, doubtful=["line"], end=9
    )
    expect(stand.page.locator(".doubtful dd")).to_have_text(["2 \u00d7 cheeseburger?", "1 \u00d7 large coke?"])
    stand.daemon.call("POST", "/reply", {"text": "That is £10. Anything else?"})
    stand.shows("#reply", "£10")
    stand.fits("kiosk-doubtful")

    for start, end in ((10, 12), (20, 20.5)):  # a bystander, and a sneeze
        refuse(start, end)
        stand.shows("#hint", "did not catch")
        stand.shows("#meaning", "cheeseburger")
        stand.shows("#reply", "£10")
    refuse(25, 27)  # the next customer
    stand.shows("#words", "did not understand")
    expect(stand.page.locator("#reply:visible, #meaning:visible")).to_have_count(0)

    question = {"intent": "price", "slots": {"size": "large"}, "slot": "item", "rivals": ["D1", "D2"]}
    refuse(30, 32, reason="ambiguous", question=question)
    stand.shows("#words", "Did you mean “coke” or “diet coke”?")
    stand.fits("kiosk-question")
    refuse(34, 36, question=question)
    stand.shows("#words", "missed one detail")
    stand.shows("#meaning", "Large")
    refuse(38, 40, reason="ambiguous", alternatives=[{"text": "pay"}, {"text": "start again"}])
    stand.shows("#words", "Did you mean “pay” or “start again”?")

    stand.daemon.call("POST", "/reply", {"text": "A long answer goes on. " * 21})
    stand.shows("#reply", "A long answer")
    stand.fits("kiosk-long")
    expect(stand.page.locator("#speak")).to_be_in_viewport(ratio=1)


def test_the_button_says_what_it_does_and_a_frozen_daemon_is_noticed(stand):
    stand.configure(f"grammar: {EXAMPLES}/tickets.yaml\nmode: push\nlisten_seconds: 4\nrefused_audio: kept", "/")
    stand.shows("#recording", "is recorded")
    for second_tap in (True, False):
        stand.press("Speak")
        stand.shows("#hint", "I am listening")
        if second_tap:
            stand.press("Done")
        stand.shows("#hint", "I did not hear anything")
    stand.fits("kiosk-timeout")
    stand.daemon.process.send_signal(signal.SIGSTOP)
    try:
        stand.shows("#fault", "not answering")
    finally:
        stand.daemon.process.send_signal(signal.SIGCONT)
    expect(stand.page.locator("#fault")).to_be_hidden()


def test_the_editor_loses_no_text_and_tells_the_truth(stand):
    page, file = stand.page, Path(shutil.copy(EXAMPLES / "tickets.yaml", stand.folder))
    source, other = page.locator("#source"), EXAMPLES / "railway/ask-travellers.yaml"
    stand.configure(f"grammars: {{tickets: tickets.yaml, other: {other}}}\ngrammar_editing: true\nmode: push", "/")
    stand.press("Edit grammar")
    stand.shows("#findings", "Saved, and in use")
    source.fill(faulty := "#\n" * 80 + "intents: {go: ['(to']}" + "\n#" * 80)
    stand.press("line 81")
    assert source.evaluate("box => Math.abs(box.scrollTop / box.scrollHeight - 0.5) < 0.1")
    stand.press("Edit grammar")
    page.reload()
    stand.press("Edit grammar")
    expect(source).to_have_value(faulty)

    source.fill(edit := "intents: {mine: [go]}")
    stand.shows("#findings", "In use, but not saved")
    stand.restart(lambda: (stand.press("Speak"), stand.shows("#problem", "not answering")))
    stand.shows("#findings", "This text is not in use")
    expect(page.locator("#fault:visible, #problem:visible")).to_have_count(0)
    file.write_text(theirs := "intents: {theirs: [go]}")
    stand.press("Save")
    stand.shows("#findings", "Not saved")
    assert file.read_text() == theirs
    stand.press("Overwrite it")
    stand.shows("#findings", "Saved, and in use")
    assert file.read_text() == edit
    file.write_text(theirs)
    stand.press("Back to the file")
    expect(source).to_have_value(theirs)

    page.get_by_label("Grammar", exact=True).select_option("other")
    stand.shows("#findings", "The kiosk is listening for tickets")
    stand.press("Try this one by voice")
    stand.daemon.wait_for(status="state", grammar="other")
    stand.press("Edit grammar")
    stand.daemon.wait_for(status="state", grammar="tickets")


def test_a_grammar_is_edited_and_tried_by_keyboard_and_voice(stand, shared):
    shutil.copy(EXAMPLES / "tickets.yaml", stand.folder)
    stand.configure(f"grammar: tickets.yaml\ngrammar_editing: true\nmode: push\ntoken: {TOKEN}", f"/#token={TOKEN}")
    stand.press("Edit grammar")
    stand.shows("#findings", "in use")
    stand.page.locator("#source").fill("intents:\n  go: ['(to blorpington']")
    stand.shows("#findings .mistake", "line 2")
    slots = f"slots: {{town: [{{say: blorpington, value: '{MARKUP}'}}]}}"
    stand.page.locator("#source").fill(f"intents:\n  go: ['to {{town}}']\n  count: ['{{1..9:n}}']\n{slots}")
    stand.type("A sentence to try", "To Blorpington!")
    stand.shows("#findings", "guessed blorpington: B L")
    stand.shows("#meaning", MARKUP)
    stand.shows("#raw", 'go {"town":')
    stand.fits("kiosk-editor")
    stand.press("Speak")
    stand.shows("#state", "Listening")
    stand.say(command(shared, "seven"))
    stand.shows("#meaning", "7")
    stand.press("Save")
    stand.shows("#findings", "Saved")
    assert "blorpington" in (stand.folder / "tickets.yaml").read_text()


def test_the_railway_example_asks_for_a_missing_slot_and_outlives_a_restart(stand):
    stand.open(EXAMPLES / "railway/myna.yaml", "/")
    with subprocess.Popen([sys.executable, EXAMPLES / "railway/enquiry.py", stand.daemon.ready["url"]]) as client:
        try:
            stand.shows("#reply", "Ask about trains")
            stand.fits("kiosk-idle")
            stand.say(synthesised("fare"))
            stand.shows("#reply", "How many are travelling?")
            stand.shows("#examples", "Cancel")
            stand.fits("kiosk")
            stand.page.reload()
            stand.shows("#reply", "How many are travelling?")
            stand.say(synthesised("cancel"))
            stand.shows("#reply", "How else can I help?")
            assert stand.daemon.call("GET", "/health")[1]["grammar"] == "enquiry"
            stand.restart()
            stand.shows("#reply", "Ask about trains")
            stand.say(np.concatenate([synthesised("fare"), hiss(1.6), synthesised("for-two-people")]))
            stand.shows("#reply", "2 to Manchester: £24.00.")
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
