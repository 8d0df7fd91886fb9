"""The editor in Chromium, with the brush."""

import base64
import gc
import tracemalloc
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageCms
from playwright.sync_api import expect

from inpaint.errors import InpaintError
from inpaint.photo import Photo
from tests.ui.scenes import ground, read, redness, saved, with_discs

LEFT, RIGHT = (100, 150), (300, 150)


@pytest.fixture
def discs(tmp_path):
    return saved(with_discs(ground(), LEFT, RIGHT), tmp_path / "discs.png")


@pytest.fixture
def editing(visitor, discs):
    visitor.open(discs)
    visitor.brush_size(60)
    return visitor


def discs_left(visitor):
    red = redness(read(visitor.download()))
    return [bool(red[:, :200].any()), bool(red[:, 200:].any())]


def test_upload_brush_remove_watch_the_levels_and_download(visitor, server, tmp_path):
    before = with_discs(ground(1800, 1300), (900, 650), radius=150)
    visitor.open(saved(before, tmp_path / "été 1.png", compress_level=1))
    visitor.brush_size(160)
    visitor.drag((900, 650))
    mask = visitor.mask()
    levels = visitor.page.locator("#levels li")

    server.workshop.gate.clear()
    visitor.press("Remove")
    expect(levels).to_have_text(["64 px content"])
    assert not redness(visitor.seen_at(900, 650)), "the first level shows in place"
    server.workshop.gate.set()
    textures = [f"{side} px texture" for side in (128, 256, 512, 1024)]
    expect(levels).to_have_text(["64 px content", *textures, "Full size detail"])

    levels.nth(1).click()
    expect(visitor.page.locator("#viewer figcaption")).to_have_text(["128 px", "Full size"])
    expect(visitor.page.locator("#viewer img")).to_have_count(2)
    visitor.press("Close")
    result = visitor.download()
    after = read(result)
    assert result.name == "été 1-erased.png"
    assert not redness(after).any()
    far = cv2.dilate(mask.view(np.uint8), np.ones((21, 21))) == 0
    assert_array_equal(after[far], before[far])


def test_dots_land_where_they_were_put_on_a_tall_photo_after_a_wide_one(visitor, tmp_path):
    visitor.open(saved(ground(1200, 400), tmp_path / "wide.png"))
    visitor.drag((600, 200))
    visitor.open(saved(ground(400, 1200), tmp_path / "tall.png"))
    visitor.brush_size(10)
    plain = [(20, 20), (380, 20), (20, 1180), (380, 1180)]
    zoomed = [(55, 55), (345, 55), (55, 1145), (345, 1145)]
    for point in plain:
        visitor.drag(point)
    for point in zoomed:
        visitor.page.mouse.move(*visitor.on_screen(*point))
        for _ in range(3):
            visitor.page.mouse.wheel(0, -250)  # zooms about the pointer
        expect(visitor.button("Show the whole photo")).to_be_enabled()
        visitor.page.mouse.down()
        visitor.page.mouse.up()
        visitor.press("Show the whole photo")

    _, _, stats, centres = cv2.connectedComponentsWithStats(visitor.mask().view(np.uint8))
    assert len(centres[1:]) == 8
    for point in plain + zoomed:
        nearest = np.linalg.norm(centres[1:] - point, axis=1).argmin() + 1
        assert np.linalg.norm(centres[nearest] - point) < 4
        assert (stats[nearest, cv2.CC_STAT_WIDTH] < 18) == (point in zoomed)


def test_no_stroke_is_lost_and_none_left_over(editing, tmp_path):
    editing.drag(LEFT)
    other_tab = editing.page.context.new_page()
    other_tab.bring_to_front()
    editing.page.bring_to_front()
    editing.remove()
    assert discs_left(editing) == [False, True]

    editing.drag(RIGHT)
    assert not editing.mask()[:, :200].any()
    editing.remove()
    assert discs_left(editing) == [False, False]

    editing.drag((200, 50))
    editing.open(saved(ground(), tmp_path / "next.png"))
    editing.press("Remove")
    expect(editing.notice).to_contain_text("Mark something first")
    expect(editing.page.locator("#levels li")).to_have_count(0)


def test_one_undo_takes_back_only_the_erasing(editing):
    editing.drag(LEFT, RIGHT)
    whole = editing.mask()
    editing.press("Eraser")
    editing.drag(RIGHT)
    erased = editing.mask()
    assert erased[LEFT[::-1]] and not erased[RIGHT[::-1]]
    editing.press("Undo")
    assert_array_equal(editing.mask(), whole)
    editing.press("Redo")
    assert_array_equal(editing.mask(), erased)


def test_remove_pressed_during_the_upload_and_twice_removes_once(visitor, server, discs):
    uploads = []
    visitor.page.route("**/eraser/open", lambda route: uploads.append(route))
    visitor.choose(discs)
    expect(visitor.page.locator("#photo-canvas")).to_have_attribute("data-version", "0")
    visitor.brush_size(60)
    visitor.drag(LEFT)
    visitor.button("Remove").dblclick()
    uploads[0].continue_()
    visitor.settle()
    assert len(server.workshop.removals) == 1
    expect(visitor.notice).to_be_empty()
    assert discs_left(visitor) == [False, True]


