"""CLIF's network."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mlexp.methods.modules.layers import OwnOutputs, cross_entropy, dense, started_for_relu

WIDTH, SLOPE = 512, 0.1


class GraphLayer(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        half = (width + 1) // 2
        self.layers = started_for_relu(
            nn.ModuleList([nn.Linear(inputs, half), nn.Linear(half, width)])
        )
        self.scales = nn.ParameterList([torch.ones(half), torch.ones(width)])
        self.shifts = nn.ParameterList([torch.zeros(half), torch.zeros(width)])
        self.eps = nn.Parameter(torch.zeros(1))

    def forward(self, table: Tensor, graph: Tensor) -> Tensor:
        units = (1 + self.eps) * table + graph @ table
        for layer, scale, shift in zip(self.layers, self.scales, self.shifts, strict=True):
            # The batch is always all the labels, so its own statistics serve prediction too.
            units = layer(units)
            units = (units - units.mean(0)) / torch.sqrt(units.var(0, correction=0) + 1e-5)
            units = functional.leaky_relu(scale * units + shift, SLOPE)
        return units + table if units.shape == table.shape else units


class Module(nn.Module):
    def __init__(self, inputs: int, Y: Tensor, embedding: int, depth: int, weight: float) -> None:
        super().__init__()
        self.weight, labels = weight, Y.shape[1]
        given = Y.T @ Y / Y.sum(0).clamp(min=1)
        self.register_buffer("graph", ((given + given.T) / 2).fill_diagonal_(0))
        self.register_buffer("table", torch.randn(labels, labels))
        self.first, self.second = GraphLayer(labels, embedding), GraphLayer(embedding, embedding)
        self.encoder = started_for_relu(dense([inputs, *[WIDTH] * depth], slope=SLOPE))
        self.gate, self.outputs = nn.Linear(embedding, WIDTH), OwnOutputs(WIDTH, labels)
        self.shared = started_for_relu(dense([WIDTH, WIDTH], slope=SLOPE))

    def forward(self, x: Tensor) -> Tensor:
        return torch.sigmoid(self._logits(x, self._embedded()))

    def loss(self, x: Tensor, y: Tensor, known: Tensor) -> Tensor:
        unit = functional.normalize(embedded := self._embedded())
        gaps = unit @ unit.T - self.graph.clone().fill_diagonal_(1)
        errors = cross_entropy(self._logits(x, embedded), y, known).mean() / y.shape[1]
        return errors + self.weight * gaps.square().mean()

    def _embedded(self) -> Tensor:
        return self.second(self.first(self.table, self.graph), self.graph)

    def _logits(self, x: Tensor, embedded: Tensor) -> Tensor:
        own = self.encoder(x)[:, None] * torch.sigmoid(self.gate(embedded))
        return self.outputs(self.shared(own))
