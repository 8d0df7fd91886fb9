"""By touch, by keyboard, in light and dark."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.ui.scenes import ground, read, redness, saved, with_discs

PHONE = {
    "viewport": {"width": 390, "height": 780},
    "has_touch": True,
    "is_mobile": True,
    "device_scale_factor": 2,
}
# Controls that are cut off by the screen's edge, or too small for a finger.
OUT_OF_REACH = """() => [...document.querySelectorAll("#eraser button")].filter((button) => {
  const { left, right, width, height } = button.getBoundingClientRect();
  return width && (left < 0 || right > innerWidth || Math.min(width, height) < 24);
}).map((button) => button.outerHTML)"""


@pytest.fixture
def disc(tmp_path):
    return saved(with_discs(ground(), (200, 150), radius=8), tmp_path / "disc.png")


@pytest.mark.parametrize(
    "look", [{"color_scheme": "light"}, {"color_scheme": "dark", **PHONE}], ids=["light", "dark phone"]
)
def test_no_state_has_a_serious_axe_finding_or_a_control_out_of_reach(visit, server, disc, look):
    visitor = visit(server, **look)
    page = visitor.page

    def check(state):
        assert (visitor.serious_findings(), page.evaluate(OUT_OF_REACH)) == ([], []), state

    expect(page.locator("#examples img")).to_have_count(4)
    expect(page.locator("#eraser")).to_have_css("color-scheme", look["color_scheme"])
    check("start")
    visitor.open(disc)
    visitor.drag((200, 150))
    server.workshop.gate.clear()
    visitor.press("Remove")
    expect(page.locator(".activity")).to_have_css("opacity", "1")
    check("removing")
    server.workshop.gate.set()
    visitor.settle()
    visitor.press("Remove", "Compare")
    check("comparing, with a notice")
    for opener in ("#levels li", "#open-download", "#open-menu"):
        page.locator(opener).first.click()
        page.evaluate("for (const fold of document.querySelectorAll('details')) fold.open = true")
        check(opener)
        visitor.press("Close")
    visitor.choose(disc, disc)
    expect(page.locator("#album li")).to_have_count(2)
    visitor.settle()
    check("batch")


def test_on_a_phone_one_finger_paints_and_two_zoom_without_painting(visit, server, disc):
    visitor = visit(server, **PHONE)
    visitor.open(disc)
    screen = visitor.page.context.new_cdp_session(visitor.page)

    def touch(kind, *points):
        fingers = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(points)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    x, y = visitor.on_screen(200, 150)
    touch("touchStart", (x - 30, y))
    touch("touchStart", (x - 30, y), (x + 30, y))
    for reach in (40, 50, 60):
        touch("touchMove", (x - reach, y), (x + reach, y))
    touch("touchEnd")
    expect(visitor.button("Show the whole photo")).to_be_visible()
    expect(visitor.button("Undo")).to_be_disabled()

    touch("touchStart", (x - 20, y))
    touch("touchMove", (x + 20, y))
    touch("touchEnd")
    rows, columns = np.nonzero(visitor.mask())
    assert abs(columns.mean() - 200) < 3 and abs(rows.mean() - 150) < 3
    assert 18 < np.ptp(rows) < 26, "a 40 px brush, at twice the zoom"
    visitor.button("Remove").tap()
    expect(visitor.hint).to_contain_text("Done")
    visitor.settle()
    assert not redness(read(visitor.download())).any()


def test_a_removal_from_start_to_download_by_keyboard_alone(visitor, disc):
    page, keys = visitor.page, visitor.page.keyboard

    def tab_to(id):
        for _ in range(40):
            keys.press("Tab")
            if page.evaluate("document.activeElement.id") == id:
                return
        pytest.fail(f"Tab never reaches {id}")

    expect(page.locator("#choose")).to_be_visible()
    with page.expect_file_chooser() as chooser:
        tab_to("choose")
        keys.press("Enter")
    chooser.value.set_files(disc)
    visitor.see_photo("disc.png")
    keys.press("ArrowLeft")
    keys.down("Enter")
    keys.press("ArrowRight")
    keys.press("ArrowRight")
    keys.up("Enter")
    keys.press("Control+z")
    expect(visitor.button("Undo")).to_be_disabled()
    keys.press("Control+Shift+z")
    tab_to("remove")
    keys.press("Space")
    expect(visitor.hint).to_contain_text("Done")
    tab_to("open-download")
    keys.press("Enter")
    with page.expect_download() as download:
        keys.press("Enter")
    assert not redness(read(download.value.path())).any()
