"""The streaming acoustic network in floating point. Every layer has an int8 TFLite counterpart."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from myna.features.frontend import BANDS
from myna_tools.nnet.optimiser import Optimiser

torch.set_num_threads(1)  # training forks, which OpenMP's threads do not survive

FRAMES_PER_STEP = 4
OUTPUTS_PER_STEP = 2
INPUT_SCALE = 1 / 32  # of the int8 features
WIDTH = 192
HIDDEN_WIDTH = 384
# Each block's reach in steps, back and ahead. The steps ahead add up to the recogniser's delay.
REACHES = ((3, 1), (2, 0), (3, 1), (2, 0), (3, 1), (2, 0), (3, 1), (2, 0), (3, 1))
MATRIX_RATE = 0.012
OTHER_RATE = 0.003


class Block(nn.Module):
    """Mixes each channel over time, then the channels within each step, and adds the result to its input."""

    def __init__(self, back: int, ahead: int) -> None:
        super().__init__()
        self.back, self.ahead = back, ahead
        self.taps = nn.Parameter(0.2 * torch.randn(back + 1 + ahead, WIDTH))
        self.taps.data[back] += 0.6
        self.norm = nn.BatchNorm1d(WIDTH, momentum=0.02)
        self.expand = nn.Linear(WIDTH, HIDDEN_WIDTH)
        self.project = nn.Linear(HIDDEN_WIDTH, WIDTH)

    def forward(self, steps: Tensor) -> Tensor:
        # The sum of shifted rows trains three times as fast as PyTorch's depthwise convolution does on a processor.
        padded = functional.pad(steps, (0, 0, self.back, self.ahead))
        mixed = padded[: len(steps)] * self.taps[0].to(steps.dtype)
        for shift, tap in enumerate(self.taps[1:].to(steps.dtype), 1):
            mixed = torch.addcmul(mixed, padded[shift : shift + len(steps)], tap)
        change: Tensor = self.project(self.expand(self.norm(mixed)).relu_())
        return change.add_(steps)


class StreamingNetwork(nn.Module):
    def __init__(self, unit_count: int) -> None:
        super().__init__()
        self.unit_count = unit_count
        self.stem = nn.Linear(2 * FRAMES_PER_STEP * BANDS, HIDDEN_WIDTH)  # reads a step and the one before it
        self.stem_project = nn.Linear(HIDDEN_WIDTH, WIDTH)
        self.blocks = nn.Sequential(*(Block(*reach) for reach in REACHES))
        self.norm = nn.BatchNorm1d(WIDTH, momentum=0.02)
        self.output = nn.Linear(WIDTH, OUTPUTS_PER_STEP * unit_count)
        nn.init.constant_(self.output.bias, -torch.tensor(unit_count).log().item())

    def optimiser(self, precision: torch.dtype) -> Optimiser:
        hidden_shape = sorted([WIDTH, HIDDEN_WIDTH])
        matrices = [each for each in self.parameters() if sorted(each.shape) == hidden_shape]
        others = [each for each in self.parameters() if sorted(each.shape) != hidden_shape]
        return Optimiser((matrices, MATRIX_RATE), [(others, OTHER_RATE)], precision)

    def forward(self, features: Tensor) -> Tensor:
        """Takes int8 frames, a whole number of steps of them, and gives the logits of each output."""
        steps = features.reshape(-1, FRAMES_PER_STEP * BANDS).float() * INPUT_SCALE
        pairs = torch.cat([torch.cat([steps[:1], steps[:-1]]), steps], dim=1)
        logits: Tensor = self.output(self.norm(self.blocks(self.stem_project(self.stem(pairs).relu_()))))
        return logits.view(-1, self.unit_count)
