"""The daemon's pages in headless Chromium, and a microphone that speaks on demand. The tests use them too."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from myna.native import Int16s
from virtual_microphone import VirtualMicrophone, _stereo_48k

CHROMIUM = shutil.which("chromium")


class SpeakingMicrophone(VirtualMicrophone):
    """Silent until it is given something to say: the device plays whatever is added to its file."""

    def __init__(self, shared: Path, folder: Path) -> None:
        super().__init__(shared, folder)
        self._sound.touch()

    def say(self, samples: Int16s) -> None:
        with self._sound.open("ab") as file:
            file.write(_stereo_48k(samples))


@contextmanager
def small_screen() -> Iterator[Page]:
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser.new_page(viewport={"width": 800, "height": 480}, has_touch=True)
