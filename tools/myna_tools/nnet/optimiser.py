"""Muon for the hidden matrices and AdamW for the rest, with the gradients averaged over all training processes.

PyTorch's own Muon always works in bfloat16, which takes longer than the rest of a step on a processor that lacks it.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, distributed, nn

MATRIX_DECAY = 0.03
MOMENTUM = 0.92
LONGEST_GRADIENT = 2

type RatedParameters = tuple[Sequence[Tensor], float]


def _orthogonalise(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps that push all singular values towards 1, so that rare directions learn as fast as common."""
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.7750, alpha=2.0315), matrix, beta=3.4445)
    return matrix


def _wide(matrix: Tensor) -> Tensor:
    return matrix if matrix.shape[0] <= matrix.shape[1] else matrix.T


class Optimiser:
    """Each process works out the updates of its share of the matrices, in `precision`."""

    def __init__(self, matrices: RatedParameters, others: Sequence[RatedParameters], precision: torch.dtype) -> None:
        (self._matrices, self._matrix_rate), self._precision = matrices, precision
        self._parameters = [each for parameters, _ in (matrices, *others) for each in parameters]
        self._momenta = [torch.zeros_like(each) for each in self._matrices]
        groups = [{"params": parameters, "peak_lr": rate} for parameters, rate in others]
        self._adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)

    def _average_gradients(self) -> None:
        gradients = [each.grad for each in self._parameters if each.grad is not None]
        flat = nn.utils.parameters_to_vector(gradients)
        distributed.all_reduce(flat)
        flat /= max(distributed.get_world_size(), flat.norm().item() / LONGEST_GRADIENT)
        nn.utils.vector_to_parameters(flat, gradients)

    def _update_matrices(self, rate: float) -> None:
        updates, exchanges, processes = [], [], distributed.get_world_size()
        # In order of size, so that the shares are even.
        pairs = sorted(zip(self._matrices, self._momenta, strict=True), key=lambda pair: pair[0].numel())
        for at, (matrix, momentum) in enumerate(pairs):
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            if at % processes == distributed.get_rank():
                updates.append(_orthogonalise(_wide(matrix.grad.lerp_(momentum, MOMENTUM)).to(self._precision)))
            else:
                updates.append(matrix.new_empty(sorted(matrix.shape), dtype=self._precision))
            exchanges.append(distributed.broadcast(updates[-1], at % processes, async_op=True))
        for (matrix, _), update, exchange in zip(pairs, updates, exchanges, strict=True):
            assert exchange is not None
            exchange.wait()
            _wide(matrix).mul_(1 - rate * MATRIX_DECAY).sub_(update, alpha=rate)

    @torch.no_grad()
    def step(self, rate_share: float) -> None:
        self._average_gradients()
        self._update_matrices(self._matrix_rate * rate_share)
        for group in self._adam.param_groups:
            group["lr"] = group["peak_lr"] * rate_share
        self._adam.step()
        for each in self._parameters:
            each.grad = None

    def state_dict(self) -> dict[str, Any]:
        return {"momenta": self._momenta, "adam": self._adam.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._momenta = state["momenta"]
        self._adam.load_state_dict(state["adam"])
