"""The batch screen in Chromium."""

from zipfile import ZipFile

import numpy as np
from playwright.sync_api import expect

from tests.ui.scenes import EXAMPLES, ground, read, redness, saved, with_discs


def unzipped(visitor):
    with ZipFile(visitor.take("Download zip")) as archive:
        return {name: read(archive.open(name)) for name in archive.namelist()}


def logo_photo(path, width=400, height=300, seed=0):
    return saved(with_discs(ground(width, height, seed), (width - 40, height - 40)), path, quality=95)


def test_one_mark_for_all_tried_cancelled_resumed_and_zipped(visitor, server, tmp_path):
    (tmp_path / "broken.jpg").write_bytes(logo_photo(tmp_path / "whole.jpg").read_bytes()[:900])
    (tmp_path / ".DS_Store").write_bytes(b"stray")
    visitor.choose(
        logo_photo(tmp_path / "a.jpg"),
        logo_photo(tmp_path / "upright.jpg", 300, 400),
        tmp_path / "broken.jpg",
        tmp_path / ".DS_Store",
        logo_photo(tmp_path / "one/same.jpg", seed=1),
        logo_photo(tmp_path / "two/same.jpg", seed=2),
    )
    page, hint = visitor.page, visitor.page.locator("#batch-hint")
    expect(page.locator("#album li")).to_have_count(5)
    expect(page.locator("[data-status=failed] .status")).to_contain_text("broken.jpg")
    expect(page.locator("#batch")).to_contain_text("photos that you own or may edit")
    page.get_by_label("The same spot").check()
    expect(visitor.button("Remove from all")).to_be_disabled()
    visitor.press("Mark it in the editor")
    visitor.see_photo("a.jpg")
    visitor.brush_size(60)
    visitor.drag((360, 260))
    visitor.press("Use on all", "Try on one")
    expect(page.locator("#viewer img")).to_have_count(2)
    visitor.press("Close")

    server.workshop.gate.clear()
    visitor.press("Remove from all")
    expect(page.locator(".activity")).to_contain_text("Photo 1 of 3")
    visitor.press("Cancel")
    expect(hint).to_contain_text("1 of 5 done")
    server.workshop.gate.set()
    visitor.press("Remove from all")
    expect(hint).to_contain_text("4 of 5 done. 1 photo could not be done.")

    page.locator("#album button").first.click()
    visitor.press("Next")
    expect(page.locator("#viewer-title")).to_have_text("upright.jpg")
    visitor.press("Close")
    results = unzipped(visitor)
    assert sorted(results) == ["a.jpg", "same (2).jpg", "same.jpg", "upright.jpg"]
    assert not any(redness(pixels).any() for pixels in results.values())
    assert (results["same.jpg"] != results["same (2).jpg"]).any()

    visitor.press("Delete my photos")
    expect(visitor.notice).to_contain_text("deleted")
    assert server.files() == []


def test_a_shared_watermark_is_shown_before_it_is_undone(visitor, server):
    visitor.press("A whole set")
    expect(visitor.page.locator("#pattern")).to_contain_text("opaque")
    assert server.workshop.treated == 0
    visitor.press("Remove from all")
    expect(visitor.page.locator("#batch-hint")).to_contain_text("8 of 8 done")
    for name, after in unzipped(visitor).items():
        darkening = read(EXAMPLES / name).mean(axis=2) - after.mean(axis=2)
        assert np.quantile(darkening[260:340, 270:630], 0.9) > 10 and np.abs(darkening[:200]).mean() < 1


def test_without_a_common_mark_nothing_is_offered(visitor, tmp_path):
    visitor.choose(*(saved(ground(seed=seed), tmp_path / f"{seed}.png") for seed in range(5)))
    expect(visitor.page.locator("#album li")).to_have_count(5)
    visitor.page.get_by_label("A watermark").check()
    visitor.press("Find the watermark")
    expect(visitor.notice).to_contain_text("no common mark")
    expect(visitor.button("Remove from all")).to_be_hidden()


def test_dates_go_from_a_batch_and_other_photos_come_back_as_they_were(visitor, tmp_path):
    plain = saved(ground(), tmp_path / "plain.jpg")
    visitor.choose(EXAMPLES / "trail.jpg", plain)
    visitor.press("Remove from all")
    expect(visitor.page.locator("#album .status")).to_have_text(["Done", "Nothing to remove"])
    results = unzipped(visitor)
    assert redness(read(EXAMPLES / "trail.jpg")[1100:, 1280:]).any()
    assert not redness(results["trail.jpg"][1100:, 1280:]).any()
    assert (results["plain.jpg"] == read(plain)).all()
