"""What the second pass adds to a model that `myna-train fit` trains on a few minutes of Hindi or Bangla."""

import shutil

import yaml

from measuring import print_header, print_row, read_rows
from papers import Bench, evaluate, relabelled
from training import first_minutes


def main() -> None:
    bench = Bench.from_arguments(__doc__, "hi", "bn")
    rows, _, unseen = bench.hindi()
    loop = bench.bigram(bench.manifest("hi-train", rows), "loop")
    sets = {
        "hi": (first_minutes(rows, 5), bench.manifest("hi-half", relabelled(unseen)[::2]), ["-g", str(loop)]),
        "bn": (first_minutes(read_rows(bench.data / "bn-digits/train.tsv"), 2), bench.data / "bn-digits/test.tsv", []),
    }
    print_header("Language", "% of words right with the first pass", "With both")
    for code in bench.parts:
        speech, test, options = sets[code]
        both = bench.fit(f"{code}-both", bench.manifest(f"{code}-few", speech), code, "--second-pass")
        first = shutil.copytree(both, bench.work / f"{code}-first", dirs_exist_ok=True)
        described = yaml.safe_load((first / "model.yaml").read_bytes())
        del described["second_pass"]
        (first / "model.yaml").write_text(yaml.safe_dump(described))
        print_row([code, *(evaluate(each, test, *options)["unseen"]["word_accuracy"] for each in (first, both))])


if __name__ == "__main__":
    main()
