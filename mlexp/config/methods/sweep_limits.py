"""Leaves out of a sweep the sizes that are above a dataset's number of features."""

from collections.abc import Mapping
from dataclasses import replace

from mlexp.core.dataset import Dataset
from mlexp.core.experiment import MethodEntry, Setting
from mlexp.core.spec import Chain, Spec
from mlexp.errors import note
from mlexp.methods.parameters import count_of
from mlexp.steps.build import method_of

SIZES = ("n_features", "n_components")


def trim(entry: MethodEntry, datasets: Mapping[str, Dataset]) -> MethodEntry:
    settings = dict(entry.settings)
    for name, (index, parameter) in sorted(entry.swept.items(), key=lambda item: item[1]):
        if parameter not in SIZES:
            continue
        for dataset, before in settings.items():
            settings[dataset] = _trim(before, name, index, parameter, datasets[dataset].X.shape[1])
            if settings[dataset] is not before:
                note(f"{dataset}: a sweep leaves out the sizes above its number of features.")
    return replace(entry, settings=settings)


def _trim(
    settings: tuple[Setting, ...], name: str, index: int, parameter: str, n_features: int
) -> tuple[Setting, ...]:
    if name not in settings[0].values or not _is_ours(settings[0].chain[index]):
        return settings
    widths = [width_after(setting.chain[:index], n_features) for setting in settings]
    fits = [
        not (isinstance(size := setting.values[name], int) and width and size > width)
        for setting, width in zip(settings, widths, strict=True)
    ]
    if all(fits):
        return settings
    # A curve is the settings that agree in everything else. Each keeps at least one point.
    curves = [repr({**setting.values, name: None}) for setting in settings]
    served = {curve for curve, fit in zip(curves, fits, strict=True) if fit}
    kept = []
    for setting, width, fit, curve in zip(settings, widths, fits, curves, strict=True):
        if fit:
            kept.append(setting)
        elif curve not in served:
            served.add(curve)
            chain = list(setting.chain)
            chain[index] = replace(chain[index], params={**chain[index].params, parameter: width})
            kept.append(Setting(tuple(chain), {**setting.values, name: width}))
    return tuple(kept)


def _is_ours(spec: Spec) -> bool:
    """A foreign `n_components` may well exceed the features, as a kernel approximation's does."""
    return spec.role in ("", "function")


def width_after(steps: Chain, n_features: int) -> int | None:
    """How many features the steps pass on at most; None if only a fit can tell."""
    for spec in steps:
        if not _is_ours(spec):
            return None
        method = method_of(spec)
        if method is None or method.role == "selector":
            n_features = min(n_features, count_of(spec.params["n_features"], n_features))
        elif isinstance(size := spec.params.get("n_components"), int):
            n_features = min(n_features, size)
    return n_features
