"""Muon for the hidden matrices and AdamW for the rest, with the gradients averaged over all training processes."""

from typing import Any

import torch
from torch import Tensor, distributed, nn

MATRIX_RATE = 0.012
MATRIX_DECAY = 0.03
MOMENTUM = 0.92
OTHER_RATE = 0.003


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Newton-Schulz steps that push all singular values towards 1, so that rare directions learn as fast as common."""
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-9)
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.7750, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices


def _wide(matrix: Tensor) -> Tensor:
    return matrix if matrix.shape[0] <= matrix.shape[1] else matrix.T


class Optimiser:
    """Takes every matrix of `matrix_shape`, or its transpose, as hidden. Each process updates its share of them."""

    def __init__(self, network: nn.Module, matrix_shape: tuple[int, int]) -> None:
        self._parameters = list(network.parameters())
        self._matrices = [each for each in self._parameters if sorted(each.shape) == sorted(matrix_shape)]
        others = [each for each in self._parameters if sorted(each.shape) != sorted(matrix_shape)]
        self._momentum = torch.zeros(len(self._matrices), *sorted(matrix_shape))
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.02, fused=True)

    def _average_gradients(self) -> None:
        gradients = [each.grad for each in self._parameters if each.grad is not None]
        flat = nn.utils.parameters_to_vector(gradients)
        distributed.all_reduce(flat)
        flat /= max(distributed.get_world_size(), flat.norm().item() / 2)  # clips the mean's norm to 2
        nn.utils.vector_to_parameters(flat, gradients)

    @torch.no_grad()
    def step(self, rate_share: float) -> None:
        self._average_gradients()
        gradients = torch.stack([_wide(each.grad) for each in self._matrices if each.grad is not None])
        self._momentum.lerp_(gradients, 1 - MOMENTUM)
        mine = slice(distributed.get_rank(), None, distributed.get_world_size())
        updates = torch.zeros_like(gradients)
        updates[mine] = _orthogonalise(gradients[mine].lerp(self._momentum[mine], MOMENTUM))
        distributed.all_reduce(updates)
        rate = MATRIX_RATE * rate_share
        for matrix, update in zip(self._matrices, updates, strict=True):
            _wide(matrix).mul_(1 - rate * MATRIX_DECAY).sub_(update, alpha=rate)
        self._adam.param_groups[0]["lr"] = OTHER_RATE * rate_share
        self._adam.step()
        for each in self._parameters:
            each.grad = None

    def state_dict(self) -> dict[str, Any]:
        return {"momentum": self._momentum, "adam": self._adam.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._momentum = state["momentum"]
        self._adam.load_state_dict(state["adam"])
