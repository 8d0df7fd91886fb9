"""A translucent mark that several photos share, estimated from them all and undone (Dekel et al., 2017)."""

from inpaint.selection.watermark.mark import Watermark
from inpaint.selection.watermark.search import WatermarkSearch

__all__ = ["Watermark", "WatermarkSearch"]
