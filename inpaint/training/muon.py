"""Muon (Jordan et al., 2024) for convolutions: torch's own takes matrices only, and 2.8 has none."""

import torch
from torch import Tensor


class Muon(torch.optim.Optimizer):
    """Momentum, made orthogonal. It gets as far as Adam in fewer steps, which is what a CPU lacks."""

    def __init__(self, kernels: list[torch.nn.Parameter], lr: float) -> None:
        super().__init__(kernels, {"lr": lr, "momentum": 0.9})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for kernel in (kernel for kernel in group["params"] if kernel.grad is not None):
                velocity = self.state[kernel].setdefault("velocity", torch.zeros_like(kernel))
                velocity.lerp_(kernel.grad, 1 - group["momentum"])
                direction = _orthogonal(kernel.grad.lerp(velocity, group["momentum"]).flatten(1))
                # Scaled to the size of an Adam step, so that the two share a learning rate.
                size = 0.2 * max(direction.shape) ** 0.5
                kernel.sub_(direction.view(kernel.shape), alpha=group["lr"] * size)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which bring every singular value near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T.contiguous()
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * square @ square - 4.775 * square) @ matrix
    return matrix
