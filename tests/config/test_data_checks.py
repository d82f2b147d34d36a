"""What is refused or said before any fit."""

import numpy as np
import pytest

from mlexp import Dataset
from mlexp.config import load_config, prepare
from mlexp.errors import ConfigError, MlexpWarning


def test_a_thresholds_base_is_checked_against_the_data():
    X, Y = np.arange(24.0).reshape(12, 2) * [1, 1000], np.tile(np.eye(3), (4, 1))
    dataset = Dataset("d", X, Y, ["u", "v"], list("abc"), [(), ()])

    def check(base):
        prepare(load_config({"datasets": dataset, "methods": {"M": {"use": "rcut", "base": base}}}))

    with pytest.raises(ConfigError, match="3 labels need 3 models"):
        check({"use": "clr", "max_pairs": 2})
    with pytest.warns(MlexpWarning, match="very different scales"):
        check("mlknn")
