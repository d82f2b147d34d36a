"""A chain of steps as one estimator."""

from collections import Counter
from typing import Any, Self

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from mlexp.core.spec import Chain
from mlexp.errors import note
from mlexp.methods.base import Method
from mlexp.methods.families.chained import of_kept_columns
from mlexp.methods.inputs import either_spelling
from mlexp.steps.build import build_step


class NominalPipeline(Pipeline):
    """A scikit-learn pipeline in which each step tells the next which features are nominal."""

    def fit(
        self,
        X: Any,
        y: Any = None,
        nominal: Any = None,
        *,
        Y: Any = None,
        groups: Any = None,
        known: Any = None,
        words: Any = None,
    ) -> Self:
        """Fit the steps in turn. `nominal` is a mask over the features, or their `levels`."""
        Y = either_spelling(y, Y)
        facts = {"groups": groups, "known": known, "words": words}
        *transformers, last = (step for _, step in self.steps)
        for step in transformers:
            if isinstance(step, Method):
                X, nominal = step.fit(X, Y, nominal, **_given(facts)).transform(X), step.levels_out_
                if facts["words"] is not None:
                    facts["words"] = of_kept_columns(step, np.asarray(facts["words"]))
            elif step not in (None, "passthrough"):
                X, nominal, facts["words"] = step.fit_transform(X, Y), None, None
        if isinstance(last, Method):
            last.fit(X, Y, nominal=nominal, **_given(facts))
        elif last not in (None, "passthrough"):
            last.fit(X, Y)
        return self

    @available_if(lambda self: hasattr(self, "transform"))
    def fit_transform(self, X: Any, y: Any = None, nominal: Any = None, *, Y: Any = None) -> Any:
        """For a slice without the classifier, such as `pipeline[:-1]`."""
        return self.fit(X, y, nominal, Y=Y).transform(X)


def _given(facts: dict[str, Any]) -> dict[str, Any]:
    """A subclass's own `fit` may not take them."""
    return {name: value for name, value in facts.items() if value is not None}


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
