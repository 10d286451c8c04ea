import pytest

import myna
from helpers import EXAMPLES, manifest_rows
from myna.base.text import join_words, split_words


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("\u095bीरो।", "ज\u093cीरो"),
        ("क्\u200dया", "क्या"),
        ("अ\u093eज २५", "आज 25"),
        ("ব\u09c7\u09beন", "বোন"),
        ("হঠাত্\u200d", "হঠাৎ"),
        ("\u1040မ်းသာ။", "ဝမ်းသာ"),
        ("ဆယ\u103a\u1037", "ဆယ\u1037\u103a"),
    ],
)
def test_other_ways_of_typing_give_the_same_words(typed, clean):
    assert split_words(typed) == split_words(clean) == split_words(join_words(split_words(clean)))


def test_burmese_splits_into_syllables_and_joins_again():
    syllables = split_words("မင်္ဂလာပါ ကျေးဇူးတင်ပါတယ်")
    assert syllables == ["မင်္ဂ", "လာ", "ပါ", "ကျေး", "ဇူး", "တင်", "ပါ", "တယ်"]
    assert join_words(syllables) == "မင်္ဂလာပါကျေးဇူးတင်ပါတယ်"


@pytest.mark.parametrize(
    ("code", "said", "number"),
    [
        ("hi", "दो लाख पैंतीस हज़ार सात सौ उन्नीस", 235_719),
        ("hi", "सौ", 100),
        ("hi", "४२", 42),
        ("bn", "তিন হাজার পাঁচ শো একুশ", 3521),
        ("my", "နှစ်ထောင့်သုံးရာ့ငါးဆယ့်ခြောက်", 2356),
        ("my", "ဆယ့်နှစ်", 12),
    ],
)
def test_number_words(code, said, number):
    grammar = myna.Grammar("g.yaml", text=f"language: {code}\nintents: {{a: ['{{0..300000:n}}']}}")
    assert grammar.parse(said).slots == {"n": number}


@pytest.mark.parametrize(
    ("name", "said", "intent", "slots"),
    [
        (
            "hindi-railway",
            "पटना से नई दिल्ली स्लीपर का किराया कितना है?",
            "fare",
            {"origin": "PNBE", "destination": "NDLS", "class": "SL"},
        ),
        (
            "hindi-railway",
            "२५ मार्च को गरीब रथ में जगह है",
            "availability",
            {"date": 25, "month": "मार्च", "train": "गरीब रथ"},
        ),
        ("bangla-words", "সাত", "digit", {"digit": 7}),
        ("burmese-greetings", "နေကောင်း လား။", "howAreYou", {}),
    ],
)
def test_the_examples(name, said, intent, slots):
    meaning = myna.Grammar(EXAMPLES / f"{name}.yaml").parse(said)
    assert (meaning.intent, meaning.slots) == (intent, slots)


def test_the_hindi_model_hears_unseen_speakers(shared):
    rows = manifest_rows(shared / "data/hi-words/test.tsv")
    words = ", ".join(sorted({row["text"] for row in rows}))
    recognizer = myna.Recognizer(myna.Grammar("g.yaml", text=f"language: hi\nintents: {{a: [{words}]}}"))
    heard = [(recognizer.recognize(shared / "data/hi-words" / row["path"])[0], row) for row in rows[::7]]
    assert sum(each.status == "ok" and each.text == row["text"] for each, row in heard) > 0.6 * len(heard)


ARPA = "\\data\\\n\n\\1-grams:\n-99 <s> {0}\n-1 </s>\n-0.5 two {0}\n-3 too {0}\n-1 tickets {0}\n"
ARPA += "\n\\2-grams:\n{1}\n\\end\\\n"


def test_a_bigram_decides_between_words_that_sound_the_same():
    for grams, first in (("", "two"), ("-0.1 <s> too", "too")):
        graph = myna.Grammar("g.arpa", text=ARPA.format(-1, grams)).word_graph
        unigrams, back_off = graph.back_offs[0]
        costs = {
            word: graph.costs_q6.get((0, word), back_off + graph.costs_q6[unigrams, word]) for word in ("two", "too")
        }
        assert min(costs, key=costs.get) == first


def test_word_pairs_allow_only_their_own_order():
    graph = myna.Grammar("g.arpa", text=ARPA.format(-99, "0 <s> two\n0 two tickets\n0 tickets </s>")).word_graph
    assert (graph.arcs, graph.finals, graph.back_offs) == ([{"two": 1}, {"tickets": 3}, {}, {}], {1, 2, 3}, {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARPA.format(-1, "\\3-grams:"), "g.arpa:11: only unigrams and bigrams"),
        (ARPA.format(-1, "x two too"), "g.arpa:11: expected a log probability"),
        (ARPA.format(-1, "-1 two three"), "g.arpa:11: .*no unigram"),
        (ARPA.format(-1, "")[:-7], "not a whole ARPA file"),
    ],
)
def test_a_bad_bigram_is_named(text, message):
    with pytest.raises(myna.GrammarError, match=message):
        myna.Grammar("g.arpa", text=text)


def test_a_word_in_characters_takes_one_pronunciation_in_an_english_grammar():
    text = "intents: {a: ['to {city}']}\nslots: {city: [北京]}\npronunciations: {北京: B EY JH IH NG}"
    grammar = myna.Grammar("g.yaml", text=text)
    assert grammar.pronunciations["北"][0] + grammar.pronunciations["京"][0] == grammar.model.spell(
        ["B", "EY", "JH", "IH", "NG"]
    )
    assert grammar.parse("to 北京").slots == {"city": "北京"}
