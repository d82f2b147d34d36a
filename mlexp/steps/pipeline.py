"""A chain of steps as one estimator."""

from collections import Counter
from typing import Any, Self

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from mlexp.core.labels import are_many, is_sparse
from mlexp.core.spec import Chain
from mlexp.errors import note
from mlexp.methods.base import TrainingData, WithText
from mlexp.methods.families.chained import fit_chain
from mlexp.methods.inputs import as_labels, either_spelling
from mlexp.steps.build import build_step


class NominalPipeline(Pipeline):
    """A scikit-learn pipeline in which each step tells the next which features are nominal."""

    def fit(
        self, X: Any, y: Any = None, nominal: Any = None, *, Y: Any = None, **facts: Any
    ) -> Self:
        """Fit the steps in turn. The arguments are those of each step's own `fit`."""
        if isinstance(X, WithText):
            X, facts["texts"] = X.X, X.texts
        data = TrainingData(X, either_spelling(y, Y), nominal)
        if any(fact is not None for fact in facts.values()):
            X = X if hasattr(X, "shape") else np.asarray(X)
            n_rows, is_large = X.shape[0], is_sparse(data.Y) and are_many(data.Y.shape)
            Y = np.empty((n_rows, 0)) if data.Y is None else as_labels(data.Y, n_rows, is_large)
            data = TrainingData(X, Y, nominal).told(**facts)
        if steps := [step for _, step in self.steps if step not in (None, "passthrough")]:
            fit_chain(steps, data)
        return self

    @available_if(lambda self: hasattr(self, "transform"))
    def fit_transform(self, X: Any, y: Any = None, nominal: Any = None, *, Y: Any = None) -> Any:
        """For a slice without the classifier, such as `pipeline[:-1]`."""
        return self.fit(X, y, nominal, Y=Y).transform(X)


def assemble(chain: Chain, seed: int, split_name: str) -> Any:
    """The one step itself, or a pipeline whose steps go by their names: `mlknn__k`."""
    steps = []
    seen: Counter[str] = Counter()
    for spec in chain:
        if spec.fit_on == "all":
            note(f"{spec.use}: an estimator sees only the rows passed to fit, despite fit_on: all.")
        name = spec.use.rpartition(":")[2].lower().strip("_").replace("__", "_")
        seen[name] += 1
        name += f"-{seen[name]}" if seen[name] > 1 else ""
        steps.append((name, build_step(spec, seed, split_name)))
    return NominalPipeline(steps) if len(steps) > 1 else steps[0][1]
