"""CLIF: label-specific features, gated by embeddings of the labels' graph."""

from typing import Any

from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.network import Network
from mlexp.methods.parameters import Number, Whole, param


class CLIF(Network):
    """Collaborative learning of label semantics and deep label-specific features.

    Two graph layers embed the labels by how often they concur. Each embedding gates the encoded
    features for its own label.
    """

    name = "clif"
    grade = Grade.RECONSTRUCTED
    citation = Citation(
        ("Hang, Jun-Yi", "Zhang, Min-Ling"),
        2022,
        "Collaborative learning of label semantics and deep label-specific features for "
        "multi-label classification",
        journal="IEEE Transactions on Pattern Analysis and Machine Intelligence",
    )
    choices = (
        "The authors' package was not found, so no default is checked. The network is pieced "
        "together from edited copies, some of which drop the gate's sigmoid and leave the graph "
        "empty: figures that papers print for CLIF may not be CLIF's.",
    )

    embedding: int = param(256, Whole(1), "the width of a label's embedding")
    depth: int = param(1, Whole(1), "layers that encode the features")
    graph_weight: float = param(1e-3, Number(least=0), "the weight of the graph's loss, lambda")

    def _module(self, n_inputs: int, Y: Any) -> Any:
        from mlexp.methods.modules.clif import Module

        return Module(n_inputs, Y, *map(self._value, ("embedding", "depth", "graph_weight")))
