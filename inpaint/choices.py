"""The values that settings take, the default first. Free of heavy imports, for `--help`."""

QUALITIES = ("best", "fast")
DEVICES = ("auto", "cpu", "cuda", "mps")
ENGINES = ("pyramid", "pyramidfill", "two-stage")
SEGMENTERS = ("sam2", "sam")
