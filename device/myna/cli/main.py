"""The `myna` command's arguments. Each subcommand's module is imported only once it is needed."""

import argparse
import atexit
import gc
import importlib
import io
import logging
import sys
from collections.abc import Sequence
from types import ModuleType

from myna.cli.grammar_options import add_grammar_options
from myna.cli.options import add_channel, add_json, add_model
from myna.cli.running import run_command


def _add_sources(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="audio file, or - for standard input")
    parser.add_argument("--mic", nargs="?", const="", metavar="DEVICE", help="listen until Ctrl-C; a name or number")
    add_channel(parser)


def _add_recognize(parser: argparse.ArgumentParser) -> None:
    _add_sources(parser)
    parser.add_argument("-g", "--grammar", required=True, help="YAML or JSGF file")
    parser.add_argument("--threshold", type=float, help="reject results with less confidence than this, from 0 to 1")
    parser.add_argument("--nbest", type=int, default=1, metavar="N", help="give up to N sentences for each utterance")
    pauses = "change a silence that ends an utterance: closed, falling, open, inner, stray or amend"
    parser.add_argument("--pause", action="append", default=[], metavar="NAME=SECONDS", help=pauses)
    parser.add_argument("--partials", action="store_true", help="also print the words so far as they are heard")
    add_model(parser)
    add_json(parser)


def _add_tone(parser: argparse.ArgumentParser) -> None:
    _add_sources(parser)
    parser.add_argument(
        "--say", metavar="PINYIN", help='the prompt: "ni3 hao3", "nǐ hǎo", "你好", or "ni hao" ungraded'
    )
    parser.add_argument("--manifest", metavar="TSV", help="files and their prompts, in the columns path and pinyin")
    parser.add_argument("--speaker", metavar="NAME", help="learn this voice's range, and keep it for next time")
    parser.add_argument("--plot", metavar="PNG", help="draw the pitch over the target shapes")
    add_model(parser)
    add_json(parser)


def _add_practice(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", nargs="?", metavar="LESSON", help="a name, or a YAML or CSV file; none lists them")
    parser.add_argument("--learner", metavar="NAME", help="keep this learner's progress; without it nothing is kept")
    parser.add_argument("--mic", metavar="DEVICE", default="", help="a name or number (default: the system's)")
    add_channel(parser)
    parser.add_argument("--check", action="store_true", help="only show how the lesson is read, or its mistakes")
    parser.add_argument("--classroom", metavar="FOLDER", help="where progress and the teacher's lessons are kept")
    add_model(parser)
    add_json(parser)


def _add_pitch(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="audio file, or - for standard input")
    add_channel(parser)
    parser.add_argument("--method", choices=["sift", "rapt"], default="sift")
    parser.add_argument("--plot", metavar="PNG", help="draw the pitch")
    add_json(parser)


def _add_serve(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-c", "--config", help="YAML file; the flags override it")
    parser.add_argument("-g", "--grammar", help="YAML or JSGF file")
    parser.add_argument("--mic", metavar="DEVICE", help="part of a name, a number, or none")
    add_channel(parser)
    parser.add_argument("--port", metavar="N", help="of the API; 0 picks a free one")
    parser.add_argument("--mode", choices=["always", "push", "wake", "tones"])
    add_model(parser)
    add_json(parser)


def _add_doctor(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--mic", metavar="DEVICE", default="", help="the microphone to try (default: the system's)")
    add_channel(parser)
    add_json(parser)


COMMANDS = {
    "serve": ("listen without end, and serve the local API", _add_serve),
    "doctor": ("check the microphone, the models and the speed of this board", _add_doctor),
    "tone": ("hear and grade Mandarin tones", _add_tone),
    "practice": ("drill a Mandarin lesson in the terminal", _add_practice),
    "pitch": ("track the pitch of speech", _add_pitch),
    "recognize": ("give the intent and slots of speech", _add_recognize),
    "grammar": ("check or try a grammar without speaking", add_grammar_options),
}


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("myna", description="Offline speech recognition for small boards.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (summary, add_arguments) in COMMANDS.items():
        add_arguments(commands.add_parser(name, help=summary, description=summary))
    if not argv or argv[0] not in COMMANDS:
        return parser.parse_args(argv)
    # Only a parser without subcommands lets options stand between the files.
    return commands.choices[argv[0]].parse_intermixed_args(argv[1:], argparse.Namespace(command=argv[0]))


def _import_command(name: str) -> ModuleType:
    """What is imported lives to the end, so the collector's passes over it, then and at exit, would be time lost."""
    gc.disable()
    module = importlib.import_module(f"myna.cli.{name}")
    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)
    return module


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parse(sys.argv[1:] if argv is None else argv)
    logging.basicConfig(level=logging.INFO, format="myna: %(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    return run_command("myna", lambda: _import_command(arguments.command).run(arguments))
