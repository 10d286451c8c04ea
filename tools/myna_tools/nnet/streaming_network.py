"""The streaming acoustic network in floating point. Every layer has an int8 TFLite counterpart."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from myna.features.frontend import BANDS

torch.set_num_threads(1)  # training forks, which OpenMP's threads do not survive

FRAMES_PER_STEP = 4
OUTPUTS_PER_STEP = 2
INPUT_SCALE = 1 / 32  # of the int8 features
WIDTH = 192
HIDDEN_WIDTH = 384
# Each block's reach in steps, back and ahead. The steps ahead add up to the recogniser's delay.
REACHES = ((3, 1), (2, 0), (3, 1), (2, 0), (3, 1), (2, 0), (3, 1), (2, 0), (3, 1))


class Block(nn.Module):
    """Mixes each channel over time, then the channels within each step, and adds the result to its input."""

    def __init__(self, back: int, ahead: int) -> None:
        super().__init__()
        self.back, self.ahead = back, ahead
        self.taps = nn.Parameter(0.2 * torch.randn(WIDTH, 1, back + 1 + ahead, 1))
        self.taps.data[:, 0, back] += 0.6
        self.norm = nn.BatchNorm1d(WIDTH, momentum=0.02)
        self.expand = nn.Linear(WIDTH, HIDDEN_WIDTH)
        self.project = nn.Linear(HIDDEN_WIDTH, WIDTH)

    def forward(self, steps: Tensor) -> Tensor:
        # Viewed as channels-last, the convolution reads the rows where they lie.
        image = steps.view(1, -1, 1, WIDTH).permute(0, 3, 1, 2)
        mixed = functional.conv2d(image, self.taps, padding=(self.back, 0), groups=WIDTH)
        mixed = mixed.permute(0, 2, 3, 1).reshape(-1, WIDTH)[: len(steps)]
        change: Tensor = self.project(self.expand(self.norm(mixed)).relu_())
        return change.add_(steps)


class AcousticNetwork(nn.Module):
    def __init__(self, unit_count: int) -> None:
        super().__init__()
        self.unit_count = unit_count
        self.stem = nn.Linear(2 * FRAMES_PER_STEP * BANDS, HIDDEN_WIDTH)  # reads a step and the one before it
        self.stem_project = nn.Linear(HIDDEN_WIDTH, WIDTH)
        self.blocks = nn.Sequential(*(Block(*reach) for reach in REACHES))
        self.norm = nn.BatchNorm1d(WIDTH, momentum=0.02)
        self.output = nn.Linear(WIDTH, OUTPUTS_PER_STEP * unit_count)
        nn.init.constant_(self.output.bias, -torch.tensor(unit_count).log().item())

    def forward(self, features: Tensor) -> Tensor:
        """Takes int8 frames, a whole number of steps of them, and gives the logits of each output."""
        steps = features.reshape(-1, FRAMES_PER_STEP * BANDS).float() * INPUT_SCALE
        pairs = torch.cat([torch.cat([steps[:1], steps[:-1]]), steps], dim=1)
        logits: Tensor = self.output(self.norm(self.blocks(self.stem_project(self.stem(pairs).relu_()))))
        return logits.view(-1, self.unit_count)
