"""The `myna-train` command."""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path

from myna.cli import run_command
from myna.errors import MynaError

DEFAULT_STEPS = 7000


def _fit(arguments: argparse.Namespace) -> int:
    from myna_tools.corpus import find_audio, read_corpus
    from myna_tools.fit import export_model, train_network
    from myna_tools.language import load_language
    from myna_tools.workspace import Workspace

    utterances = [each for corpus in arguments.corpora for each in read_corpus(corpus)]
    noises, rooms = (
        [file for each in given for file in find_audio(each)] for given in (arguments.noise, arguments.rooms)
    )
    language = load_language(arguments.language)
    work = Workspace(arguments.work or Path(f"{arguments.output}.work"))
    train_network(work, language, utterances, noises, rooms, arguments.steps)
    export_model(work, language, arguments.output)
    return 0


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("myna-train", description="Trains Myna's models on a desktop.")
    commands = parser.add_subparsers(required=True)
    fit = commands.add_parser("fit", help="train a recognition model; run it again to resume")
    fit.set_defaults(run=_fit)
    fit.add_argument(
        "corpora", nargs="+", type=Path, metavar="CORPUS", help="TSV manifest, LibriSpeech or Kaldi folder"
    )
    fit.add_argument("--language", required=True, metavar="CODE")
    fit.add_argument("--kind", choices=["hybrid"], default="hybrid")
    fit.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER")
    fit.add_argument("--noise", nargs="+", type=Path, default=[], metavar="PATH", help="recordings without speech")
    fit.add_argument("--rooms", nargs="+", type=Path, default=[], metavar="PATH", help="impulse responses")
    fit.add_argument("--steps", type=_positive, default=DEFAULT_STEPS, help="of three minutes of audio each")
    fit.add_argument("--work", type=Path, metavar="FOLDER", help="for features and checkpoints (default: FOLDER.work)")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")

    def work() -> int:
        try:
            return int(arguments.run(arguments))
        except ModuleNotFoundError as error:
            raise MynaError(f'training needs {error.name}: install Myna with pip install ".[train]"') from error
        except (OSError, UnicodeDecodeError) as error:
            raise MynaError(str(error)) from error

    return run_command("myna-train", work)
