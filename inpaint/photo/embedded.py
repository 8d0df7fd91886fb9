"""Recognising a picture inside metadata, where it would still show what was removed."""

import re

_SIGNATURE = re.compile(
    rb"\xd8\xff[\xc0\xc4\xdb\xe0-\xef\xfe].{64}"  # JPEG; some cameras spoil its first byte
    rb"|\x89PNG\r\n|GIF8[79]a|WEBPVP8|ftyp(hei|avi|mif|mp4|iso)"
    rb"|(/9j/|iVBORw0KGgo|R0lGOD|UklGR)[A-Za-z0-9+/]{32}",  # the same in base64
    re.DOTALL,
)


def holds_picture(data: bytes) -> bool:
    return _SIGNATURE.search(data) is not None
