"""BR: each label by itself."""

from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.binary_relevance import Relevance


class BR(Relevance):
    """Binary relevance: one base model for each label, on all the features.

    A label's model leaves out the rows in which that label is unknown.
    """

    name = "br"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Boutell, Matthew R.", "Luo, Jiebo", "Shen, Xipeng", "Brown, Christopher M."),
        2004,
        "Learning multi-label scene classification",
        journal="Pattern Recognition",
    )
    uses_known = True
