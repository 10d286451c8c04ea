"""The arguments of `myna grammar`, apart from its work, which takes long to import."""

import argparse

from myna.cli.options import add_json, add_model


def add_grammar_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        choices=["check", "sample", "parse"],
        help="validate and show guessed pronunciations; print random sentences; give the meaning of typed text",
    )
    parser.add_argument("operands", nargs="*", metavar="GRAMMAR [TEXT]", help="parse reads lines of input without TEXT")
    parser.add_argument("-g", "--grammar", help="another way to name the grammar")
    parser.add_argument("-n", "--count", type=int, default=10, help="sentences to sample (default: 10)")
    parser.add_argument("--seed", type=int, help="makes the sample repeatable")
    add_model(parser)
    add_json(parser)