def test_fifty_edits_leave_memory_flat_and_the_idle_page_does_nothing(visitor, server, tmp_path, monkeypatch):
    def flat_fill(photo, mask, protect, settings, seed):
        pixels = np.where(mask[..., None], np.uint8(len(server.workshop.removals)), photo.pixels)
        server.workshop.removals.append(settings)
        yield SimpleNamespace(name="full", picture=photo.with_pixels(pixels), hole=mask)

    monkeypatch.setattr(server.workshop, "levels", flat_fill)  # the fill's own memory is not at issue
    pixels = ground(1000, 700)
    visitor.open(saved(pixels, tmp_path / "many.png"))
    page, spot, held = visitor.page, visitor.on_screen(500, 350), []
    tracemalloc.start(1)
    try:
        for edit in range(1, 51):
            page.mouse.click(*spot)
            page.keyboard.press("r")
            page.wait_for_function(f"document.getElementById('photo-canvas').dataset.version == {edit}")
            arrays = tracemalloc.DomainFilter(True, np.lib.tracemalloc_domain)
            if edit in (35, 50):
                page.wait_for_load_state("networkidle")
                gc.collect()
                held.append(sum(t.size for t in tracemalloc.take_snapshot().filter_traces([arrays]).traces))
    finally:
        tracemalloc.stop()
    assert len(server.workshop.removals) == 50
    assert held[1] < 4 * pixels.nbytes and held[1] - held[0] < pixels.nbytes

    page.wait_for_load_state("networkidle")
    page.wait_for_timeout(500)
    stirrings = page.evaluate("""async () => {
      let frames = 0;
      const original = requestAnimationFrame;
      window.requestAnimationFrame = (callback) => (frames++, original(callback));
      performance.clearResourceTimings();
      await new Promise((resolve) => setTimeout(resolve, 1000));
      return [frames, document.getAnimations().length, performance.getEntriesByType("resource").length];
    }""")
    assert stirrings == [0, 0, 0]


def test_undo_redo_and_try_again_cover_removals(editing):
    editing.drag(LEFT)
    editing.remove()
    first = read(editing.download())
    editing.press("Try again")
    editing.settle()
    second = read(editing.download())
    assert (first != second).any() and not redness(second[:, :200]).any()
    editing.press("Undo")
    assert_array_equal(read(editing.download()), first)
    editing.press("Undo")
    assert discs_left(editing) == [True, True]
    assert editing.mask()[LEFT[::-1]], "the stroke is back"
    editing.press("Redo", "Redo")
    assert_array_equal(read(editing.download()), second)


def test_before_and_after_by_slider_and_by_key(editing):
    editing.drag(LEFT, RIGHT)
    editing.remove()
    editing.page.keyboard.down("o")
    assert redness(editing.seen_at(*RIGHT))
    editing.page.keyboard.up("o")
    assert not redness(editing.seen_at(*RIGHT))
    editing.press("Compare")
    assert [redness(editing.seen_at(*point)) for point in (LEFT, RIGHT)] == [True, False]
    editing.drag((200, 50), (380, 50))
    assert redness(editing.seen_at(*RIGHT))


def test_cancel_and_failures_keep_the_marks(editing, server):
    editing.drag(LEFT)
    server.workshop.gate.clear()
    editing.press("Remove")
    expect(editing.page.locator("#levels li")).to_have_count(1)
    editing.press("Cancel")
    editing.settle()
    server.workshop.gate.set()
    assert discs_left(editing) == [True, True]

    server.workshop.failure = MemoryError()
    editing.remove()
    expect(editing.notice).to_contain_text("ran out of memory")

    server.workshop.failure = InpaintError("No model. The quality `fast` (--quality fast) needs no download.")
    editing.remove()
    server.workshop.failure = None
    editing.press("Use Fast")
    editing.settle()
    assert discs_left(editing) == [False, True]


def test_a_stroke_painted_during_a_removal_is_kept_for_the_next(editing, server):
    editing.drag(LEFT)
    server.workshop.gate.clear()
    editing.press("Remove")
    editing.drag(RIGHT)
    server.workshop.gate.set()
    editing.settle()
    mask = editing.mask()
    assert mask[RIGHT[::-1]] and not mask[LEFT[::-1]]


def test_each_download_keeps_its_promise(visitor, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x8298] = 6, "Copyright holder"
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    visitor.open(saved(ground(1500, 600), tmp_path / "PHOTO.JPG", exif=exif, icc_profile=profile))
    expect(visitor.page.locator("#photo-size")).to_have_text("600 \u00d7 1500")
    visitor.drag((300, 700))
    visitor.remove()
    for kind, format, shape in [
        ("like the original", "jpeg", (1500, 600)),
        ("As PNG", "png", (1500, 600)),
        ("As JPEG", "jpeg", (1500, 600)),
        ("for sharing", "jpeg", (1024, 410)),
    ]:
        path = visitor.download(kind)
        photo = Photo.open(path)
        assert (photo.format, photo.shape) == (format, shape)
        with Image.open(path) as image:
            assert (image.getexif()[0x8298], image.info["icc_profile"]) == ("Copyright holder", profile)


