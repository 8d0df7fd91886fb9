import numpy as np
import torch
from PIL import ImageFont

from inpaint.networks.strokes import StrokeNetwork, load_stroke_network, save_stroke_network
from inpaint.selection.lines import Line
from inpaint.training.stroke_samples import StrokeSamples
from inpaint.training.strokes import train
from tests.selection.marked_scenes import scene


def test_the_stroke_network_learns_and_reloads(tmp_path):
    (font := tmp_path / "font.ttf").write_bytes(ImageFont.load_default(20).font_bytes)
    photo = np.asarray(scene(0))
    torch.manual_seed(0)
    network = StrokeNetwork()
    losses = list(train(network, StrokeSamples([photo], [(photo, Line(200, 200, 90, 20, 0))], [font]), 30))
    assert np.mean(losses[-5:]) < 0.8 * losses[0]

    save_stroke_network(network, tmp_path / "strokes.safetensors", {"steps": 30})
    strips = torch.rand(1, 3, 48, 128)
    torch.testing.assert_close(
        load_stroke_network(tmp_path / "strokes.safetensors")(strips), network.eval()(strips)
    )
