"""C-GMVAE's network."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mlexp.methods.modules.layers import cross_entropy, dense

DIVERGENCE_WEIGHT = 6


class Module(nn.Module):
    def __init__(
        self, inputs: int, labels: int, embedding: int, latent: int, nll: float, dropout: float
    ) -> None:
        super().__init__()
        self.nll = nll
        self.of_features = dense([inputs, 256, 512, 256], dropout).append(
            nn.Linear(256, 2 * latent)
        )
        self.of_labels = dense([labels, embedding, 512, 256], dropout).append(
            nn.Linear(256, 2 * latent)
        )
        self.decoder = dense([inputs + latent, 512]).extend(dense([512, embedding], slope=0.01))

    def forward(self, x: Tensor) -> Tensor:
        return torch.sigmoid(self._logits(x, self.of_features(x).chunk(2, dim=1)[0]))

    def loss(self, x: Tensor, y: Tensor, known: Tensor) -> Tensor:
        counts = y.sum(1).clamp(min=1)
        means, log_variances = self.of_labels(torch.eye(y.shape[1]).to(x)).chunk(2, dim=1)
        mean, log_variance = self.of_features(x).chunk(2, dim=1)
        samples = mean + torch.exp(log_variance / 2) * torch.randn(3, *mean.shape).to(x)
        latents = torch.cat([(y @ means / counts[:, None])[None], samples[:2]])
        logits = self._logits(x.expand(3, -1, -1), latents)
        errors = cross_entropy(logits, y.expand_as(logits), known.expand_as(logits))
        shares = torch.log_softmax(logits[:2] - 1e4 * (1 - known), dim=2)
        contrast = -(y * shares).sum(2).mean(0) / counts
        by_label = _log_density(samples[2, :, None], means, log_variances)
        mixture = torch.logsumexp(by_label.masked_fill(y == 0, -1e30), dim=1) - counts.log()
        divergence = _log_density(samples[2], mean, log_variance) - mixture
        of_labels = self.nll * errors[0] + DIVERGENCE_WEIGHT * divergence + contrast
        return (self.nll * errors[1:].sum(0) + of_labels.where(y.any(1), 0)).mean()

    def _logits(self, x: Tensor, latent: Tensor) -> Tensor:
        unit = functional.normalize(self.decoder(torch.cat([x, latent], dim=-1)), dim=-1)
        return unit @ self.of_labels[0].weight


def _log_density(sample: Tensor, mean: Tensor, log_variance: Tensor) -> Tensor:
    """Up to a constant."""
    return -(log_variance + (sample - mean) ** 2 / log_variance.exp()).sum(-1) / 2
