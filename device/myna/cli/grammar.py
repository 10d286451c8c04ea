"""`myna grammar check|sample|parse|test|import`."""

import json
import random
import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from myna.base.documents import decode_text
from myna.base.errors import GrammarError, MynaError, errors_located_in
from myna.base.saving import replacing
from myna.cli.grammar_options import ACTIONS
from myna.cli.silencing import libraries_silenced
from myna.grammar import Grammar
from myna.grammar.meaning import parse_result

type Line = tuple[dict[str, Any], str]  # for a program and for a person


def _load(arguments: Namespace, file: str, text: str | None = None) -> Grammar:
    with libraries_silenced():
        return Grammar(file, arguments.model, text)


def _check(grammar: Grammar, file: str) -> Line:
    from myna.grammar.sound_alikes import find_sound_alikes

    alikes = find_sound_alikes(grammar)
    lines = [f"{file}: ok; intents: {', '.join(grammar.intents)}; words: {len(grammar.words)}"]
    lines += [f"{file}:{each.line}: guessed the pronunciation {each.word}: {each.phones}" for each in grammar.guesses]
    lines += [f"{file}: {name} is never used" for name in grammar.unused]
    lines += [f"{file}: {each}" for each in [*grammar.warnings, *alikes]]
    fields = {"file": file, "status": "ok", "intents": grammar.intents, "words": len(grammar.words)}
    found = {"guesses": list(map(asdict, grammar.guesses)), "sound_alikes": list(map(asdict, alikes))}
    return fields | {"unused": grammar.unused, "warnings": grammar.warnings} | found, "\n".join(lines)


def _parse(grammar: Grammar, text: str) -> Line:
    meanings = grammar.parse_all(text)
    sentence = "ambiguous: " * (len(meanings) > 1) + " or ".join(map(str, meanings))
    return parse_result(text, meanings), sentence or "not in the grammar"


def _typed_lines() -> Iterator[str]:
    """A file is decoded whole, as its encoding may need. A pipe or a keyboard is answered line by line."""
    with errors_located_in("standard input"):
        if sys.stdin.seekable() and not sys.stdin.isatty():
            yield from decode_text(sys.stdin.buffer.read()).splitlines()
        else:
            yield from map(decode_text, sys.stdin.buffer)


def _test(grammar: Grammar, cases: Path) -> Iterator[Line]:
    from myna.cli.grammar_cases import read_cases, try_cases

    passed = []
    for case, got in try_cases(grammar, read_cases(cases)):
        passed.append(case.is_met_by(got))
        fields: dict[str, Any] = {
            "status": "passed" if passed[-1] else "failed",
            "line": case.line,
            "input": case.text or str(case.audio),
        }
        wanted = case.wanted.as_json() if case.wanted else None
        fields |= {"wanted": wanted, "got": [each.as_json() for each in got]}
        mismatch = f"wanted {case.wanted or 'a refusal'}, got {' or '.join(map(str, got)) or 'a refusal'}"
        yield fields, "" if passed[-1] else f"{cases}:{case.line}: {fields['input']}: {mismatch}"
    totals = {"status": "ok" if all(passed) else "failed", "passed": sum(passed), "failed": passed.count(False)}
    yield totals, f"{sum(passed)} of {len(passed)} cases passed"


def _import(arguments: Namespace, files: list[str]) -> Iterator[Line]:
    from myna.grammar.importing import import_grammar

    output = arguments.output
    if output and Path(output).exists():
        raise MynaError(f"{output} exists already; remove it, or choose another name")
    text, notes = import_grammar(list(map(Path, files)))
    try:
        notes += _load(arguments, output or "imported.yaml", text).warnings
    except GrammarError as error:
        notes.append(f"the grammar cannot be used yet: {error}")
    if not output:
        yield {"status": "ok", "text": text, "notes": notes}, "\n".join([text, *(f"# {each}" for each in notes)])
        return
    try:
        with replacing(Path(output)) as partial:
            partial.write_text(text, encoding="utf-8")
    except OSError as error:
        raise MynaError(f"{output}: {error.strerror}") from error
    yield {"file": output, "status": "ok", "notes": notes}, "\n".join([*notes, f"wrote {output}"])


def _lines(arguments: Namespace, operands: list[str]) -> Iterator[Line]:
    match arguments.action, operands:
        case "check", [file]:
            yield _check(_load(arguments, file), file)
        case "sample", [file]:
            grammar, chance = _load(arguments, file), random.Random(arguments.seed)
            for text in (grammar.sample(chance) for _ in range(arguments.count)):
                yield _parse(grammar, text)[0], text
        case "parse", [file, *words]:
            grammar = _load(arguments, file)
            yield from (_parse(grammar, text.strip()) for text in ([" ".join(words)] if words else _typed_lines()))
        case "test", [file, cases]:
            yield from _test(_load(arguments, file), Path(cases))
        case "import", [_, *_]:
            yield from _import(arguments, operands)
        case action, _:
            raise MynaError(f"give one grammar, as in: myna grammar {action} {ACTIONS[action].partition(':')[0]}")


def run(arguments: Namespace) -> int:
    failed = False
    for fields, sentence in _lines(arguments, [*filter(None, [arguments.grammar]), *arguments.operands]):
        failed |= fields["status"] == "failed"
        if arguments.json or sentence:
            print(json.dumps(fields) if arguments.json else sentence)
    return int(failed)
