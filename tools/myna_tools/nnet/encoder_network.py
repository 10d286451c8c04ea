"""The second pass in floating point: the encoder of Whisper tiny, with Myna's bands in and its units out."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from myna.features.frontend import BANDS
from myna.model.encoder import TAPS
from myna_tools.nnet.optimiser import Optimiser

WIDTH = 384
HIDDEN_WIDTH = 1536
HEADS = 6
LAYERS = 4
MATRIX_RATE = 0.003
OTHER_RATE = 3e-4
OUTPUT_RATE = 3e-3

# A position is coded as the sines, and then the cosines, of its product with these.
_RADIANS = 10_000 ** -torch.linspace(0, 1, WIDTH // 2)
POSITION_RADIANS = torch.cat([_RADIANS, _RADIANS])
POSITION_PHASES = torch.tensor([0, torch.pi / 2]).repeat_interleave(WIDTH // 2)


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention_norm, self.hidden_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.query, self.key, self.value, self.merge = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.expand, self.project = nn.Linear(WIDTH, HIDDEN_WIDTH), nn.Linear(HIDDEN_WIDTH, WIDTH)

    def forward(self, tokens: Tensor, lengths: list[int]) -> Tensor:
        """Tokens attend only to those of their own window."""
        normed = self.attention_norm(tokens)
        parts = [part(normed).float().view(1, len(tokens), HEADS, -1) for part in (self.query, self.key, self.value)]
        with torch.autocast("cpu", enabled=False):  # in bfloat16, each new length of window would be compiled afresh
            attended = [
                functional.scaled_dot_product_attention(*(each.transpose(1, 2) for each in window)).transpose(1, 2)
                for window in zip(*(each.split(lengths, dim=1) for each in parts), strict=True)
            ]
        tokens = tokens + self.merge(torch.cat(attended, dim=1).view(-1, WIDTH))
        return tokens + self.project(functional.gelu(self.expand(self.hidden_norm(tokens))))


class EncoderNetwork(nn.Module):
    def __init__(self, unit_count: int) -> None:
        super().__init__()
        self.unit_count = unit_count
        self.stem, self.stem_merge = nn.Linear(TAPS * BANDS, WIDTH), nn.Linear(TAPS * WIDTH, WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.norm, self.output = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, unit_count)
        nn.init.zeros_(self.output.weight)
        nn.init.constant_(self.output.bias, -torch.tensor(unit_count).log().item())

    def optimiser(self, precision: torch.dtype) -> Optimiser:
        matrices = [each for each in self.layers.parameters() if each.ndim == 2]
        output = list(self.output.parameters())
        others = [each for each in self.parameters() if not any(each is taken for taken in (*matrices, *output))]
        return Optimiser((matrices, MATRIX_RATE), [(others, OTHER_RATE), (output, OUTPUT_RATE)], precision)

    def forward(self, features: Tensor, window_tokens: Tensor) -> Tensor:
        """Takes windows end to end, as `encoder_input` gives each, and gives the logits of each token."""
        lengths = window_tokens.tolist()
        positions = torch.cat(list(map(torch.arange, lengths)))[:, None]
        tokens = functional.gelu(self.stem_merge(functional.gelu(self.stem(features)).flatten(1)))
        tokens = tokens + torch.sin(positions * POSITION_RADIANS + POSITION_PHASES).to(tokens.device)
        for layer in self.layers:
            tokens = layer(tokens, lengths)
        return self.output(self.norm(tokens))
