"""A critic with its two losses. `fake` is the generator's raw picture; `hole` is 1 where it was missing."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from inpaint.networks.critics import GlobalLocalCritic, content_critic, texture_critic
from inpaint.networks.pyramidfill import ContentShape, TextureShape
from inpaint.training.recipes import Stage

_PENALTY_WEIGHT = 10


class Hinge(nn.Module):
    """PyramidFill's equations 3 to 5."""

    def __init__(self, critic: nn.Module, consistency: float) -> None:
        super().__init__()
        self.critic, self.consistency = critic, consistency

    def critic_losses(self, real: Tensor, fake: Tensor, hole: Tensor) -> dict[str, Tensor]:
        on_real, on_fake = self.critic(torch.cat([real, fake])).float().chunk(2)
        losses = {"hinge": F.relu(1 - on_real).mean() + F.relu(1 + on_fake).mean()}
        if self.consistency:
            on_pasted = self.critic(torch.lerp(real, fake, hole)).float()
            losses["consistency"] = self.consistency * F.mse_loss(
                on_pasted, torch.lerp(on_real, on_fake, hole)
            )
        return losses

    def generator_loss(self, real: Tensor, fake: Tensor, hole: Tensor) -> Tensor:
        return -self.critic(fake).float().mean()


class Wasserstein(nn.Module):
    """The two-stage network's: WGAN-GP, with the penalty on the hole alone."""

    def __init__(self, critic: GlobalLocalCritic) -> None:
        super().__init__()
        self.critic = critic

    def critic_losses(self, real: Tensor, fake: Tensor, hole: Tensor) -> dict[str, Tensor]:
        pasted = torch.lerp(real, fake, hole)
        between = torch.lerp(real, pasted, torch.rand_like(real[:, :1, :1, :1])).requires_grad_()
        slopes = [
            torch.autograd.grad(score, between, create_graph=True)[0]
            for score in self.critic(between, hole).sum(dim=0)
        ]
        penalty = torch.stack(
            [((slope * hole).flatten(1).norm(dim=1) - 1).square().mean() for slope in slopes]
        )
        distance = self.critic(pasted, hole).float() - self.critic(real, hole).float()
        return {"wasserstein": distance.mean(dim=0).sum(), "penalty": _PENALTY_WEIGHT * penalty.sum()}

    def generator_loss(self, real: Tensor, fake: Tensor, hole: Tensor) -> Tensor:
        return -self.critic(torch.lerp(real, fake, hole), hole).float().mean(dim=0).sum()


def build_adversary(stage: Stage) -> Hinge | Wasserstein:
    if isinstance(stage.shape, ContentShape):
        return Hinge(content_critic(stage.critic_width), stage.consistency)
    if isinstance(stage.shape, TextureShape):
        return Hinge(texture_critic(stage.critic_width), 0)
    return Wasserstein(GlobalLocalCritic(stage.critic_width, stage.crop_px))
