"""The values that settings take, the default first. Free of heavy imports, for `--help`."""

QUALITIES = ("best", "fast")
DEVICES = ("auto", "cpu", "cuda", "mps")
ENGINES = ("pyramid", "pyramidfill", "two-stage")
SEGMENTERS = ("sam2", "sam")
PRESETS = ("slim", "gpu", "paper")
HOLES = ("centre", "free-form", "person")
LEVELS_PX = (64, 128, 256, 512, 1024)
ABLATIONS = ("prior", "borrowing", "generators")
PAPER_ABLATIONS = ("consistency", "refiner")
