import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from benchmarks.drawn_marks import inked, lay, logo, written
from inpaint import Photo
from inpaint.cli import main, removing
from tests.selection.marked_scenes import psnr, scene, studio_mark, with_shop_sign, write_album

GROUND = (60, 110, 160)
SQUARE = np.s_[60:100, 90:130]


@pytest.fixture
def remove(tmp_path, monkeypatch, capsys, fast):
    """Runs the command in a folder that holds photo.png and mask.png; returns its exit code and its words."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(removing, "build_remover", lambda options: fast)
    pixels, mask = np.full((160, 240, 3), GROUND, np.uint8), np.zeros((160, 240), bool)
    pixels[SQUARE], mask[SQUARE] = (255, 0, 0), True
    Image.fromarray(pixels).save("photo.png")
    Image.fromarray(mask).save("mask.png")

    def run(line):
        code = main(["remove", *line.split()])
        said = capsys.readouterr()
        return code, said.out + said.err

    return run


def pixels(path):
    return Photo.open(path).rgb


def test_a_mask_with_levels_and_another_format(remove):
    code, _ = remove("photo.png --mask mask.png -o out.webp --format webp --grow 0 --levels levels --seed 3")
    assert code == 0 and Photo.open("out.webp").format == "webp" and pixels("out.webp")[..., 0].max() < 80
    levels = sorted(Path("levels").iterdir())
    assert "-64-" in levels[0].name and "-full-" in levels[-1].name
    assert (pixels(levels[-1]) != pixels("photo.png")).any(axis=2).sum() == 40 * 40


def test_a_click_and_a_box_and_the_mask_they_make(remove):
    assert remove("photo.png --click 110,80 --box 85,55,135,105 -o out.png --save-mask made.png")[0] == 0
    made = pixels("made.png")[..., 0] > 0
    assert made[SQUARE].mean() > 0.9 and made.sum() < 1.3 * 40 * 40
    assert pixels("out.png")[..., 0].max() < 80


def test_what_is_kept_never_changes(remove):
    wide = np.zeros((160, 240), bool)
    wide[40:120, 60:160] = True
    Image.fromarray(wide).save("wide.png")
    assert remove("photo.png --mask wide.png --keep 110,80 -o out.png")[0] == 0
    assert (pixels("out.png")[63:97, 93:127] == (255, 0, 0)).all()


def test_with_nobody_there_nothing_changes(remove):
    code, said = remove("photo.png --people -o out.png")
    assert code == 0 and "found nobody" in said
    assert Path("out.png").read_bytes() == Path("photo.png").read_bytes()


def test_text_lists_what_it_removed_and_left_and_text_all_takes_both(remove):
    clean, sign = with_shop_sign(scene(0))
    lay(clean, inked(written("2021/03/09", 16), (255, 140, 20)), (1, 1), 10)[0].save("shop.png")
    _, said = remove("shop.png --text -o some.png")
    assert 'removed lettering: "2021/03/09"' in said and 'part of the scene: "BAKERY"' in said
    assert (pixels("some.png")[sign] == pixels("shop.png")[sign]).all()
    _, said = remove("shop.png --text-all -o all.png")
    assert "left" not in said
    assert "found no lettering" in remove("all.png --text-all -o again.png")[1]


def test_a_box_can_be_tightened(remove):
    marked, opacity = lay(scene(0), inked(logo("Studio", 60)), (0.5, 0.5))
    marked.save("logo.png")
    assert remove("logo.png --box 120,130,360,230 --tighten -o out.png")[0] == 0
    changed = (pixels("out.png") != pixels("logo.png")).any(axis=2)
    assert changed[opacity > 0.5].all() and changed.sum() < 0.5 * 240 * 100


def test_a_watermark_is_shown_then_undone_then_skipped(remove):
    album = write_album(Path("in"), 6, studio_mark(), (1, 1))
    code, said = remove("in --watermark --show-mark mark.png")
    assert code == 0 and "6 photos share" in said and np.ptp(pixels("mark.png")[..., 0]) > 60
    assert remove("in --watermark -o out")[0] == 0
    assert all(
        psnr(pixels("out" / Path(path.name)), clean, alpha > 0.02) > 32 for path, clean, alpha in album
    )
    assert "6 skipped" in remove("in --watermark -o out")[1]


def test_with_no_common_mark_nothing_is_written(remove):
    write_album(Path("in"), 5, studio_mark(opacity=0))
    code, said = remove("in --watermark -o out")
    assert code == 1 and "no common mark" in said and not Path("out").exists()


def test_a_bad_photo_is_named_and_sets_the_exit_code(remove):
    Path("bad\x1b[2J.jpg").write_bytes(b"no photo")
    Path("notes.txt").touch()
    code, said = remove(". --mask mask.png -o out --save-mask masks")
    assert code == 1 and "1 done" in said and "Failed: bad?[2J.jpg" in said and "notes.txt" in said
    assert "\x1b[2J" not in said
    assert Path("out/photo.png").exists() and Path("masks/photo.png.png").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("photo.png -o out.png", "Say what to remove"),
        ("photo.png --text", "Say where the result goes"),
        ("gone.png --text -o out.png", "gone.png"),
        ("photo.png --mask gone.png -o out.png", "gone.png"),
        ("photo.png --mask mask.png -o photo.png", "overwritten"),
        ("photo.png --mask mask.png -o mask.png", "overwritten"),
        ("photo.png --mask mask.png -o out.png --save-mask out.png", "written twice"),
        ("photo.png --mask mask.png -o out.jpg --format png", "out.jpg"),
        ("photo.png --mask mask.png -o photo.png/out.png", "photo.png"),
        ("photo.png --click 240,5 -o out.png", "outside photo.png"),
        ("photo.png --text --tighten -o out.png", "--tighten needs"),
        ("photo.png --watermark -o out.png", "several photos"),
        (". --show-mark photo.png", "overwritten"),
        (". --text -o out.png", "name a folder"),
        (". --text -o out --levels levels", "one photo"),
        (f"photo.png --text -o {'x' * 300}.png", "too long"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(remove, line, cause):
    before = {file: file.read_bytes() for file in Path().iterdir()}
    code, said = remove(line)
    assert code == 1 and cause in said and said.count("\n") == 1
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


@pytest.mark.parametrize("line", ["--help", "gone.png --text -o out.png"])
def test_help_and_refusals_come_before_torch(line):
    command = [sys.executable, "-X", "importtime", "-m", "inpaint", "remove", *line.split()]
    said = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2]).stderr
    assert "inpaint.cli.remove" in said and "torch" not in said and "Traceback" not in said
