"""Finds the rows of a corpus that would teach a model something false."""

import logging
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from myna.audio.faults import SILENT_DBFS, level_dbfs
from myna.base.arrays import Int16s
from myna.base.errors import AudioError, MynaError
from myna.features.frontend import SAMPLE_RATE_HZ
from myna_tools.corpus.layouts import Utterance
from myna_tools.lang.language import Language

log = logging.getLogger(__name__)

LONGEST_SECONDS = 60
SHORTEST_PHONE_SECONDS = 0.03
MOST_CLIPPED_SHARE = 0.05
MOST_FAULTY_SHARE = 0.5
_ZAWGYI = re.compile("^[\u1031\u103b]|[\u105a\u1060-\u1097]|\u1039$")


@dataclass(frozen=True)
class Inspection:
    fault: str = ""
    unreadable: bool = False
    checksum: int = 0  # of the samples


def _text_fault(words: Sequence[str], language: Language) -> str:
    if not words:
        return "the text has no words"
    if any(map(_ZAWGYI.search, words)):
        return "the text is in Zawgyi; convert it to Unicode"
    unknown = next((word for word in words if word not in language.lexicon), None)
    return f"cannot pronounce '{unknown}'; write it out in words, or add it with --lexicon" if unknown else ""


def audio_fault(samples: Int16s, phones: int = 1) -> str:
    seconds = len(samples) / SAMPLE_RATE_HZ
    if seconds > LONGEST_SECONDS:
        return f"the recording is longer than {LONGEST_SECONDS} s; cut it into sentences"
    if seconds < (phones + 2) * SHORTEST_PHONE_SECONDS:
        return f"{seconds:.2f} s is too short for this text"
    if level_dbfs(samples) <= SILENT_DBFS:
        return "the recording is silent"
    clipped = np.mean((samples >= 32000) | (samples <= -32000))
    return f"{clipped:.0%} of the samples are clipped" if clipped > MOST_CLIPPED_SHARE else ""


def inspect(utterance: Utterance, language: Language) -> tuple[Int16s, Inspection]:
    """Gives no samples if there is a fault."""
    nothing = np.zeros(0, np.int16)
    try:
        samples = utterance.read()
    except AudioError as error:
        return nothing, Inspection(str(error), unreadable=True)
    if fault := _text_fault(utterance.words, language):
        return nothing, Inspection(fault)
    fault = audio_fault(samples, sum(min(map(len, language.spell(word))) for word in utterance.words))
    return nothing if fault else samples, Inspection(
        fault, checksum=zlib.crc32(samples.tobytes()) + (len(samples) << 32)
    )


class Faults:
    """Takes each row's inspection in order, and lists the faults as they come."""

    def __init__(self) -> None:
        self._rows_by_checksum: dict[int, str] = {}
        self.rows = self.faulty = self.unreadable = 0

    def admit(self, utterance: Utterance, found: Inspection) -> bool:
        fault = found.fault
        if not fault and found.checksum in self._rows_by_checksum:
            fault = f"the same audio as {self._rows_by_checksum[found.checksum]}"
        self.rows += 1
        self.unreadable += found.unreadable
        if fault:
            self.faulty += 1
            log.warning("%s: %s", utterance.row, fault)
        else:
            self._rows_by_checksum[found.checksum] = utterance.row
        return not fault

    def conclude(self) -> None:
        if self.faulty > MOST_FAULTY_SHARE * self.rows:
            raise MynaError(f"{self.faulty} of {self.rows} rows are faulty; mend the corpus first")
        if self.faulty:
            log.warning("left out %d faulty rows of %d", self.faulty, self.rows)
