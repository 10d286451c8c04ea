"""The tones that are right to say, from the tones that are written."""

from collections.abc import Sequence

from myna.mandarin.prompts import NEUTRAL, LookUp, PromptSyllable

YI, BU = "一", "不"
# Beside these, yi is a digit or an ordinal and may keep its first tone.
COUNTING = {"ling2", "yi1", "er4", "san1", "si4", "wu3", "liu4", "qi1", "ba1", "jiu3", "shi2"}
ORDINAL_BEFORE = {"di4", "chu1", "zhou1", "bai3", "qian1", "wan4"}
ORDINAL_AFTER = {"yue4", "hao4", "ri4", "lou2", "nian2", "ji2", "ban1", "deng3", "dian3"}
# Other neutral syllables may once have been third tones, and may still raise a third tone before them, as in nǎli.
ALWAYS_NEUTRAL = {"a", "ba", "de", "ge", "guo", "la", "le", "ma", "me", "men", "ne", "tou", "ya", "zhe", "zi"}


def _toned(syllable: PromptSyllable | None) -> str:
    return f"{syllable.pinyin}{syllable.tones[0]}" if syllable and syllable.tones else ""


def _yi_or_bu(before: PromptSyllable | None, this: PromptSyllable, after: PromptSyllable, look_up: LookUp) -> list[int]:
    is_yi = this.pinyin == "yi"
    # A neutral syllable acts by the tone that it has lost, which is known only for ge.
    full_tones = set(after.tones) - {NEUTRAL} or ({4} if after.pinyin == "ge" else {1, 4})
    changed = {2 if tone == 4 else 4 for tone in full_tones}
    counting = _toned(before) in COUNTING | ORDINAL_BEFORE or _toned(after) in COUNTING | ORDINAL_AFTER
    # Pinyin does not say which yi or bu it is. The readings list the pairs in which it may be one that never changes.
    pairs = [f"{_toned(before)}+{_toned(this)}", f"{_toned(this)}+{_toned(after)}"]
    if is_yi and _toned(before) == "di4" and (before and before.character):
        return [1]
    keeps = (is_yi and counting) or bool(look_up(pairs[:is_yi] if this.character else pairs))
    between_repeats = before is not None and before.pinyin == after.pinyin
    keeps |= after.tones == (NEUTRAL,) and after.pinyin != "ge"
    return sorted(changed | set(this.tones[:keeps]) | ({NEUTRAL} if between_repeats else set()))


def _third_tone(this: PromptSyllable, following: Sequence[PromptSyllable]) -> set[int]:
    """In a run of three or more, how the words group decides all but the last two, so both tones are right."""
    after = following[0]
    if after.tones == (NEUTRAL,):
        return {3} if after.pinyin in ALWAYS_NEUTRAL else {2, 3}
    if 3 not in after.tones:
        return {3}
    return {2, 3} if len(after.tones) > 1 or (len(following) > 1 and 3 in following[1].tones) else {2}


def expected_tones(prompt: Sequence[PromptSyllable], look_up: LookUp) -> list[list[int]]:
    """For each syllable, every tone that a native speaker might use; none where the prompt gives no tone."""
    expected = []
    for at, this in enumerate(prompt):
        before = prompt[at - 1] if at and not prompt[at - 1].ends_phrase else None
        phrase_end = next((end for end in range(at, len(prompt)) if prompt[end].ends_phrase), len(prompt))
        following, tones = prompt[at + 1 : phrase_end + 1], set(this.tones)
        if following and following[0].tones:
            if _toned(this) in ("yi1", "bu4") and this.character in ("", YI, BU):
                tones = set(_yi_or_bu(before, this, following[0], look_up)) | (tones & {NEUTRAL})
            elif 3 in tones:
                tones = tones - {3} | _third_tone(this, following)
        expected.append(sorted(tones))
    return expected
