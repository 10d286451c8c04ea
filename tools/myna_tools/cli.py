"""The `myna-train` command."""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path

from myna.cli import run_command
from myna.errors import MynaError

DEFAULT_STEPS = 7000
DEFAULT_TONE_ROUNDS = 100


def _surroundings(arguments: argparse.Namespace) -> tuple[list[Path], list[Path]]:
    from myna_tools.corpus import find_audio

    noises, rooms = (
        [file for each in paths for file in find_audio(each)] for paths in (arguments.noise, arguments.rooms)
    )
    return noises, rooms


def _work_folder(arguments: argparse.Namespace) -> Path:
    return arguments.work or Path(f"{arguments.output}.work")


def _fit(arguments: argparse.Namespace) -> None:
    from myna.model import load_model
    from myna_tools.corpus import read_corpus
    from myna_tools.fit import export_model, train_network
    from myna_tools.language import load_language
    from myna_tools.workspace import Workspace

    language, work = load_language(arguments.language), Workspace(_work_folder(arguments))
    utterances = [each for corpus in arguments.corpora for each in read_corpus(corpus, language.transcribe)]
    start = load_model(arguments.start_from) if arguments.start_from else None
    train_network(work, language, utterances, *_surroundings(arguments), arguments.steps, start)
    export_model(work, language, arguments.output)


def _tones(arguments: argparse.Namespace) -> None:
    from myna.model import load_model
    from myna_tools.tone_training import train_tones
    from myna_tools.workspace import Workspace

    work, model = Workspace(_work_folder(arguments)), load_model(arguments.output)
    train_tones(work, model, arguments.manifests, *_surroundings(arguments), arguments.rounds)


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER", help="the model's folder")
    shared.add_argument("--noise", nargs="+", type=Path, default=[], metavar="PATH", help="recordings without speech")
    shared.add_argument("--rooms", nargs="+", type=Path, default=[], metavar="PATH", help="impulse responses")
    shared.add_argument(
        "--work", type=Path, metavar="FOLDER", help="for features and checkpoints (default: FOLDER.work)"
    )
    parser = argparse.ArgumentParser("myna-train", description="Trains Myna's models on a desktop.")
    commands = parser.add_subparsers(required=True)

    fit = commands.add_parser("fit", parents=[shared], help="train a recognition model; run it again to resume")
    fit.set_defaults(run=_fit)
    fit.add_argument(
        "corpora", nargs="+", type=Path, metavar="CORPUS", help="TSV manifest, LibriSpeech or Kaldi folder"
    )
    fit.add_argument("--language", required=True, metavar="CODE")
    fit.add_argument("--kind", choices=["hybrid"], default="hybrid")
    fit.add_argument("--steps", type=_positive, default=DEFAULT_STEPS, help="of three minutes of audio each")
    fit.add_argument("--start-from", metavar="NAME_OR_FOLDER", help="a model, of any language, to fine-tune")

    tones = commands.add_parser("tones", parents=[shared], help="add a tone classifier to a Mandarin model from fit")
    tones.set_defaults(run=_tones)
    tones.add_argument("manifests", nargs="+", type=Path, metavar="MANIFEST")
    tones.add_argument("--rounds", type=_positive, default=DEFAULT_TONE_ROUNDS, help="of 50,000 syllables each")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")

    def work() -> int:
        try:
            arguments.run(arguments)
        except ModuleNotFoundError as error:
            raise MynaError(f'training needs {error.name}: install Myna with pip install ".[train]"') from error
        except (OSError, UnicodeDecodeError) as error:
            raise MynaError(str(error)) from error
        return 0

    return run_command("myna-train", work)