def test_a_stroke_and_its_exported_mask_give_the_same_result(editing):
    editing.drag(LEFT, (200, 100), RIGHT)
    mask_file = editing.take("Menu", "Export the marks")
    editing.remove()
    by_stroke = read(editing.download())
    editing.press("Undo", "Undo")
    editing.page.set_input_files("#mask-input", mask_file)
    editing.remove()
    assert_array_equal(read(editing.download()), by_stroke)


def test_the_advanced_fold_reaches_the_engine(editing, server, discs):
    editing.drag(LEFT)
    mask = editing.mask()
    editing.press("Menu")
    editing.page.get_by_text("Advanced").click()
    editing.page.get_by_label("Grow marks").fill("0")
    editing.press("Close")
    editing.remove()
    assert_array_equal(read(editing.download())[~mask], read(discs)[~mask])

    server.workshop.failure = InpaintError("Stop here.")
    editing.press("Menu")
    editing.page.get_by_label("Engine").select_option("two-stage")
    editing.page.get_by_label("Quality").select_option("best")
    editing.press("Close", "Try again")
    editing.settle()
    assert server.workshop.removals[-1].model_dump() == {"engine": "two-stage", "quality": "best", "grow": 0}


def test_zoomed_in_the_photo_shows_its_own_pixels(visitor, tmp_path):
    stripes = np.zeros((2000, 3000, 3), np.uint8)
    stripes[:, ::2] = 255
    visitor.open(saved(stripes, tmp_path / "stripes.png"))
    visitor.page.keyboard.press("1")
    for _ in range(3):
        visitor.page.keyboard.press("+")
    visitor.page.wait_for_function("""() => {
      const row = document.getElementById("photo-canvas").getContext("2d").getImageData(300, 200, 50, 1).data;
      return row.includes(0) && row.every((value) => value === 0 || value === 255);
    }""")
    expect(visitor.page.locator("#zoom-level")).to_have_text("338%")


def test_photos_come_by_paste_and_by_drop_and_their_names_stay_text(visitor, discs):
    expect(visitor.page.get_by_text("Choose a photo")).to_be_visible()
    script = """([kind, name, content]) => {
      const data = new DataTransfer();
      data.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
      dispatchEvent(kind === "paste" ? new ClipboardEvent(kind, { clipboardData: data })
                                     : new DragEvent(kind, { dataTransfer: data }));
    }"""
    content = base64.b64encode(discs.read_bytes()).decode()
    visitor.page.evaluate(script, ["paste", "pasted.png", content])
    visitor.see_photo("pasted.png")
    visitor.page.evaluate(script, ["drop", "a &amp; <i>b.png", content])
    visitor.see_photo("a &amp; _i_b.png")


def test_a_bad_file_is_named_and_leaves_the_work_as_it_was(editing, tmp_path):
    editing.drag(LEFT)
    (tmp_path / "letter.jpg").write_bytes(b"%PDF-1.7 not a photo")
    editing.choose(tmp_path / "letter.jpg")
    expect(editing.notice).to_contain_text("letter.jpg")
    expect(editing.notice).not_to_contain_text("eraser-")
    editing.remove()
    assert discs_left(editing) == [False, True]


def test_work_survives_a_reload_and_a_slip_to_another_photo(editing, tmp_path):
    editing.drag(LEFT)
    editing.remove()
    editing.drag(RIGHT)
    editing.page.reload()
    editing.see_photo("discs.png")
    editing.open(saved(ground(), tmp_path / "slip.png"))
    editing.press("Go back to it")
    editing.see_photo("discs.png")
    editing.remove()
    assert discs_left(editing) == [False, False]


def test_delete_my_photo_frees_it_at_once(editing, server):
    assert len(server.visits) == 1
    editing.press("Menu", "Delete my photo")
    expect(editing.notice).to_contain_text("deleted")
    assert (len(server.visits), server.files()) == (0, [])


def test_a_restart_is_explained_and_the_marks_come_back(visit, start_server, discs):
    first = start_server()
    visitor = visit(first)
    visitor.open(discs)
    visitor.brush_size(60)
    visitor.drag(LEFT)
    visitor.remove()
    visitor.drag(RIGHT)
    first.stop()
    visitor.remove()
    expect(visitor.notice).to_contain_text("does not answer")
    start_server(port=first.blocks.server_port)
    visitor.remove()
    expect(visitor.notice).to_contain_text("restarted")
    visitor.press("Send it again")
    expect(visitor.notice).to_contain_text("marked again")
    visitor.remove()
    assert discs_left(visitor) == [False, False]


def test_the_page_works_behind_a_password(visit, start_server, discs):
    visitor = visit(start_server(password="sesame"))
    visitor.page.get_by_label("username").fill("guest")
    visitor.page.get_by_label("password").fill("sesame")
    visitor.press("Login")
    visitor.open(discs)
    visitor.drag(LEFT)
    assert visitor.mask()[LEFT[::-1]]
