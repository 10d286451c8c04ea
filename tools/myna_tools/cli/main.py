"""The `myna-train` command's arguments. The work is in myna_tools.cli.commands."""

import argparse
import importlib
import logging
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from myna.base.errors import MynaError
from myna.cli.options import add_channel
from myna.cli.running import run_command

DEFAULT_TONE_ROUNDS = 100
DEFAULT_TONE_MIXTURES = 64
DEFAULT_WHISPER = "openai/whisper-small"


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _share(text: str) -> float:
    if not 0 <= float(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not from 0 up to 1")
    return float(text)


def _add_corpora(parser: ArgumentParser) -> None:
    layouts = "TSV or CSV manifest, or a folder from record, Kaldi, LibriSpeech, Common Voice or OpenSLR 80"
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS", help=layouts)


def _add_output(parser: ArgumentParser, what: str = "the model's folder") -> None:
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="PATH", help=what)


def _add_language(parser: ArgumentParser) -> None:
    parser.add_argument("--language", required=True, metavar="CODE", help="en, cmn, hi, bn, my, or any other")
    parser.add_argument("--lexicon", metavar="FILE", help="lines of a word and its phones")


def _add_training(parser: ArgumentParser, steps: bool = True) -> None:
    _add_output(parser)
    parser.add_argument("--noise", nargs="+", type=Path, default=[], metavar="PATH", help="recordings without speech")
    parser.add_argument("--rooms", nargs="+", type=Path, default=[], metavar="PATH", help="impulse responses")
    parser.add_argument("--work", type=Path, metavar="FOLDER", help="for features and checkpoints (default: PATH.work)")
    if steps:
        parser.add_argument(
            "--steps", type=_positive, help="of the network's training (default: by the amount of speech)"
        )
        parser.add_argument(
            "--second-pass",
            action=argparse.BooleanOptionalAction,
            help="train an encoder that hears doubtful speech again (default: yes, unless that needs a download)",
        )
        parser.add_argument("--encoder-steps", type=_positive, help="of that encoder's training")


def _add_record(parser: ArgumentParser) -> None:
    parser.add_argument("-g", "--grammar", required=True, type=Path, help="the prompts are its sentences")
    parser.add_argument("--speaker", required=True, metavar="NAME")
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="for the recordings of all speakers")
    parser.add_argument("--mic", default="", metavar="DEVICE", help="a name or number (default: the system's)")
    add_channel(parser)
    parser.add_argument("--repeats", type=_positive, default=3, help="how often each word comes at least (default: 3)")
    parser.add_argument("--list", action="store_true", help="only print the prompts")


def _add_import(parser: ArgumentParser) -> None:
    _add_corpora(parser)
    _add_language(parser)
    _add_output(parser, "the folder for train.tsv and test.tsv")
    parser.add_argument(
        "--test-share", type=_share, default=0.15, help="of the rows, by whole speakers (default: 0.15)"
    )


def _add_fit(parser: ArgumentParser) -> None:
    _add_corpora(parser)
    _add_language(parser)
    _add_training(parser)
    parser.add_argument("--kind", choices=["hybrid", "gmm", "mlp"], default="hybrid", help="default: hybrid, the best")
    parser.add_argument("--start-from", metavar="MODEL", help="a hybrid to fine-tune, or none (default: a shipped one)")
    parser.add_argument("--closures", action="store_true", help="give each stop a closure and a release")
    gmm = parser.add_argument_group("for --kind gmm and mlp")
    gmm.add_argument(
        "--features", choices=["mfcc39", "mfcc38", "mfcc12", "lpcc", "plp", "lf25"], help="default: mfcc39"
    )
    gmm.add_argument("--mixtures", type=int, choices=range(1, 33), metavar="N", help="1 to 32 in a state (default: 16)")
    gmm.add_argument("--growth", choices=["split", "k-means"], help="how mixtures are added (default: split)")
    gmm.add_argument(
        "--monophones", dest="tied", action="store_false", default=None, help="ignore a phone's neighbours"
    )
    gmm.add_argument("--viterbi", action="store_true", default=None, help="train on best paths, not by Baum-Welch")


