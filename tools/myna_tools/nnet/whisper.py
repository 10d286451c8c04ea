"""Starts the second pass from the encoder of OpenAI's Whisper tiny (MIT licence), which Hugging Face serves."""

import numpy as np
import torch
from huggingface_hub import constants, hf_hub_download
from safetensors.torch import load_file

from myna.base.arrays import Floats
from myna.features.frontend import BANDS, SAMPLE_RATE_HZ
from myna_tools.nnet.encoder_network import EncoderNetwork

REPOSITORY = "openai/whisper-tiny"
WHISPER_BANDS = 80
LAYER_NAMES = {
    "attention_norm": "self_attn_layer_norm",
    "query": "self_attn.q_proj",
    "key": "self_attn.k_proj",
    "value": "self_attn.v_proj",
    "merge": "self_attn.out_proj",
    "hidden_norm": "final_layer_norm",
    "expand": "fc1",
    "project": "fc2",
}
LOUDEST_BAND_HZ = 1000  # of usual speech, after pre-emphasis


def _bands_as_whisper_has_them() -> tuple[Floats, Floats]:
    """A matrix and an offset. Whisper's bands are on Slaney's scale, have unit area and lack pre-emphasis.

    Both inputs take 40 dB for a step of 1.
    """
    ours_hz = 700 * np.expm1(np.linspace(np.log1p(60 / 700), np.log1p(7600 / 700), BANDS + 2)[1:-1])
    mels = np.linspace(0, 15 + 27 * np.log(8) / np.log(6.4), WHISPER_BANDS + 2)[1:-1]
    theirs_hz = np.where(mels < 15, mels * 1000 / 15, 1000 * 6.4 ** ((mels - 15) / 27))
    places = np.interp(theirs_hz, ours_hz, np.arange(BANDS))
    matrix = np.maximum(0, 1 - np.abs(places[:, None] - np.arange(BANDS)))
    emphasis = 1 + 0.97**2 - 2 * 0.97 * np.cos(2 * np.pi * ours_hz / SAMPLE_RATE_HZ)
    gain = np.log10(emphasis * np.gradient(ours_hz)) / 4
    return matrix.astype(np.float32), (matrix @ (np.interp(LOUDEST_BAND_HZ, ours_hz, gain) - gain)).astype(np.float32)


def pretrained_encoder(unit_count: int) -> EncoderNetwork:
    constants.HF_HUB_DISABLE_TELEMETRY = True
    stored = load_file(hf_hub_download(REPOSITORY, "model.safetensors"))
    theirs = {name.removeprefix("model.encoder."): value.float() for name, value in stored.items()}
    network = EncoderNetwork(unit_count)
    matrix, offset = map(torch.from_numpy, _bands_as_whisper_has_them())
    first = theirs["conv1.weight"].transpose(1, 2)  # output, tap, band
    ours = network.state_dict() | {
        "stem.weight": (first @ matrix).flatten(1),
        "stem.bias": theirs["conv1.bias"] + (first @ offset).sum(dim=1),
        "stem_merge.weight": theirs["conv2.weight"].transpose(1, 2).flatten(1),
        "stem_merge.bias": theirs["conv2.bias"],
        "norm.weight": theirs["layer_norm.weight"],
        "norm.bias": theirs["layer_norm.bias"],
    }
    for name in [name for name in ours if name.startswith("layers.")]:
        _, number, part, kind = name.split(".")
        # Whisper's keys have no bias, which would change no attention.
        ours[name] = theirs.get(f"layers.{number}.{LAYER_NAMES[part]}.{kind}", torch.zeros_like(ours[name]))
    network.load_state_dict(ours)
    return network
