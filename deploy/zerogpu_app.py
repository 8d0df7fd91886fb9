"""The `app.py` of a Space on ZeroGPU."""

import os

import spaces  # noqa: F401 - it must come before anything that touches CUDA

from inpaint.ui.page import serve
from inpaint.ui.zerogpu import ZeroGpuWorkshop

if __name__ == "__main__":
    serve(ZeroGpuWorkshop(), password=os.environ.get("INPAINT_PASSWORD"))
