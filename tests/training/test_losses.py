import pytest
import torch
from torch import nn
from torchvision.transforms.v2.functional import gaussian_blur

from inpaint.networks.critics import content_critic
from inpaint.networks.vgg import fetch_vgg
from inpaint.training.adversaries import Hinge, Wasserstein
from inpaint.training.losses import Losses, LossWeights, contrast_gap
from inpaint.training.muon import Muon

RANDOM = torch.Generator().manual_seed(0)
TRUTH, FAKE = torch.rand(2, 2, 3, 32, 32, generator=RANDOM) * 2 - 1
HOLE = nn.functional.pad(torch.ones(2, 1, 16, 16), (8, 8, 8, 8))
BATCH = {"truth": TRUTH, "hole": HOLE, "guess": TRUTH, "contrast": HOLE}


def test_every_loss_is_zero_for_the_truth_alone():
    losses, weights = Losses(fetch_vgg()), LossWeights(1, 1, 1, 1, 1, 1, 1, 1)
    assert all(loss == 0 for loss in losses(TRUTH, BATCH, weights).values())
    assert all(loss > 0 for loss in losses(FAKE, BATCH, weights).values())


def test_the_lpips_loss_is_the_packages_metric():
    losses = Losses(fetch_vgg())
    ours = losses(FAKE, BATCH | {"hole": torch.ones_like(HOLE)}, LossWeights(lpips=1))["lpips"]
    assert ours == pytest.approx(float(losses.vgg(FAKE, TRUTH).mean()), rel=0.01)


def test_contrast_prefers_other_noise_to_a_blur():
    assert contrast_gap(FAKE, TRUTH, TRUTH, HOLE) < 0.5 * contrast_gap(
        gaussian_blur(TRUTH, [9, 9]), TRUTH, TRUTH, HOLE
    )


def test_consistency_costs_nothing_only_for_a_critic_that_judges_each_pixel_alone():
    lone, wide = (
        Hinge(critic, 1).critic_losses(TRUTH, FAKE, HOLE)
        for critic in (nn.Conv2d(3, 1, 1), content_critic(4))
    )
    assert lone["consistency"] < 1e-12 < wide["consistency"]


def test_the_gradient_penalty_counts_the_hole_alone():
    def critic(image, hole):
        return image.sum(dim=(1, 2, 3))[:, None].repeat(1, 2)

    penalty = Wasserstein(critic).critic_losses(TRUTH, FAKE, HOLE)["penalty"]
    assert float(penalty) == pytest.approx(2 * 10 * ((3 * 16 * 16) ** 0.5 - 1) ** 2)


def test_muon_steps_about_as_far_in_every_direction():
    kernel = nn.Parameter(torch.zeros(8, 4, 3, 3))
    kernel.grad = torch.randn(8, 4, 3, 3, generator=RANDOM) * torch.logspace(0, -1.5, 8).view(8, 1, 1, 1)
    Muon([kernel], lr=1).step()
    singular = torch.linalg.svdvals(kernel.detach().flatten(1))
    assert singular.max() < 2 * singular.min()
