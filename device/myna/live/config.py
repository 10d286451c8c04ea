"""The daemon's settings, from a YAML file and the command's flags. systemd/myna.yaml explains each."""

import ipaddress
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from myna.base.documents import Node, parse_yaml, read_text
from myna.base.errors import DocumentError, MynaError, suggestion
from myna.decoder.pauses import USUAL_PAUSES, Pauses
from myna.recognition.judgement import DEFAULT_THRESHOLD
from myna.recognition.wake import DEFAULT_WAKE_THRESHOLD
from myna.search.viterbi import MAX_NBEST

MODES = ("always", "push", "wake", "tones")
NO_MICROPHONE = "none"
HIGHEST_CHANNEL = 1023
MOST_GRAMMARS = 32
SHORTEST_TOKEN = 16

Addresses = tuple[ipaddress.IPv4Network | ipaddress.IPv6Network, ...]


@dataclass(frozen=True)
class Config:
    microphone: str = ""
    channel: int | None = None
    mode: str = "always"
    grammars: dict[str, Path] = field(default_factory=dict)
    model: str | Path | None = None
    threshold: float = DEFAULT_THRESHOLD
    nbest: int = 1
    pauses: Pauses = USUAL_PAUSES
    listen_seconds: float = 8
    wake_phrase: str = ""
    wake_pronunciations: dict[str, str] = field(default_factory=dict)
    wake_threshold: float = DEFAULT_WAKE_THRESHOLD
    tone_model: str | Path = "cmn"
    voice: str | Path = ""
    loudspeaker: str = "default"
    refused_audio: Path | None = None
    refused_megabytes: float = 50
    refused_days: float = 30
    grammar_editing: bool = False
    classroom: Path | None = None
    teacher_pin: str = field(default="", repr=False)
    host: str = "127.0.0.1"
    port: int = 8573
    token: str = field(default="", repr=False)
    allowed_origins: tuple[str, ...] = ()
    wyoming_host: str = "127.0.0.1"
    wyoming_port: int | None = None
    wyoming_allowed: Addresses = ()


def _text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError("must be one piece of text")
    return value


def _each(value: object) -> list[str]:
    return [_text(node.value) for node in value] if isinstance(value, list) else [_text(value)]


def _pairs(value: object) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ValueError("must be written as 'name: ...' entries")
    return {name: _text(node.value) for name, node in value.items()}


def _number(kind: type, lowest: float, highest: float) -> Callable[[object], float]:
    def read(value: object) -> float:
        pattern = r"[0-9]{1,9}" if kind is int else r"[0-9]*\.?[0-9]+"
        if not re.fullmatch(pattern, _text(value)) or not lowest <= kind(value) <= highest:
            raise ValueError(f"must be a {'whole ' * (kind is int)}number from {lowest} to {highest}, not '{value}'")
        return kind(value)

    return read


