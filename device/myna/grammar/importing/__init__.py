"""Converts other programs' grammars into Myna's YAML, and names what it leaves out."""

from collections.abc import Sequence
from pathlib import Path

from myna.base.documents import parse_yaml, read_text
from myna.base.errors import DocumentError, GrammarError
from myna.grammar.definitions import mapping
from myna.grammar.importing.draft import Draft
from myna.grammar.importing.hassil import add_hassil
from myna.grammar.importing.rhasspy import add_rhasspy
from myna.grammar.importing.rhino import add_rhino
from myna.grammar.source_text import check_length


def import_grammar(files: Sequence[Path]) -> tuple[str, list[str]]:
    """The grammar's text, and notes for its author. Several files make one grammar. Raises GrammarError."""
    draft = Draft()
    for file in files:
        try:
            check_length(text := read_text(file))
            if file.suffix.lower() == ".ini":
                add_rhasspy(draft, text, file)
            elif "context" in (sections := mapping(parse_yaml(text), "the file")):
                add_rhino(draft, sections["context"])
            elif sections.keys() & {"intents", "lists", "expansion_rules"}:
                add_hassil(draft, sections)
            else:
                raise DocumentError("this is not Home Assistant's sentences, a Rhino context or a sentences.ini")
        except DocumentError as error:
            raise GrammarError(error.located_in(str(file))) from None
    return draft.finish(), list(draft.notes)
