"""The built-in types on real speech, through the installed command: python benchmarks/slot_types.py MANIFEST

MANIFEST holds recordings of CMU AN4, whose speakers gave their birth dates and telephone numbers and spelt words.
The wanted values are read off the transcripts by the code here, not by Myna's grammars.
"""

import datetime
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from measuring import MYNA, print_header, print_row, read_rows, run

UNITS = "zero one two three four five six seven eight nine ten eleven twelve"
TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
MONTHS = [f"{datetime.date(2000, month, 1):%B}".lower() for month in range(1, 13)]
NUMBERS = (
    {word: number for number, word in enumerate(f"{UNITS} {TEENS}".split())}
    | {word: number for number, word in enumerate([*ORDINALS.split(), *(f"{each}th" for each in TEENS.split())], 1)}
    | {word: 10 * number for number, word in enumerate(TENS.split(), 2)}
    | {"oh": 0, "twentieth": 20, "thirtieth": 30}
)


def birth_date(words: list[str]) -> str | None:
    """The speakers are Americans who were born in the 1900s. None for a date that is spelt, or said digit by digit."""
    months = [MONTHS.index(word) + 1 for word in words if word in MONTHS]
    if not set(words) <= {*NUMBERS, *MONTHS, "of", "the"}:
        return None
    digits = " ".join(str(NUMBERS[word]) for word in words if word in NUMBERS)
    numbers = months + list(map(int, re.sub(r"\b([2-9]?)0 ([1-9])\b", r"\1\2", digits).split()))
    if len(numbers) != 3 + (numbers[2:-1] == [19]):
        return None
    return f"{1900 + numbers[-1]}-{numbers[0]:02}-{numbers[1]:02}"


def tasks(row: dict[str, str]) -> Iterator[tuple[str, str, str | None]]:
    """A title, the slot's definition, and the value wanted, or None if the recording should be refused."""
    words = row["text"].split()
    if Path(row["path"]).name.startswith("cen8") and (date := birth_date(words)):
        yield "date", "type: date", date
    elif len(words) > 2 and all(NUMBERS.get(word, 10) < 10 for word in words):
        code = "".join(str(NUMBERS[word]) for word in words)
        yield "digits, any length", "type: digits", code
        yield "digits, length given", f"type: digits, length: {len(code)}", code
        yield "digits, one too many said", f"type: digits, length: {len(code) - 1}", None
        yield "digits, one too few said", f"type: digits, length: {len(code) + 1}", None
    elif len(words) > 1 and all(len(word) == 1 for word in words):
        yield "letters", "type: letters", "".join(words).upper()
    elif words in (["yes"], ["no"]):
        yield "yes_no", "type: yes_no", str(words == ["yes"])


def main(manifest: Path, folder: Path) -> None:
    wanted: dict[tuple[str, str], dict[str, str | None]] = defaultdict(dict)
    for row in read_rows(manifest):
        for title, definition, value in tasks(row):
            wanted[title, definition][row["path"]] = value
    outcomes: dict[str, list[str]] = defaultdict(list)
    for (title, definition), values in sorted(wanted.items()):
        (grammar := folder / "g.yaml").write_text(
            f"language: en-US\nintents: {{a: '{{x}}'}}\nslots: {{x: {{{definition}}}}}"
        )
        lines = run(MYNA, "recognize", "--json", "-g", grammar, *values).lines
        got = {each["file"]: str(each["slots"]["x"]) for each in lines if each["status"] in ("ok", "amended")}
        outcomes[title] += [
            "refused" if path not in got else "right" if got[path] == value else "wrong"
            for path, value in values.items()
        ]
    print_header("Type", "Recordings", "% right", "% wrong but accepted", "% refused")
    for title, found in outcomes.items():
        print_row(
            [title, len(found), *(100 * found.count(each) / len(found) for each in ("right", "wrong", "refused"))]
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
