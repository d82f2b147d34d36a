"""DELA: each label learns which latent features it can bear noise on."""

from typing import Any

from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.network import Network, dropout_param
from mlexp.methods.parameters import Number, Whole, param


class DELA(Network):
    """Dual perspective of label-specific feature learning.

    A shared encoder gives a Gaussian over latent features. Each label has gates that say which of
    them get full noise in training, so it learns to rely on the rest. The authors scale all the
    rows before splitting them, which we do not.
    """

    name = "dela"
    grade = Grade.DEFINED
    citation = Citation(
        ("Hang, Jun-Yi", "Zhang, Min-Ling"),
        2022,
        "Dual perspective of label-specific feature learning for multi-label classification",
        booktitle="International Conference on Machine Learning",
    )
    choices = ("For the authors' features, write `[minmax, {use: dela, scale: false}]`.",)

    latent: int = param(50, Whole(1), "latent features")
    beta: float = param(1.0, Number(least=0), "the weight of the divergence from pure noise")
    dropout: float = dropout_param(0.0)
    halving: int = param(0, Whole(0), "the epochs between halvings of the rate; 0 is never")

    def _module(self, n_inputs: int, Y: Any) -> Any:
        from mlexp.methods.modules.dela import Module

        return Module(n_inputs, Y.shape[1], *map(self._value, ("latent", "beta", "dropout")))

    def _rate(self, epoch: int) -> float:
        return float(self._value("rate") / 2 ** (self.halving and epoch // self.halving))
