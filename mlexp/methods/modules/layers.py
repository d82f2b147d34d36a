"""The parts that several networks have."""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


def dense(widths: Sequence[int], dropout: float = 0, slope: float = 0) -> nn.Sequential:
    """Linear layers, each with a ReLU of that leak, and dropout."""
    layers = (
        (nn.Linear(*pair), nn.LeakyReLU(slope), nn.Dropout(dropout)) for pair in pairwise(widths)
    )
    return nn.Sequential(*(part for layer in layers for part in layer))


def started_for_relu(module: nn.Module) -> nn.Module:
    """As Hang and Zhang start their layers."""
    for layer in module.modules():
        if isinstance(layer, nn.Linear):
            bound = math.sqrt(6 / layer.in_features)
            nn.init.uniform_(layer.weight, -bound, bound)
            nn.init.uniform_(layer.bias, 0, 0.1)
    return module


class OwnOutputs(nn.Linear):
    """From rows by labels by units, with each label's own weights."""

    def forward(self, units: Tensor) -> Tensor:
        return torch.einsum("rlu,lu->rl", units, self.weight) + self.bias


def cross_entropy(logits: Tensor, y: Tensor, known: Tensor) -> Tensor:
    """For each row, summed over its known labels."""
    return functional.binary_cross_entropy_with_logits(logits, y, known, reduction="none").sum(-1)
