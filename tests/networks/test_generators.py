import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.testing import assert_close
from transformers import ViTMAEForPreTraining

from inpaint import InpaintError
from inpaint.engine.prior import MODEL
from inpaint.networks.critics import GlobalLocalCritic, content_critic, texture_critic
from inpaint.networks.masked_autoencoder import MaskedAutoencoder
from inpaint.networks.pyramidfill import ContentShape, TextureShape
from inpaint.networks.store import build_generator, load_generator, save_generator
from inpaint.networks.two_stage import TwoStageShape

TINY = ContentShape((8, 8, 8, 8), guided=True)


def pictures(*channels, side=32):
    torch.manual_seed(0)
    return [torch.rand(2, count, side, side) for count in channels]


@pytest.mark.parametrize(("shape", "millions"), [(ContentShape(), 15.7), (TextureShape(), 5.7)])
def test_default_shapes_have_the_published_sizes(shape, millions):
    count = sum(parameter.numel() for parameter in build_generator(shape).parameters())
    assert count / 1e6 == pytest.approx(millions, abs=0.1)


def test_untrained_guided_generators_return_their_first_guess():
    image, hole, prior = pictures(3, 1, 3)
    assert_close(build_generator(TINY)(image, hole, prior, image, hole)[-1], prior)
    texture = build_generator(TextureShape(8, 1, (1,), 8, 8, guided=True))
    assert_close(texture(image[..., ::2, ::2], image, hole, prior, image, hole, hole)[-1], prior)


def test_the_two_stage_network_returns_both_stages_at_the_inputs_size():
    coarse, refined = build_generator(TwoStageShape())(*pictures(3, 1, side=64))
    assert coarse.shape == refined.shape == (2, 3, 64, 64)


def test_critics_judge_pixels_patches_and_whole_pictures():
    image, hole = pictures(3, 1, side=64)
    assert content_critic(4)(image).shape == (2, 1, 64, 64)
    assert texture_critic(4)(image).shape == (2, 1, 4, 4)
    assert GlobalLocalCritic(4, 64)(image, hole).shape == (2, 2)


def test_a_saved_generator_loads_with_its_shape_and_weights(tmp_path):
    generator = build_generator(TINY)
    save_generator(generator, tmp_path / "64.safetensors", {})
    loaded = load_generator(tmp_path / "64.safetensors")
    assert loaded.shape == TINY
    assert_close(loaded.state_dict(), generator.state_dict())


def test_damaged_and_newer_files_are_named(tmp_path):
    path = tmp_path / "64.safetensors"
    path.write_bytes(b"not weights")
    with pytest.raises(InpaintError, match="damaged"):
        load_generator(path)
    save_file({"a": torch.zeros(1)}, path, {"format_version": "2"})
    with pytest.raises(InpaintError, match="newer"):
        load_generator(path)


@torch.inference_mode()
def test_our_masked_autoencoder_predicts_what_the_published_one_does():
    ours = MaskedAutoencoder.from_published(load_file(MODEL.fetch() / MODEL.files[0]))
    theirs = ViTMAEForPreTraining.from_pretrained(MODEL.repo, revision=MODEL.revision)
    image, noise = pictures(3, side=224)[0][:1], torch.rand(1, 196)
    visible, hidden = noise[0].argsort().split([49, 147])
    predicted = ours(theirs.patchify(image)[0, visible], visible, hidden)
    assert_close(predicted, theirs(image, noise=noise).logits[0, hidden], atol=1e-3, rtol=0)
