"""The metrics by name, with their directions. `mlexp.metrics` computes them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    higher_is_better: bool
    uses_scores: bool
    """Whether it ranks by score, so that 0/1 decisions alone would bend it."""


METRICS = {
    measure.name: measure
    for measure in (
        Metric("hamming_loss", "Hamming loss", False, False),
        Metric("one_error", "One-error", False, True),
        Metric("coverage", "Coverage", False, True),
        Metric("ranking_loss", "Ranking loss", False, True),
        Metric("average_precision", "Average precision", True, True),
        Metric("coverage_normalised", "Normalised coverage", False, True),
        Metric("subset_accuracy", "Subset accuracy", True, False),
        Metric("example_f1", "Example F1", True, False),
        Metric("micro_f1", "Micro F1", True, False),
        Metric("macro_f1", "Macro F1", True, False),
        Metric("macro_auc", "Macro AUC", True, True),
    )
}
DEFAULT_METRICS = tuple(METRICS)[:5]
CONVENTIONS = ("mulan", "zhang", "sklearn")
