"""The optional libraries, by the extra that installs them."""

from importlib.util import find_spec

from mlexp.errors import ConfigError

EXTRAS = {
    "dask": {"distributed": "distributed"},
    "deep": {"torch": "torch"},
    "embed": {
        "huggingface_hub": "huggingface-hub",
        "onnxruntime": "onnxruntime",
        "tokenizers": "tokenizers",
    },
    "mat73": {"h5py": "h5py"},
    "office": {"docx": "python-docx", "openpyxl": "openpyxl"},
    "parquet": {"pyarrow": "pyarrow"},
}
"""For each extra in pyproject.toml, its modules and the packages that hold them."""


class MissingExtra(ConfigError):
    """What was asked for needs a library that is not installed."""


class MissingWeights(ConfigError):
    """A pretrained model cannot be had, or is not the one that was trained with."""


def require(extra: str, needed_by: str) -> None:
    """Refuse to go on without an extra. Nothing is imported."""
    if not all(map(find_spec, EXTRAS[extra])):
        raise MissingExtra(
            f'{needed_by} needs the `{extra}` extra: run `pip install ".[{extra}]"` in '
            f"mlexp's folder, or `pip install {' '.join(EXTRAS[extra].values())}`."
        )
