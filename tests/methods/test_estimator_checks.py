"""scikit-learn's own estimator checks, on every step."""

from unittest import SkipTest

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_selection import VarianceThreshold
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import MaxAbsScaler
from sklearn.utils import estimator_checks

from mlexp.methods import inputs
from mlexp.methods.external.foreign import ForeignClassifier
from mlexp.methods.external.function import FunctionSelector
from mlexp.methods.external.transformers import ForeignSelector, ForeignTransformer
from tests.methods.samples import ON_MATRICES, QUICK, built

pytestmark = pytest.mark.filterwarnings("ignore")

ONE_COLUMN_PER_CLASS = (
    "It expects a flat predict and a probability for each class, not a column for each label. "
    "test_contract.py compares sparse with dense input."
)
CLASSIFIER_EXEMPTIONS = {
    "check_classifiers_classes": "It expects class names, such as text, back from predict.",
    "check_classifiers_one_label": "It expects a flat predict, not rows by labels.",
    "check_classifiers_train": "It expects a flat predict, not rows by labels.",
    "check_decision_proba_consistency": "It expects a probability for each class, not each label.",
    "check_estimator_sparse_array": ONE_COLUMN_PER_CLASS,
    "check_estimator_sparse_matrix": ONE_COLUMN_PER_CLASS,
}
NOT_CUT_AT_0 = {"check_classifier_multioutput": "It cuts raw scores at 0, not at their threshold."}
EXEMPTIONS = {
    **dict.fromkeys(
        ("clml", "llsf", "llsf_dl", "lsml", "ridge", "pml_lenfn", "pml_ni"), NOT_CUT_AT_0
    ),
    **{
        name: {"check_classifier_multioutput": "It expects a cut at 0.5, which these replace."}
        for name in (
            "auto",
            "ensemble",
            "bpmll",
            "cocoa",
            "par_vls",
            "metalabeler",
            "one_threshold",
            "pcut",
            "rcut",
            "scut",
        )
    },
    "epcc": {"check_classifier_multioutput": "It rounds a mean of 0.5 down; mlexp rounds up."},
    **{
        name: {"check_classifier_multioutput": "It rounds a tied vote of 0.5 down; we round up."}
        for name in ("clus_hmc", "ecc", "eps", "rpc")
    },
    "clr": {"check_classifier_multioutput": "It expects a cut at 0.5, not at the virtual label."},
}
"""Further exemptions, by method and check."""

OPEN_INTERVAL = "check_classifiers_multilabel_output_format_predict_proba", "not strictly ordered"
"""This check's last assertion forbids a probability of exactly 0 or 1, which a pure leaf gives.
Only that one is exempt. test_contract.py checks the closed interval."""

TARGET_CHECKS = {
    "check_classifier_not_supporting_multiclass",
    "check_classifiers_regression_target",
    "check_requires_y_none",
    "check_supervised_y_no_nan",
}
"""These test that a bad target is refused, so their targets are passed as they are."""

OUTPUT_CHECKS = (
    estimator_checks.check_get_feature_names_out_error,
    estimator_checks.check_transformer_get_feature_names_out,
    estimator_checks.check_transformer_get_feature_names_out_pandas,
    estimator_checks.check_set_output_transform,
    estimator_checks.check_set_output_transform_pandas,
    estimator_checks.check_global_output_transform_pandas,
)
"""scikit-learn runs these on its own transformers, but check_estimator leaves them out."""

TINY = {"n_components": 2, "n_clusters": 3, "n_groups": 2}


def in_order(X, Y):
    return np.arange(X.shape[1])


STEPS = {name: built(name, TINY, QUICK) for name in ON_MATRICES} | {
    "outside classifier": ForeignClassifier(estimator=GaussianNB()),
    "outside transformer": ForeignTransformer(estimator=MaxAbsScaler()),
    "outside selector": ForeignSelector(estimator=VarianceThreshold()),
    "outside function": FunctionSelector(function=in_order),
}


def class_as_label(y, n_rows, may_be_sparse=False, as_labels=inputs.as_labels):
    """Many checks fit on classes such as 1, 2, 3, which every supervised step refuses on purpose.

    So that those checks still run, the classes become one label: "not the first class".
    """
    y = np.asarray(y)
    return as_labels(y if np.isin(y, (0, 1)).all() else y != np.unique(y)[0], n_rows)


def checks_of(step):
    for _, check in estimator_checks.estimator_checks_generator(step):
        yield check.func.__name__, check
    if step.role != "classifier":
        for check in OUTPUT_CHECKS:
            yield check.__name__, lambda step, check=check: check(type(step).__name__, step)


@pytest.mark.parametrize("name", STEPS)
def test_scikit_learns_checks_pass(name, monkeypatch):
    step, as_labels = STEPS[name], inputs.as_labels
    exempt = (CLASSIFIER_EXEMPTIONS if step.role == "classifier" else {}) | EXEMPTIONS.get(name, {})
    passed, failures = [], []
    for title, check in checks_of(step):
        if title in exempt:
            continue
        monkeypatch.setattr(
            inputs, "as_labels", as_labels if title in TARGET_CHECKS else class_as_label
        )
        try:
            check(clone(step))
            passed.append(title)
        except SkipTest:
            # The step has no decision_function, or SciPy's array API mode is off.
            continue
        except Exception as error:
            if title != OPEN_INTERVAL[0] or OPEN_INTERVAL[1] not in str(error):
                failures.append(f"{title}: {error!r}")
    assert not failures, "\n".join(failures)
    assert len(passed) > 35
