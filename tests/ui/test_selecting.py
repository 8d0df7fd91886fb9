"""Click, Find people and Find text in Chromium, with the real models."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import skimage.data
from numpy.testing import assert_array_equal
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect

from inpaint.errors import InpaintError
from inpaint.masks import Box, Cutout
from tests.ui.scenes import EXAMPLES, ground, read, redness, saved, with_discs

BALL, OTHER_BALL = (170, 240), (470, 240)


@pytest.fixture
def balls(tmp_path):
    return saved(with_discs(ground(640, 480), BALL, OTHER_BALL, radius=70), tmp_path / "balls.png")


def click(visitor, point):
    visitor.drag(point)
    visitor.settle()


def overlap(mask, centre):
    truth = redness(with_discs(ground(640, 480), centre, radius=70))
    return (mask & truth).sum() / (mask | truth).sum()


def test_the_click_flow(visitor, server, balls):
    workshop = server.workshop
    workshop.segments = True
    workshop.gate.clear()
    visitor.open(balls)
    visitor.drag((320, 60))
    assert visitor.mask()[60, 320], "the brush does not wait for the embedding"
    visitor.press("Undo", "Click")
    visitor.drag(BALL)
    expect(visitor.page.locator(".activity")).to_contain_text("Studying the photo")
    workshop.gate.set()
    visitor.settle()
    assert overlap(visitor.mask(), BALL) > 0.9

    assert visitor.serious_findings() == []
    visitor.press("Add a part")
    click(visitor, OTHER_BALL)
    assert visitor.mask()[OTHER_BALL[::-1]]
    visitor.press("Undo", "Leave out")
    click(visitor, (BALL[0] + 50, BALL[1]))
    assert not visitor.mask()[BALL[1], BALL[0] + 50]
    visitor.press("Undo")

    visitor.drag((396, 166), (544, 314))
    visitor.settle()
    assert visitor.mask()[240, [170, 470]].all()
    click(visitor, BALL)  # a second click drops it
    assert overlap(visitor.mask(), OTHER_BALL) > 0.9
    assert workshop.studies == 1

    visitor.page.locator("#stage").click(position={"x": 3, "y": 3})
    expect(visitor.notice).to_contain_text("outside the photo")
    visitor.remove()
    red = redness(read(visitor.download()))
    assert red[:, :320].any() and not red[:, 320:].any()


def test_the_example_object_steps_between_its_readings(visitor, server):
    server.workshop.segments = True
    visitor.press("An object")
    expect(visitor.button("Smaller")).to_be_visible()
    visitor.settle()
    first = visitor.mask().sum()
    step = "Larger" if visitor.button("Larger").is_enabled() else "Smaller"
    visitor.press(step)
    assert np.sign(visitor.mask().sum() - first) == (1 if step == "Larger" else -1)


def test_without_its_model_a_click_says_why_and_the_brush_works(visitor, server, balls):
    server.workshop.segments = True
    server.workshop.failure = InpaintError("The model could not be downloaded.")
    visitor.open(balls)
    expect(visitor.notice).to_be_empty()
    visitor.press("Click")
    click(visitor, BALL)
    expect(visitor.notice).to_contain_text("could not be downloaded")
    visitor.press("Brush")
    visitor.drag(BALL)
    assert visitor.mask()[BALL[::-1]]


def test_passers_by_go_and_the_subject_stays(visitor, tmp_path):
    scene = cv2.resize(read(EXAMPLES / "meadow.jpg"), (900, 600), interpolation=cv2.INTER_AREA)
    scene[88:, :512] = skimage.data.astronaut()
    scene[400:, 660:860] = cv2.resize(
        skimage.data.astronaut()[:, ::-1], (200, 200), interpolation=cv2.INTER_AREA
    )
    subject, passer_by = (200, 380), (780, 520)
    visitor.open(saved(scene, tmp_path / "two.png"))
    visitor.press("Find people")
    pins = visitor.page.locator(".pin")
    expect(pins).to_have_count(2)
    assert sorted(pins.all_inner_texts()) == ["Goes", "Stays"]

    click(visitor, passer_by)
    expect(pins).to_have_text(["Stays", "Stays"])
    visitor.press("Undo")
    expect(pins.filter(has_text="Stays")).to_have_count(1)
    pins.filter(has_text="Stays").click()
    expect(pins).to_have_text(["Goes", "Goes"])
    visitor.press("Undo", "Brush")
    visitor.drag(subject)  # even a stroke leaves a kept person alone
    visitor.remove()
    result = read(visitor.download())
    assert_array_equal(result[370:390, 190:210], scene[370:390, 190:210])
    assert np.abs(result[500:540, 760:800].astype(int) - scene[500:540, 760:800]).mean() > 20


def test_with_nobody_or_no_text_found_nothing_changes(visitor, tmp_path):
    visitor.open(saved(read(EXAMPLES / "meadow.jpg")[::4, ::4], tmp_path / "empty.png"))
    for button, words in (("Find people", "Nobody was found"), ("Find text", "No text was found")):
        visitor.press(button)
        expect(visitor.notice).to_contain_text(words)
        expect(visitor.button("Undo")).to_be_disabled()


@pytest.fixture
def stamped(tmp_path):
    image = Image.fromarray(ground(800, 600))
    font = ImageFont.load_default(44)
    ImageDraw.Draw(image).text((520, 520), "2011/06/23", (255, 130, 20), font, stroke_width=1)
    return saved(np.asarray(image), tmp_path / "stamped.png")


def test_find_text_proposes_a_stamp_that_a_tap_drops_or_accepts(visitor, stamped):
    visitor.open(stamped)
    visitor.press("Find text")
    pin = visitor.page.locator(".pin")
    expect(pin).to_have_text("Goes")
    click(visitor, (630, 548))
    expect(pin).to_have_text("Stays")
    visitor.press("Remove")
    expect(visitor.notice).to_contain_text("Mark something first")
    pin.click()
    visitor.remove()
    assert not redness(read(visitor.download())).any()


def test_the_copies_of_a_tiled_mark_switch_together(visitor, server, stamped, monkeypatch):
    def copy_at(left):
        copy = Cutout(Box(left, 100, left + 60, 120), np.ones((20, 60), bool), (600, 800))
        return SimpleNamespace(**vars(copy), text="PROOF", is_overlay=False)

    monkeypatch.setattr(server.workshop, "find_text", lambda photo: [copy_at(x) for x in range(50, 750, 140)])
    visitor.open(stamped)
    visitor.press("Find text")
    expect(visitor.page.locator(".pin")).to_have_text(["Stays"])
    assert visitor.serious_findings() == []
    click(visitor, (500, 110))
    assert visitor.mask().sum() == 5 * 20 * 60


def test_a_rough_stroke_is_fitted_to_the_letters(visitor, stamped):
    visitor.open(stamped)
    visitor.brush_size(70)
    visitor.drag((525, 548), (745, 548))
    rough = visitor.mask()
    visitor.press("Fit to letters")
    visitor.settle()
    tight = visitor.mask()
    assert tight.sum() < 0.6 * rough.sum()
    assert tight[redness(read(stamped))].all()
