"""What is stored comes back as it went in."""

from dataclasses import fields, replace

from mlexp.core.metrics import Figures
from mlexp.core.trial import Cost, Objective, Record
from mlexp.engine.store import Store

FULL = Record(
    "a" * 64,
    Figures(["coverage", "hamming_loss"], [0.1 + 0.2, 0.0]),
    selected="3 0 1",
    fit_seconds=2.5,
    predict_seconds=0.25,
    costs=(Cost("rank", 4.0, True), Cost("score", 0.5, False)),
    notes=("a note",),
    metric_notes=(("coverage", "another"),),
    only_decisions=True,
    objectives=(Objective("rfs", (1, 5), (9.0, 7.5)),),
    scores=b"first",
)
SPARE = Record("b" * 64, Figures(["hamming_loss"], [0.75]), mostly_tied=True, scores=b"second")


def test_every_field_of_every_record_comes_back(tmp_path):
    store = Store(tmp_path)
    store.create()
    store.save({}, [(record, {}) for record in store.put_scores([FULL, SPARE])])
    store = Store(tmp_path)
    found = store.recall({FULL.key, SPARE.key})
    for record in (FULL, SPARE):
        stored = found[record.key]
        stored = replace(stored, scores=store.scores(stored, 1), scores_at=None)
        for field in fields(Record):
            assert getattr(stored, field.name) == getattr(record, field.name), field.name
