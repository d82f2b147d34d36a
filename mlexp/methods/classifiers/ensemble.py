"""A calibrated blend of any classifiers."""

from collections.abc import Iterator
from typing import Any

from mlexp.core.citation import Citation
from mlexp.methods.base import Classifier, Grade, TrainingData
from mlexp.methods.classifiers.extra_trees import ExtraTrees
from mlexp.methods.classifiers.logistic import Logistic
from mlexp.methods.families.base_learner import as_whole_step
from mlexp.methods.families.blended import Blended, Losses, folds_param
from mlexp.methods.parameters import Members, param


class Ensemble(Blended):
    """Weights its members on their held-out scores, calibrates the result, and tunes the decisions.

    Each member gets one slope and one intercept on its log odds. Twenty rounds of greedy selection
    on the Brier score give the weights. A last logistic regression reads a cell's log odds, its
    row's sum and maximum, and its label's share. `kernel_ridge` and `extra_trees` need no folds.
    """

    name = "ensemble"
    grade = Grade.DEFINED
    citation = Citation(
        ("Caruana, Rich", "Niculescu-Mizil, Alexandru", "Crew, Geoff", "Ksikes, Alex"),
        2004,
        "Ensemble selection from libraries of models",
        booktitle="International Conference on Machine Learning",
    )
    choices = (
        "Folds are scored only until they hold 10,000 rows.",
        "For `micro_f1`, a label's cut is midway between the best shared one and half its own "
        "expected F1. For `macro_f1` it is the latter, for `hamming_loss` 0.5, else the former.",
    )

    members: Any = param(None, Members(), "the classifiers; null is `logistic` and `extra_trees`")
    folds: int = folds_param()

    def _members(self, data: TrainingData, losses: Losses) -> Iterator[tuple[str, Classifier]]:
        for number, given in enumerate(self.members or [Logistic(), ExtraTrees()], 1):
            member = as_whole_step(given)
            steps = getattr(member, "steps", [member])
            names = (getattr(s, "title", "") or getattr(s, "name", type(s).__name__) for s in steps)
            yield f"{number}. {'+'.join(names)}", member