def _add_adapt(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a name or a folder")
    _add_corpora(parser)
    _add_training(parser)


def _add_evaluate(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a name or a folder")
    _add_corpora(parser)
    parser.add_argument("-g", "--grammar", help="YAML, JSGF or ARPA file (default: any of the corpus's words)")
    parser.add_argument("--threshold", type=_share, help="as for recognize; 0 counts every best guess")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="draw which words are confused")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with every row")


def _add_review(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a copy of the daemon's refused_audio")
    parser.add_argument("-g", "--grammar", required=True, help="the grammar's file, as it is now")
    parser.add_argument("--name", help="the grammar's name in the daemon, if the clips are of several")
    parser.add_argument("--model", help="a name or a folder, if the grammar needs another than the shipped one")
    parser.add_argument(
        "--whisper", default=DEFAULT_WHISPER, help=f"on Hugging Face, or a folder (default: {DEFAULT_WHISPER})"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, with every clip")


def _add_export(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="WORK_OR_MODEL", help="the work folder of a run of fit, or a model")
    _add_output(parser)


def _add_bigram(parser: ArgumentParser) -> None:
    _add_corpora(parser)
    _add_output(parser, "an .arpa file, for recognize -g")
    kinds = "smoothed (default); only the word pairs seen; any word after any"
    parser.add_argument("--kind", choices=["bigram", "pairs", "loop"], default="bigram", help=kinds)


def _add_borrow(parser: ArgumentParser) -> None:
    parser.add_argument("--language", required=True, metavar="CODE", help="hi, bn or my")
    parser.add_argument("--lexicon", required=True, type=Path, metavar="FILE", help="in its source's own symbols")
    _add_output(parser)


def _add_tones(parser: ArgumentParser) -> None:
    parser.add_argument("manifests", nargs="+", type=Path, metavar="MANIFEST")
    _add_training(parser, steps=False)
    parser.add_argument("--rounds", type=_positive, default=DEFAULT_TONE_ROUNDS, help="of 50,000 syllables each")


def _add_tone_hmms(parser: ArgumentParser) -> None:
    parser.add_argument("manifests", nargs="+", type=Path, metavar="MANIFEST")
    _add_output(parser)
    parser.add_argument("--model", default="cmn", help="finds the syllables, and is copied (default: cmn)")
    sets = "pitch; with energy; with voicing too (default); MFCCs; all of them"
    parser.add_argument("--features", choices=list("ABCDE"), default="C", help=sets)
    parser.add_argument(
        "--mixtures", type=_positive, default=DEFAULT_TONE_MIXTURES, metavar="N", help="in a state, at most"
    )


def _add_adapt_tones(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a folder from tone-hmms")
    parser.add_argument("manifests", nargs="+", type=Path, metavar="MANIFEST", help="items that were said correctly")
    _add_output(parser)


COMMANDS = {
    "record": ("record a speaker reading a grammar's sentences; run it again to go on", _add_record),
    "import": ("check corpora, and split them into training and test speakers", _add_import),
    "fit": ("train a recognition model; run it again to resume", _add_fit),
    "adapt": ("move a model towards a few voices or a room", _add_adapt),
    "evaluate": ("measure a model's word and sentence accuracy", _add_evaluate),
    "review": ("transcribe the speech that a kiosk refused, and rank what its grammar lacks", _add_review),
    "export": ("write a checked model for the board, even from an unfinished run", _add_export),
    "bigram": ("make a language model from transcripts, to use in place of a grammar", _add_bigram),
    "borrow": ("make a model with no recordings, from the English network and a lexicon", _add_borrow),
    "tones": ("add a tone classifier to a Mandarin model from fit", _add_tones),
    "tone-hmms": ("train monotone, bitone and tritone HMMs, for myna tone --model", _add_tone_hmms),
    "adapt-tones": ("move tone HMMs towards a speaker or a class", _add_adapt_tones),
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = ArgumentParser("myna-train", description="Trains Myna's models on a desktop.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (summary, add_arguments) in COMMANDS.items():
        add_arguments(commands.add_parser(name, help=summary, description=summary))
    arguments = parser.parse_args(argv)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")

    def work() -> int:
        try:
            module = importlib.import_module("myna_tools.cli.commands")
            return int(getattr(module, arguments.command.replace("import", "import_").replace("-", "_"))(arguments))
        except ModuleNotFoundError as error:
            raise MynaError(f'training needs {error.name}: install Myna with pip install ".[train]"') from error
        except (OSError, UnicodeDecodeError) as error:
            raise MynaError(str(error)) from error

    return run_command("myna-train", work)
