"""Someone at the page. Points are in the photo's pixels, and are found on the screen by looking."""

import numpy as np
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.ui.scenes import read

# Where the photo lies on the screen, from the canvas's opaque pixels.
PHOTO_ON_SCREEN = """async () => {
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const canvas = document.getElementById("photo-canvas");
  const { x, y, width } = canvas.getBoundingClientRect();
  const context = canvas.getContext("2d");
  const span = (...line) => {
    const alpha = context.getImageData(...line).data.filter((_, index) => index % 4 === 3);
    const ends = [alpha.findIndex((a) => a > 127), alpha.findLastIndex((a) => a > 127) + 1];
    return ends.map((end) => (end * width) / canvas.width);
  };
  const [left, right] = span(0, canvas.height / 2, canvas.width, 1);
  const [top, bottom] = span(canvas.width / 2, 0, 1, canvas.height);
  return [x + left, y + top, x + right, y + bottom];
}"""


class Visitor:
    def __init__(self, page, url, folder):
        self.page = page
        self.folder = folder
        self.faults = []
        own = (url, "data:", "blob:")
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("request", lambda request: request.url.startswith(own) or self.faults.append(request.url))
        page.goto(url)
        self.notice = page.locator("#notice")
        self.hint = page.locator("#hint")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).click()

    def choose(self, *paths):
        expect(self.page.locator("#eraser")).to_be_visible()
        self.page.set_input_files("#photo-input", paths)

    def open(self, path):
        self.choose(path)
        self.see_photo(path.name)

    def see_photo(self, name):
        expect(self.page.locator("#photo-name")).to_have_text(name)
        self.page.evaluate("new Promise(requestAnimationFrame)")
        expect(self.page.locator("#photo-canvas")).not_to_have_attribute("data-version", "")
        self.settle()

    def settle(self):
        expect(self.page.locator(".activity")).to_have_count(0)

    def on_screen(self, x, y):
        """Needs the whole photo in view."""
        left, top, right, bottom = self.page.evaluate(PHOTO_ON_SCREEN)
        width, height = map(int, self.page.locator("#photo-size").text_content().split(" \u00d7 "))
        return left + x * (right - left) / width, top + y * (bottom - top) / height

    def drag(self, *points):
        first, *rest = (self.on_screen(*point) for point in points)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*point, steps=3)
        self.page.mouse.up()

    def brush_size(self, screen_px):
        self.page.get_by_label("Size", exact=True).fill(str(screen_px))

    def remove(self):
        self.press("Remove")
        self.settle()

    def take(self, *buttons):
        """Presses `buttons` and returns the file that comes of it."""
        with self.page.expect_download() as download:
            for name in buttons:
                self.page.get_by_role("button", name=name).locator("visible=true").last.click()
        path = self.folder / "downloads" / download.value.suggested_filename
        download.value.save_as(path)
        return path

    def download(self, kind="like the original"):
        return self.take("Download", kind)

    def mask(self):
        return read(self.take("Menu", "Export the marks"))[..., 0] > 127

    def serious_findings(self):
        violations = Axe().run(self.page).response["violations"]
        return [
            (v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")
        ]

    def seen_at(self, x, y):
        """The colour on the screen, marks and all."""
        left, top = self.on_screen(x, y)
        self.page.mouse.move(0, 0)
        path = self.folder / "glance.png"
        self.page.screenshot(path=path, clip={"x": left, "y": top, "width": 2, "height": 2})
        return np.mean(read(path), axis=(0, 1))
