"""Samudravijaya: Hindi sentences through a finite grammar, by seen and unseen speakers."""

from measuring import print_header, print_row
from myna.base.text import split_words
from myna_tools.evaluate.scoring import Outcome, score
from myna_tools.lang.bigram import perplexity, word_loop, word_pairs
from papers import Bench, evaluate, relabelled, with_interval

OPTIONS = {
    "paper": "--kind gmm --features mfcc12 --mixtures 1 --monophones --closures --viterbi",
    "gmm": "--kind gmm",
    "hybrid": "",
}


def main() -> None:
    bench = Bench.from_arguments(__doc__, *OPTIONS)
    rows, seen, unseen = bench.hindi()
    train, test = bench.manifest("hi-train", rows), bench.manifest("hi-test", seen + relabelled(unseen))
    prompts = bench.manifest("hi-prompts", rows + seen)
    known, tested = ([split_words(row["text"]) for row in part] for part in (rows + seen, unseen))
    print(
        f"Perplexity: pairs {perplexity(word_pairs(known), known):.1f}, loop {perplexity(word_loop(known), tested):.0f}"
    )
    print_header("Model", "Grammar", "Seen: % words", "% sentences", "Unseen: % words", "% sentences", "As labelled")
    for name in bench.parts:
        model = bench.fit(f"hi-{name}", train, "hi", *OPTIONS[name].split())
        for kind in ("pairs", "loop"):
            report = evaluate(model, test, "-g", bench.bigram(prompts, kind))
            cells = [with_interval(report[who], of) for who in ("seen", "unseen") for of in ("word", "sentence")]
            heard = [tuple(row["heard"]) for row in report["rows"][len(seen) :]]
            raw = score([Outcome("", "", tuple(said), each, False) for said, each in zip(tested, heard, strict=True)])
            print_row([name, kind, *cells, f"{raw.word_accuracy:.1f}; {raw.sentence_accuracy:.1f}"])


if __name__ == "__main__":
    main()
