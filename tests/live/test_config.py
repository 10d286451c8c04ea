import re
import shutil
import subprocess

import pytest

from helpers import MYNA, ROOT
from myna import MynaError
from myna.live.config import Config, load_config

EXAMPLE = ROOT / "systemd" / "myna.yaml"


def load(tmp_path, text, **flags):
    (tmp_path / "c.yaml").write_text(text)
    return load_config(str(tmp_path / "c.yaml"), flags)


def test_the_example_shows_every_setting_and_the_true_defaults(tmp_path):
    uncommented = re.sub(
        r"^# (?=[a-z_]+: [^ ]+$|(wake_p|pause|allowed|wyoming_a)\w+: )", "", EXAMPLE.read_text(), flags=re.M
    )
    assert set(re.findall(r"^(\w+):", uncommented, re.M)) == vars(Config()).keys()
    config = load(tmp_path, uncommented.replace("DIGITS", "271828"))
    assert (config.grammar_editing, Config().grammar_editing, Config().teacher_pin) == (False, False, "")
    assert (Config().refused_audio, load(tmp_path, "refused_audio: false").refused_audio) == (None, None)
    for key in ("nbest", "pauses", "loudspeaker", "refused_megabytes", "refused_days"):
        assert getattr(config, key) == getattr(Config(), key)
    for key in ("mode", "threshold", "listen_seconds", "wake_threshold", "tone_model", "host", "port", "wyoming_host"):
        assert getattr(config, key) == getattr(Config(), key)


def test_flags_override_the_file_and_paths_are_relative_to_it(tmp_path):
    config = load(tmp_path, "port: 1\nmicrophone: no\ngrammars: {a: a.yaml}", port="2", grammar="b.yaml")
    assert (config.port, config.microphone) == (2, "no")
    assert [(name, str(path)) for name, path in config.grammars.items()] == [
        ("default", "b.yaml"),
        ("a", f"{tmp_path}/a.yaml"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("voice: --stdout", "voice: must be one of espeak-ng's"),
        ("refused_audio: true", "refused_audio: must be the folder"),
        ("mode: push\nmicrofone: usb", "c.yaml:2: 'microfone' is not a setting; did you mean 'microphone'"),
        ("port: 99999", "c.yaml:1: port: must be a whole number"),
        ("channel: left", "channel: must be a whole number from 0"),
        ("threshold: 0,5", "threshold: must be a number from 0 to 1"),
        ("mode: sometimes", "mode: must be one of"),
        ("mode: wake", "needs a wake_phrase"),
        ("host: 0.0.0.0", "needs a token"),
        ("teacher_pin: 1234", "teacher_pin: must be 6 to 12 digits"),
        ("grammar_editing: maybe", "grammar_editing: must be true or false"),
        ("token: short", "token: must be at least 16"),
        ("wyoming_port: 10300", "wyoming_allowed"),
        ("wyoming_allowed: [everyone]", "wyoming_allowed: 'everyone'"),
        ("allowed_origins: ['*']", "allowed_origins: must be like"),
        ("grammars: [a.yaml]", "grammars: must be written as"),
        ("- port", "'name: value' lines"),
    ],
)
def test_mistakes_are_refused_by_name(tmp_path, text, message):
    with pytest.raises(MynaError, match=message):
        load(tmp_path, text)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_the_unit_is_valid_and_hardened(tmp_path):
    unit = tmp_path / "myna.service"
    unit.write_text((ROOT / "systemd/myna.service").read_text().replace("/opt/myna/current/bin/myna", str(MYNA)))
    subprocess.run(["systemd-analyze", "verify", "--recursive-errors=no", unit], check=True)
    subprocess.run(["systemd-analyze", "security", "--offline=true", "--threshold=25", unit], check=True)
