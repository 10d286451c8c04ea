"""Options that several commands share."""

import argparse


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="NAME_OR_FOLDER", help="default: the shipped one for the language")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def _channel(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a channel's number; they are counted from 0")
    return int(text)


def add_channel(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--channel", type=_channel, metavar="N", help="hear only this channel, counted from 0")
