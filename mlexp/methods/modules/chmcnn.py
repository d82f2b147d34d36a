"""C-HMCNN's network."""

import torch
from torch import Tensor, nn

from mlexp.core.arrays import Matrix
from mlexp.methods.modules.layers import cross_entropy, dense

LOWEST = -1e4


class Module(nn.Module):
    """`lineage` is labels by labels, and marks each row's label itself and its ancestors."""

    def __init__(self, inputs: int, lineage: Matrix, hidden: int, dropout: float) -> None:
        super().__init__()
        self.layers = dense([inputs, hidden, hidden], dropout)
        self.layers.append(nn.Linear(hidden, lineage.shape[0]))
        for name, labels in zip(("below", "above"), lineage.nonzero(), strict=True):
            self.register_buffer(name, torch.tensor(labels).long(), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        return torch.sigmoid(self._largest_below(self.layers(x)))

    def loss(self, x: Tensor, y: Tensor, known: Tensor) -> Tensor:
        logits = self.layers(x)
        both = self._largest_below(torch.cat([logits.masked_fill(y == 0, LOWEST), logits]))
        return cross_entropy(torch.where(y == 1, *both.chunk(2)), y, known).mean() / y.shape[1]

    def _largest_below(self, logits: Tensor) -> Tensor:
        places = self.above.expand(len(logits), -1)
        values = logits.index_select(1, self.below)
        return logits.new_zeros(logits.shape).scatter_reduce(
            1, places, values, "amax", include_self=False
        )
