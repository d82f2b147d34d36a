"""Corrections that reach only some settings of a method, as a part of those settings' keys.

Raising the method's `version` would void the stored trials of all its other settings too.
"""

from dataclasses import replace

from mlexp.core.spec import Spec


def with_corrections(spec: Spec) -> Spec:
    # A numeric cut may leave only 25 rows on a side; 0.1.0 dropped such sparse columns too early.
    if spec.use == "c45" and spec.params.get("min_leaf", 0) > 25:
        return replace(spec, version=f"{spec.version} large leaves")
    return spec
