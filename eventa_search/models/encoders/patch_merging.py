"""SigLIP's photo tower at three fifths of the cost: patches that add little join their likes.

This follows Token Merging (Bolya et al., 2023), but spares the first layers, and keeps the patches
that get the most attention and are least like any that gets more. Both lose less.
"""

from typing import Any

import torch
from torch.nn import functional

# How far through the layers, and the share of the photo's patches that are left from there on.
_SCHEDULE = {1 / 3: 0.755, 1 / 2: 0.51, 2 / 3: 0.325}


def can_merge(visual: Any) -> bool:
    """Is this a plain vision transformer from timm that pools by attention, as SigLIP's is?"""
    trunk: Any = getattr(visual, "trunk", None)
    is_plain = type(trunk).__name__ == "VisionTransformer" and not trunk.num_prefix_tokens
    return is_plain and trunk.attn_pool is not None and not trunk.dynamic_img_size


class MergingTower(torch.nn.Module):
    def __init__(self, visual: Any) -> None:
        super().__init__()
        self.trunk, self.head = visual.trunk, visual.head
        layers, patches = len(self.trunk.blocks), self.trunk.patch_embed.num_patches
        self._left = {
            round(depth * layers): max(1, round(share * patches))
            for depth, share in _SCHEDULE.items()
        }

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        trunk = self.trunk
        tokens = trunk.norm_pre(trunk.patch_embed(pixels) + trunk.pos_embed)
        # How many patches each token stands for. It gets the attention that they all would.
        sizes, bias = torch.ones_like(tokens[..., :1]), None
        for number, block in enumerate(trunk.blocks, 1):
            attention, (count, length, _) = block.attn, tokens.shape
            parts = attention.qkv(block.norm1(tokens)).chunk(3, dim=-1)
            q, k, v = (
                p.view(count, length, attention.num_heads, -1).transpose(1, 2) for p in parts
            )
            q, k = attention.q_norm(q), attention.k_norm(k)
            scores = (q * attention.scale) @ k.transpose(2, 3)
            shares = (scores if bias is None else scores + bias).softmax(dim=-1)
            tokens = tokens + block.ls1(attention.proj((shares @ v).transpose(1, 2).flatten(2)))
            if left := self._left.get(number):
                attended = (shares.mean(dim=1) * sizes).sum(dim=1)
                # Sums of patches would lose their low bits in half precision.
                with torch.autocast(tokens.device.type, enabled=False):
                    tokens, sizes = _merged(tokens, sizes, block.norm2(tokens), attended, left)
                bias = sizes.log().transpose(1, 2)[:, None]
            tokens = tokens + block.ls2(block.mlp(block.norm2(tokens)))
        pooled = trunk.attn_pool(trunk.norm(tokens), attn_mask=bias)
        return self.head(trunk.head(trunk.fc_norm(pooled)))


def _merged(
    tokens: torch.Tensor,
    sizes: torch.Tensor,
    features: torch.Tensor,
    attended: torch.Tensor,
    left: int,
) -> tuple[torch.Tensor, torch.Tensor]:
    features = functional.normalize(features, dim=-1)
    likeness = features @ features.transpose(1, 2)
    outranked = attended[:, None, :] > attended[:, :, None]
    novelty = 1 - torch.where(outranked, likeness, -1.0).amax(dim=-1)
    kept = (novelty * attended).topk(left, dim=1).indices
    nearest = likeness.gather(2, kept[:, None, :].expand(-1, tokens.shape[1], -1)).argmax(dim=-1)
    members = (nearest[:, None, :] == torch.arange(left, device=tokens.device)[:, None]).float()
    # Of two kept tokens that are exactly alike, one has no members.
    totals = (members @ sizes).clamp(min=1e-6)
    return members @ (tokens * sizes) / totals, totals
