"""DELA's network."""

import torch
from torch import Tensor, nn

from mlexp.methods.modules.layers import OwnOutputs, cross_entropy, dense, started_for_relu

SHARPNESS, LEAST_GATE = 1.5, 0.5


class Module(nn.Module):
    def __init__(self, inputs: int, labels: int, latent: int, beta: float, dropout: float) -> None:
        super().__init__()
        self.beta, self.latent = beta, latent
        self.encoder = started_for_relu(dense([inputs, 256, 512, 256], dropout))
        self.mean, self.log_variance = nn.Linear(256, latent), nn.Linear(256, latent)
        self.table = nn.Parameter(20 * torch.rand(labels, latent) - 10)
        self.gate = nn.Linear(latent, latent)
        nn.init.constant_(self.gate.bias, 2)
        self.joint = started_for_relu(nn.Linear(latent + inputs, 256))
        self.decoder, self.outputs = started_for_relu(dense([256, 512])), OwnOutputs(512, labels)

    def forward(self, x: Tensor) -> Tensor:
        """Without noise, all labels share one vector."""
        units = self._decoded(self.mean(self.encoder(x))[:, None], x)[:, 0]
        return torch.sigmoid(units @ self.outputs.weight.T + self.outputs.bias)

    def loss(self, x: Tensor, y: Tensor, known: Tensor) -> Tensor:
        hidden = self.encoder(x)
        mean, log_variance = self.mean(hidden)[:, None], self.log_variance(hidden)[:, None]
        noise = torch.logit(torch.rand_like(self.table), eps=1e-7)
        soft = torch.sigmoid(SHARPNESS * (self.gate(self.table) + noise))
        gates = torch.where(soft > 0.5, 1.0, LEAST_GATE) + soft - soft.detach()
        own = mean + gates * torch.exp(log_variance / 2) * torch.randn_like(mean)
        spread = gates**2 * log_variance.exp() - log_variance - 2 * torch.log(gates + 1e-6)
        divergence = (spread + mean**2 - 1).sum(2).mean(1) / 2
        logits = self.outputs(self._decoded(own, x))
        return (cross_entropy(logits, y, known) + self.beta * divergence).mean()

    def _decoded(self, latent: Tensor, x: Tensor) -> Tensor:
        """The features' part of the first layer is the same for every label, so it is made once."""
        of_latent, of_features = self.joint.weight.split([self.latent, x.shape[1]], dim=1)
        shared = x @ of_features.T + self.joint.bias
        return self.decoder(torch.relu(latent @ of_latent.T + shared[:, None]))
