"""The file formats, by name and extension. Free of heavy imports, for `--help`."""

MAX_PIXELS = 120_000_000

# The first extension is the usual one.
SUFFIXES = {
    "jpeg": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "png": (".png",),
    "webp": (".webp",),
    "heic": (".heic", ".heif", ".hif"),
    "avif": (".avif",),
    "tiff": (".tif", ".tiff"),
    "bmp": (".bmp",),
    "gif": (".gif",),
}
SAVE_FORMATS = tuple(SUFFIXES)
PHOTO_SUFFIXES = (*(suffix for suffixes in SUFFIXES.values() for suffix in suffixes), ".mpo")
