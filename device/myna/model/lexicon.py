"""A pronunciation dictionary that is looked up without being loaded.

The file is a zip archive. `index` lists the first word of each block, and the blocks `0`, `1`, ... hold the sorted
lines `word<TAB>phones<TAB>other phones`.
"""

import bisect
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path

Pronunciation = tuple[str, ...]

BLOCK_WORDS = 1000
MOST_BLOCK_BYTES = 1_000_000


def _block(archive: zipfile.ZipFile, name: str) -> str:
    with archive.open(name) as member:
        content = member.read(MOST_BLOCK_BYTES + 1)
    if len(content) > MOST_BLOCK_BYTES:
        raise ValueError(f"a block of its lexicon is larger than the limit of {MOST_BLOCK_BYTES // 1_000_000} MB")
    return content.decode()


def look_up(path: Path, words: Iterable[str]) -> dict[str, list[Pronunciation]]:
    """The pronunciations of those words that the lexicon has."""
    found: dict[str, list[Pronunciation]] = {}
    if not (in_order := sorted(words)):
        return found
    with zipfile.ZipFile(path) as archive:
        first_words = _block(archive, "index").split("\n")
        for block, wanted in groupby(in_order, lambda word: max(0, bisect.bisect(first_words, word) - 1)):
            lines = _block(archive, str(block)).split("\n")
            for word in wanted:
                at = min(bisect.bisect_left(lines, word + "\t"), len(lines) - 1)
                headword, *spellings = lines[at].split("\t")
                if headword == word:
                    found[word] = [tuple(spelling.split()) for spelling in spellings]
    return found


def words_made_of(path: Path, letters: str) -> dict[str, list[Pronunciation]]:
    """Every word that has no other letters. It reads only the blocks where such a word can be."""
    with zipfile.ZipFile(path) as archive:
        initials = [word[:1] for word in _block(archive, "index").split("\n")]
        spans = (
            range(max(0, bisect.bisect_left(initials, each) - 1), bisect.bisect(initials, each)) for each in letters
        )
        line = re.compile(f"^([{re.escape(letters)}]+)\t(.*)", re.MULTILINE)
        rows = (row for block in set().union(*spans) for row in line.findall(_block(archive, str(block))))
        return {word: [tuple(each.split()) for each in spellings.split("\t")] for word, spellings in rows}


def write_lexicon(path: Path, entries: Mapping[str, Sequence[Pronunciation]]) -> None:
    words = sorted(entries)
    members = {"index": "\n".join(words[::BLOCK_WORDS])}
    for block, start in enumerate(range(0, len(words), BLOCK_WORDS)):
        lines = ("\t".join([word, *map(" ".join, entries[word])]) for word in words[start : start + BLOCK_WORDS])
        members[str(block)] = "\n".join(lines)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            # ZipInfo's fixed date makes the same lexicon give the same bytes.
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, compresslevel=9)
