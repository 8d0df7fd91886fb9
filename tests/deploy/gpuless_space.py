"""A Space as `spaces` runs it, on a machine without a GPU: the forked worker computes on the CPU."""

import spaces.zero.torch

from inpaint.ui.page import serve
from inpaint.ui.zerogpu import ZeroGpuWorkshop

if __name__ == "__main__":
    spaces.zero.torch.init = spaces.zero.torch.move = lambda *_, **__: None
    serve(ZeroGpuWorkshop(lent_device="cpu"))
