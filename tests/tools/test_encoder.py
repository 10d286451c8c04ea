import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from myna.features.frontend import log_mel
from myna.model.encoder import encoder_input
from myna.model.loading import load_model
from myna_tools.nnet.encoder_quantising import dequantise_encoder, quantise_encoder
from myna_tools.nnet.second_pass import encoder_divergence


def test_the_int8_encoder_follows_the_float_one_and_can_be_read_back(order):
    shipped, windows_q8 = load_model("en").encoder, [log_mel(order)[:301], log_mel(order)[200:230]]
    network = dequantise_encoder(shipped)
    assert encoder_divergence(network, shipped, windows_q8) < 0.02
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            if "norm" in name:  # so that the export has gains and offsets to fold away
                parameter += 0.1 * torch.randn(parameter.shape, generator=torch.Generator().manual_seed(0))
    assert encoder_divergence(network, shipped, windows_q8) > 0.05
    assert encoder_divergence(network, quantise_encoder(network), windows_q8) < 0.02


def test_the_encoders_input_does_not_depend_on_the_level(order):
    log_mel_q8 = log_mel(order)
    assert np.array_equal(encoder_input(log_mel_q8), encoder_input(log_mel_q8 + 700))
