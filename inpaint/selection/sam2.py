"""SAM 2.1 tiny, through transformers."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import nn
from transformers import Sam2Config, Sam2Model

from inpaint.devices import fast_dtype
from inpaint.hub import HubModel
from inpaint.selection.segmenter import FULL_SIDE_PX, model_input

SAM2_TINY = HubModel(
    "facebook/sam2.1-hiera-tiny",
    "de431c4043854a71d8101e17995dfe596bf101a5",
    ("config.json", "model.safetensors"),
    "The brush and mask files work without it.",
)

_STRIDE_PX = 16


class Embedding(NamedTuple):
    fine: list[torch.Tensor]  # at strides 4 and 8
    coarse: torch.Tensor  # at stride 16


class Sam2:
    def __init__(self, device: torch.device) -> None:
        folder = SAM2_TINY.fetch()
        with torch.device("meta"):
            model = Sam2Model(Sam2Config.from_json_file(folder / "config.json"))
        weights = load_file(folder / "model.safetensors")  # the video model's: more than we need
        model.load_state_dict({name: weights[name] for name in model.state_dict()}, assign=True)
        backbone = model.vision_encoder.backbone
        for block in backbone.blocks:
            block.attn = _PooledAttention(block.attn)
        self._device, self._dtype = device, fast_dtype(device)
        self._model = model.to(device).eval()
        # The prompt encoder stays in float32: 16 bits would move a click by several pixels.
        model.vision_encoder.to(self._dtype, memory_format=torch.channels_last)
        model.mask_decoder.to(self._dtype)
        model.prompt_encoder.mask_embed.to(self._dtype).to(memory_format=torch.channels_last)
        # Both depend on the input's size alone, and take a tenth of the time when made anew.
        backbone._get_pos_embed = cache(backbone._get_pos_embed)
        self._positions = cache(self._positions_of)

    @torch.inference_mode()
    def embed(self, rgb: np.ndarray, side_px: int) -> Embedding:
        model = self._model
        pixels = model_input(rgb, side_px, side_px, self._device).to(self._dtype)
        stride_4, stride_8, coarse = model.vision_encoder(pixels).fpn_hidden_states
        fine = [model.mask_decoder.conv_s0(stride_4), model.mask_decoder.conv_s1(stride_8)]
        coarse = coarse + model.no_memory_embedding.view(1, -1, 1, 1)
        return Embedding(fine, coarse.to(self._dtype, memory_format=torch.channels_last))

    @torch.inference_mode()
    def decode(
        self, embedding: Embedding, points: np.ndarray, labels: list[int], hint: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        side_px = embedding.coarse.shape[-1] * _STRIDE_PX
        places = torch.tensor(_centred_px(points, side_px) - 0.5).float().to(self._device)
        sparse, dense = self._model.prompt_encoder(
            input_points=places[None, None],
            input_labels=torch.tensor(labels, device=self._device)[None, None],
            input_boxes=None,
            input_masks=None if hint is None else torch.from_numpy(hint)[None, None].to(embedding.coarse),
        )
        logits, scores, _, _ = self._model.mask_decoder(
            image_embeddings=embedding.coarse,
            image_positional_embeddings=self._positions(side_px),
            sparse_prompt_embeddings=sparse.to(self._dtype),
            dense_prompt_embeddings=(dense[..., :1, :1] if hint is None else dense).to(self._dtype),
            multimask_output=True,
            high_resolution_features=embedding.fine,
        )
        return logits[0, 0].float().cpu().numpy(), scores[0, 0].float().cpu().numpy()

    def _positions_of(self, side_px: int) -> torch.Tensor:
        shares = np.arange(_STRIDE_PX / 2, side_px, _STRIDE_PX) / side_px
        centres = torch.tensor(_centred_px(shares, side_px) / FULL_SIDE_PX).float().to(self._device)
        grid = torch.stack(torch.meshgrid(centres, centres, indexing="xy"), dim=-1)
        positions = self._model.shared_image_embedding(grid[None]).permute(0, 3, 1, 2)
        return positions.to(self._dtype, memory_format=torch.channels_last)


def _centred_px(shares: np.ndarray, side_px: int) -> np.ndarray:
    """Places a smaller input in the middle of the full one. Stretched over it instead, the decoder's
    cells lie further apart than in training, and a click finds parts more often than wholes."""
    return shares * side_px + (FULL_SIDE_PX - side_px) / 2


class _PooledAttention(nn.Module):
    """The encoder's attention with the same weights. The library's own also builds the whole
    attention matrix and then discards it, which is a large share of the embedding's time."""

    def __init__(self, original: Any) -> None:
        super().__init__()
        self.qkv, self.proj = original.qkv, original.proj
        self.heads, self.query_stride = original.num_attention_heads, original.query_stride

    def forward(self, hidden_states: torch.Tensor, **_: object) -> torch.Tensor:
        """(windows, H, W, C) in; the same out, with H and W divided by the query's stride."""
        query, key, value = self.qkv(hidden_states).chunk(3, dim=-1)
        if self.query_stride:
            query = F.max_pool2d(query.permute(0, 3, 1, 2), self.query_stride).permute(0, 2, 3, 1)
        shape = query.shape
        query, key, value = (
            part.flatten(1, 2).unflatten(2, (self.heads, -1)).transpose(1, 2).contiguous()
            for part in (query, key, value)
        )
        # On a CPU in bfloat16, products that fit the cache take a third of the fused kernel's time.
        chunks = (query * query.shape[-1] ** -0.5).split(256, dim=2)
        attended = torch.cat([(chunk @ key.mT).softmax(-1) @ value for chunk in chunks], dim=2)
        return self.proj(attended.transpose(1, 2).reshape(shape))
