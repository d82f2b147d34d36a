"""C-HMCNN: a network whose outputs obey a hierarchy."""

from collections.abc import Collection, Mapping
from typing import Any

from scipy import sparse

from mlexp.core.citation import Citation
from mlexp.core.hierarchy import with_ancestors
from mlexp.methods.base import Grade
from mlexp.methods.families import network
from mlexp.methods.parameters import Whole, param


class CHMCNN(network.Network):
    """Coherent hierarchical multi-label classification networks.

    A label's score is the largest output among itself and its descendants. For a present label,
    the loss takes only its present descendants. The authors fill the test part's missing values
    with that part's own means; we use the training means.
    """

    name = "chmcnn"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Giunchiglia, Eleonora", "Lukasiewicz, Thomas"),
        2020,
        "Coherent hierarchical multi-label classification networks",
        booktitle="Advances in Neural Information Processing Systems",
    )
    choices = (
        "The authors pick `epochs` on the validation part, and then train on both parts: "
        "`mlexp init hierarchy-networks` has their settings.",
    )

    hidden: int = param(500, Whole(1), "the units of each of the two hidden layers")
    dropout: float = network.dropout_param(0.7)
    rate: float = network.rate_param(1e-4)
    decay: float = network.decay_param(1e-5)
    batch: int = network.batch_param(4)

    @classmethod
    def reads(cls, params: Mapping[str, Any]) -> Collection[str]:
        return ("parents",)

    def _module(self, n_inputs: int, Y: Any) -> Any:
        from mlexp.methods.modules.chmcnn import Module

        lineage = sparse.identity(Y.shape[1], format="csr")
        if self._parents is not None:
            lineage = with_ancestors(lineage, self._parents)
        return Module(n_inputs, lineage, self._value("hidden"), self._value("dropout"))
