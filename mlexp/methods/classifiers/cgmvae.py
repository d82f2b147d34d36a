"""C-GMVAE: a variational autoencoder whose prior is a mixture of the row's labels."""

import math
from typing import Any

from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families import network
from mlexp.methods.parameters import Number, Whole, param

PERIOD = 50


class CGMVAE(network.Network):
    """Contrastive learning with a Gaussian mixture variational autoencoder.

    The features' Gaussian is drawn towards the mixture of the Gaussians of the row's labels, and
    its decoding towards their embeddings. The authors try 27 thresholds on the test rows and print
    each metric's best, so an honest run falls short of their F1.
    """

    name = "cgmvae"
    grade = Grade.DEFINED
    citation = Citation(
        ("Bai, Junwen", "Kong, Shufeng", "Gomes, Carla P."),
        2022,
        "Gaussian mixture variational autoencoder with contrastive learning for multi-label "
        "classification",
        booktitle="International Conference on Machine Learning",
    )
    choices = (
        "With the same weights, its loss and scores are those of the authors' code. A score of 0.5 "
        "predicts a label.",
        "A row with no label has no mixture, so only its features' cross-entropy counts.",
        f"The rate falls on a cosine to a tenth in {PERIOD} epochs, then restarts for twice that.",
    )

    embedding: int = param(2048, Whole(1), "the width of a label's embedding")
    latent: int = param(64, Whole(1), "latent features")
    nll: float = param(0.5, Number(above=0), "the weight of the cross-entropies")
    dropout: float = network.dropout_param(0.5)
    rate: float = network.rate_param(2e-3)
    decay: float = network.decay_param(1e-5)
    epochs: int = network.epochs_param(90)

    def _module(self, n_inputs: int, Y: Any) -> Any:
        from mlexp.methods.modules.cgmvae import Module

        settings = map(self._value, ("embedding", "latent", "nll", "dropout"))
        return Module(n_inputs, Y.shape[1], *settings)

    def _rate(self, epoch: int) -> float:
        length = PERIOD * 2 ** int(math.log2(epoch / PERIOD + 1))
        phase = (epoch + PERIOD - length) / length
        return float(self._value("rate") * (0.55 + 0.45 * math.cos(math.pi * phase)))
