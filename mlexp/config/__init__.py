"""From a YAML file to a checked experiment."""

from mlexp.config.data_checks import prepare
from mlexp.config.load import load_config, parse_method

__all__ = ["load_config", "parse_method", "prepare"]
