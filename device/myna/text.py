"""Text to words, the same way for grammars, transcripts and typed queries."""

import unicodedata

_APOSTROPHES = str.maketrans(dict.fromkeys("\u2018\u2019\u02bc`\u00b4", "'"))
_SPOKEN_SYMBOLS = "&%@#/"


def split_words(text: str) -> list[str]:
    """Folds case and drops punctuation. What would be spoken stays, so that it is pronounced or refused, never lost."""
    text = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES)).casefold()
    if text.isalpha():
        return [text]
    kept = []
    for at, character in enumerate(text):
        category = unicodedata.category(character)
        in_number = character in ".,:" and text[at + 1 : at + 2].isdigit() and text[at - 1 : at].isdigit()
        if character == "'" or character in _SPOKEN_SYMBOLS or in_number or category[0] in "LMNS":
            kept.append(character)
        elif category != "Cf":  # soft hyphens and joiners do not end a word
            kept.append(" ")
    return [word for chunk in "".join(kept).split() if (word := chunk.strip("'"))]
