"""The table of results by label frequency, since an average hides the rare labels."""

import numpy as np

from mlexp.core.metrics import Metric
from mlexp.report.analysis.labels import BANDS_CAPTION, Labels, bands
from mlexp.report.analysis.study import Study
from mlexp.report.captions import method_cell, stem, titled, warnings_on
from mlexp.report.inputs.source import Score
from mlexp.report.table import Table, names
from mlexp.report.tables.labels import label_caption
from mlexp.report.tables.scores import marked

GAIN = Metric("gain", "", True)


def frequency_table(study: Study, labels: Labels) -> Table:
    found, methods = bands(labels), [name for name in study.methods if name in labels.figures]
    figures = np.array(
        [[band.f1[m] for band in found] + [b.found[m] for b in found] for m in methods]
    )
    columns = [marked(list(map(Score, column)), GAIN, study.options.digits) for column in figures.T]
    return Table(
        stem(study.scope, "frequency", labels.dataset),
        titled(f"{labels.dataset} by label frequency", study.scope),
        f"{BANDS_CAPTION} Found is the share of its labels that were ever rightly predicted. "
        + label_caption(study, labels, methods, with_support=False),
        names("Method", *(f"{b.name} {kind} ↑" for kind in ("F1", "found") for b in found)),
        [[method_cell(study, m), *cells] for m, *cells in zip(methods, *columns, strict=True)],
        notes=[" ".join(band.about for band in found), *warnings_on(study, [], methods, ())],
        subject=f"Results on the common and the rare labels of {labels.dataset}",
    )
