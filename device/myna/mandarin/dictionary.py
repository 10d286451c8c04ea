"""The syllables that a Mandarin model knows, and the readings of characters and words."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from myna.base.documents import YamlLoader
from myna.base.errors import ModelError
from myna.mandarin.prompts import PromptReader
from myna.model.folder import TONE_DESCRIPTION, reporting_damage
from myna.model.lexicon import Pronunciation, look_up

TONE_FORMAT = 1
READINGS = "readings.zip"


def read_tone_description(folder: Path) -> dict[str, Any]:
    with reporting_damage(folder):
        described = yaml.load((folder / TONE_DESCRIPTION).read_bytes(), YamlLoader)
        if described["format"] != TONE_FORMAT:
            raise ModelError(f"{folder}: tones have format {described['format']}, and this Myna reads {TONE_FORMAT}")
    return described


class Dictionary:
    def __init__(self, folder: Path, described: dict[str, Any]) -> None:
        self.folder = folder
        with reporting_damage(folder):
            self.common_syllables: list[str] = described["common_syllables"].split()
            syllables = {*self.common_syllables, *described["rare_syllables"].split()}
        self.prompts = PromptReader(syllables, self.look_up)

    def look_up(self, words: Iterable[str]) -> dict[str, list[Pronunciation]]:
        with reporting_damage(self.folder):
            return look_up(self.folder / READINGS, words)
