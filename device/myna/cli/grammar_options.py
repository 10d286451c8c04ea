"""The arguments of `myna grammar`, apart from its work, which takes long to import."""

import argparse

from myna.cli.options import add_json, add_model

ACTIONS = {
    "check": "GRAMMAR: report mistakes, guessed pronunciations and meanings that sound alike",
    "sample": "GRAMMAR: print random sentences",
    "parse": "GRAMMAR [TEXT]: give the meaning of typed text, or of each line of input",
    "test": "GRAMMAR CASES: check sentences or recordings against the meanings wanted",
    "import": "FILE... -o GRAMMAR: convert Home Assistant sentences, a Rhino context or Rhasspy's sentences.ini",
}


def add_grammar_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=ACTIONS, help="; ".join(f"{name} {does}" for name, does in ACTIONS.items()))
    parser.add_argument("operands", nargs="*", metavar="OPERAND", help="the grammar, and what else the action takes")
    parser.add_argument("-g", "--grammar", help="another way to name the grammar")
    parser.add_argument("-o", "--output", help="the new file that import writes (default: standard output)")
    parser.add_argument("-n", "--count", type=int, default=10, help="sentences to sample (default: 10)")
    parser.add_argument("--seed", type=int, help="makes the sample repeatable")
    add_model(parser)
    add_json(parser)
