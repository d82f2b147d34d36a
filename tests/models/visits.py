"""An invented clinic's table, with an id, a group, categories, gaps, text and tags."""

import numpy as np
import pandas as pd

TAGS = ["asthma", "flu", "gout"]
ROLES = {"id": "visit", "group": "patient", "nominal": ["zip"], "text": ["note"]}
SIGNS = {"asthma": "wheezing at night", "flu": "fever and chills", "gout": "swollen big toe"}
FILLERS = ["seen again today", "came in alone", "feels rather tired", "asks for advice"]


def visits(seed=0, rows=90):
    """Gout goes with age, flu with the north ward, and each tag mostly with its words."""
    rng = np.random.default_rng(seed)
    patients = rng.integers(max(1, rows // 3), size=rows)
    ward, age = rng.choice(["north", "south", "east"], rows), rng.integers(18, 90, rows)
    Y = np.column_stack([patients % 3 == 0, ward == "north", age > 60])
    tags = [[tag for tag, has in zip(TAGS, row, strict=True) if has] for row in Y]
    notes = [
        ", ".join([*rng.choice(FILLERS, 2), *(SIGNS[t] for t in row if rng.random() < 0.8)])
        for row in tags
    ]
    return pd.DataFrame(
        {
            "visit": [f"v{seed}-{row}" for row in range(rows)],
            "patient": [f"p{seed}-{patient}" for patient in patients],
            "ward": ward,
            "zip": rng.choice([10115, 20095, 80331], rows),
            "age": age,
            "weight": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(75, 12, rows).round(1)),
            "note": notes,
            "codes": ["|".join(row) for row in tags],
        }
    )


def truth(frame):
    return np.array([[tag in cell.split("|") for tag in TAGS] for cell in frame.codes]).astype(int)


def study(methods, **keys):
    dataset = {"path": "visits.csv", "labels": "codes", **ROLES}
    return {"datasets": [dataset], "protocol": {"cv": 3}, "methods": methods, **keys}
