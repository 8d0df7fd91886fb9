"""The masked autoencoder of He et al. (2022), ViT-Base, for inference.

Ours rather than the one in transformers: it takes any number of visible patches, and imports in no time.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

PATCH_PX = 16
GRID = 14
SIDE_PX = PATCH_PX * GRID

_RENAMES = {
    "vit.embeddings.patch_embeddings.projection": "embed",
    "vit.embeddings.position_embeddings": "positions",
    "vit.embeddings.cls_token": "class_token",
    "vit.encoder.layer": "encoder",
    "vit.layernorm": "encoder_norm",
    "decoder.decoder_pos_embed": "decoder_positions",
    "decoder.decoder_layers": "decoder",
    "decoder.decoder_": "decoder_",
    "decoder.mask_token": "mask_token",
    "attention.attention.": "",
    "attention.output.dense": "mix",
    "intermediate.dense": "widen",
    "output.dense": "narrow",
}


class _Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.layernorm_before, self.layernorm_after = (nn.LayerNorm(width, eps=1e-12) for _ in range(2))
        self.query, self.key, self.value, self.mix = (nn.Linear(width, width) for _ in range(4))
        self.widen, self.narrow = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        normed = self.layernorm_before(tokens)
        query, key, value = (
            layer(normed).unflatten(2, (self.heads, -1)).transpose(1, 2)
            for layer in (self.query, self.key, self.value)
        )
        tokens = tokens + self.mix(
            F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        )
        return tokens + self.narrow(F.gelu(self.widen(self.layernorm_after(tokens))))


class MaskedAutoencoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(3 * PATCH_PX**2, 768)
        self.class_token = nn.Parameter(torch.empty(1, 1, 768))
        self.positions = nn.Parameter(torch.empty(1, GRID**2 + 1, 768))
        self.encoder = nn.Sequential(*(_Block(768, 12) for _ in range(12)))
        self.encoder_norm = nn.LayerNorm(768, eps=1e-12)
        self.decoder_embed = nn.Linear(768, 512)
        self.mask_token = nn.Parameter(torch.empty(1, 1, 512))
        self.decoder_positions = nn.Parameter(torch.empty(1, GRID**2 + 1, 512))
        self.decoder = nn.Sequential(*(_Block(512, 16) for _ in range(8)))
        self.decoder_norm = nn.LayerNorm(512, eps=1e-12)
        self.decoder_pred = nn.Linear(512, 3 * PATCH_PX**2)

    @classmethod
    def from_published(cls, published: dict[str, Tensor]) -> "MaskedAutoencoder":
        """Takes over the tensors of `facebook/vit-mae-base`."""
        state = {}
        for name, tensor in published.items():
            for theirs, ours in _RENAMES.items():
                name = name.replace(theirs, ours)
            state[name] = tensor
        state["embed.weight"] = state["embed.weight"].permute(0, 2, 3, 1).flatten(1)
        with torch.device("meta"):
            model = cls()
        model.load_state_dict(state, assign=True)
        return model.eval().requires_grad_(False)

    def forward(self, patches: Tensor, visible: Tensor, wanted: Tensor) -> Tensor:
        """Predicts the patches numbered `wanted` from `patches`, which are those numbered `visible`.

        A patch is a row of 16 x 16 x 3 values with ImageNet's normalisation; they are numbered row by row.
        """
        first = self.class_token + self.positions[:, :1]
        tokens = torch.cat([first, self.embed(patches) + self.positions[:, visible + 1]], dim=1)
        tokens = self.decoder_embed(self.encoder_norm(self.encoder(tokens)))
        tokens = torch.cat([tokens, self.mask_token.expand(1, len(wanted), -1)], dim=1)
        tokens = (
            tokens + self.decoder_positions[:, torch.cat([visible.new_zeros(1), visible + 1, wanted + 1])]
        )
        return self.decoder_pred(self.decoder_norm(self.decoder(tokens)[0, -len(wanted) :]))
