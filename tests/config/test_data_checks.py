"""What is refused or said before any fit."""

import numpy as np
import pytest

from mlexp import Dataset
from mlexp.config import load_config, prepare
from mlexp.core.dataset import Split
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


@pytest.mark.parametrize(("protocol", "is_said"), [("given", True), ({"cv": 2}, False)])
def test_the_given_training_part_is_spoken_of_only_if_it_is_used(protocol, is_said, recwarn):
    X, Y = np.arange(24.0).reshape(12, 2), np.repeat(np.eye(3), 4, axis=0)
    split = Split("given", np.arange(8), np.arange(8, 12))
    dataset = Dataset("d", X, Y, ["u", "v"], list("abc"), [(), ()], split)
    prepare(load_config({"datasets": dataset, "protocol": protocol, "methods": "mlnb"}))
    assert any("given training part" in str(said.message) for said in recwarn) == is_said