def _matching(pattern: str, wanted: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        if not re.fullmatch(pattern, _text(value)):
            raise ValueError(f"must be {wanted}")
        return _text(value)

    return read


def _address(value: object) -> str:
    return "127.0.0.1" if value == "localhost" else str(ipaddress.ip_address(_text(value)))


def _readers(folder: Path) -> dict[str, Callable[[object], Any]]:
    """Paths are relative to `folder`."""
    name = _matching(r"[\w-]{1,64}", "named with letters, digits, - and _")
    flag = _matching("(?i)true|yes|on|false|no|off", "true or false")
    origin = _matching(r"https?://[^/\s*]+", "like http://localhost:3000, with no path")

    def model(value: object) -> str | Path:
        return (
            folder / _text(value)
            if "/" in _text(value) or ((folder / _text(value)).is_dir() and folder.parts)
            else _text(value)
        )

    def folder_or_off(value: object) -> Path | None:
        """Whoever writes `false` must never get a folder of that name, full of speech."""
        if _text(value).lower() in ("true", "yes", "on"):
            raise ValueError("must be the folder to keep it in")
        return (
            None if _text(value).lower() in ("false", "no", "off", "none", "null", "~", "0") else folder / _text(value)
        )

    def voice(value: object) -> str | Path:
        espeak = _matching(
            r"[A-Za-z][\w+-]{0,63}", "one of espeak-ng's, such as en-gb+f3, or a Piper voice's .onnx file"
        )
        return folder / _text(value) if _text(value).endswith(".onnx") else espeak(value)

    return {
        "microphone": _text,
        "channel": _number(int, 0, HIGHEST_CHANNEL),
        "mode": _matching("|".join(MODES), f"one of {', '.join(MODES)}"),
        "grammar": lambda value: {"default": folder / _text(value)},
        "grammars": lambda value: {name(key): folder / path for key, path in _pairs(value).items()},
        "model": model,
        "threshold": _number(float, 0, 1),
        "nbest": _number(int, 1, MAX_NBEST),
        "pauses": lambda value: Pauses.from_texts(_pairs(value)),
        "listen_seconds": _number(float, 0.5, 600),
        "wake_phrase": _text,
        "wake_pronunciations": _pairs,
        "wake_threshold": _number(float, 0, 1),
        "tone_model": model,
        "voice": voice,
        "loudspeaker": _text,
        "refused_audio": folder_or_off,
        "refused_megabytes": _number(float, 1, 1000),
        "refused_days": _number(float, 1, 3650),
        "grammar_editing": lambda value: flag(value).lower() in ("true", "yes", "on"),
        "classroom": lambda value: folder / _text(value),
        "teacher_pin": _matching("[0-9]{6,12}", "6 to 12 digits"),
        "host": _address,
        "port": _number(int, 0, 65535),
        "token": _matching(rf"[\w.~+/=-]{{{SHORTEST_TOKEN},200}}", f"at least {SHORTEST_TOKEN} letters and digits"),
        "allowed_origins": lambda value: tuple(origin(each).lower() for each in _each(value)),
        "wyoming_host": _address,
        "wyoming_port": _number(int, 0, 65535),
        "wyoming_allowed": lambda value: tuple(ipaddress.ip_network(each, strict=False) for each in _each(value)),
    }


def _read(entries: Mapping[str, Node], folder: Path) -> dict[str, Any]:
    readers, values = _readers(folder), {}
    for key, node in entries.items():
        if key not in readers:
            raise DocumentError(f"'{key}' is not a setting{suggestion(key, readers)}", node.line)
        try:
            if node.value != "":
                values[key] = readers[key](node.value)
        except (ValueError, MynaError) as error:
            raise DocumentError(f"{key}: {error}", node.line) from error
    return values


def _read_file(path: Path) -> dict[str, Any]:
    try:
        root = parse_yaml(read_text(path))
        if not isinstance(root.value, dict):
            raise DocumentError("settings are written as 'name: value' lines", root.line)
        return _read(root.value, path.absolute().parent)
    except DocumentError as error:
        raise MynaError(error.located_in(str(path))) from None


def _check_together(config: Config) -> None:
    if not ipaddress.ip_address(config.host).is_loopback and not config.token:
        raise MynaError(f"host: {config.host} can be reached from other machines, so it needs a token")
    if config.wyoming_port is not None and not config.wyoming_allowed:
        raise MynaError("wyoming_port: the protocol has no password, so list who may connect in wyoming_allowed")
    if config.mode == "wake" and not config.wake_phrase:
        raise MynaError("mode: wake needs a wake_phrase")
    if len(config.grammars) > MOST_GRAMMARS:
        raise MynaError(f"grammars: there may be up to {MOST_GRAMMARS}")


def load_config(path: str | None, flags: Mapping[str, str]) -> Config:
    """`flags` has the file's keys, and overrides it. The first of the grammars is the one in use at the start."""
    stored = {} if path is None else _read_file(Path(path))
    given = _read({key: Node(value, 0) for key, value in flags.items()}, Path())
    values = stored | given
    single = values.pop("grammar", {})
    config = Config(**values | {"grammars": single | values.get("grammars", {}) | single})
    _check_together(config)
    return config
