"""What training knows about a language: the files under languages/."""

import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from myna.errors import MynaError
from myna.graph import Phones
from myna.lexicon import Pronunciation

FOLDER = Path(__file__).with_name("languages")


@dataclass(frozen=True)
class Language:
    code: str
    phones: list[str]  # silence first
    lexicon: dict[str, list[Pronunciation]]
    lexicon_licence: str
    numbers: dict[str, Any]

    def spell(self, word: str) -> list[Phones]:
        return [tuple(map(self.phones.index, phones)) for phones in self.lexicon.get(word, ())]


def load_language(code: str) -> Language:
    known = sorted(path.stem for path in FOLDER.glob("*.yaml"))
    if code not in known:
        raise MynaError(f"no language data for '{code}'; there is data for: {', '.join(known)}")
    described = yaml.safe_load((FOLDER / f"{code}.yaml").read_text(encoding="utf-8"))
    package = importlib.import_module(described["lexicon_package"])
    lexicon: dict[str, list[Pronunciation]] = {}
    for word, stressed in package.entries():
        phones = tuple(phone.rstrip("012") for phone in stressed)
        if word.replace("'", "").isalpha() and phones not in lexicon.setdefault(word, []):
            lexicon[word].append(phones)
    return Language(
        code, ["SIL", *described["phones"].split()], lexicon, package.license_string(), described["numbers"]
    )
