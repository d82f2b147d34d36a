"""Random datasets, and writers of every dialect that share no code with mlexp's readers."""

import bz2
import csv
import gzip
import io
import lzma

import numpy as np
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

from mlexp.core.dataset import Dataset

PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
NAMES = ["depth", "flow rate", "it's", 'say "ah"', "a,b", "50%", "x;y", "Größe", "深度", "a\\b"]
WORDS = sorted(["clay", "it's wet", "mud, soft", "rock", "sand 5%", "é"])
TRUTHS = [("0", "1"), ("FALSE", "TRUE"), ("no", "Yes"), ("-1", "+1"), ("0.0", "1.0")]


def pick(rng, options):
    return options[rng.integers(len(options))]


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


def random_dataset(rng, *, plain=False):
    """With `plain`, features are numeric and known. Every nominal value and label occurs."""
    rows, features, labels = rng.integers(12, 20), rng.integers(5, 8), rng.integers(2, 5)
    scales = 10.0 ** rng.integers(-6, 7, features)
    X = rng.normal(size=(rows, features)) * scales * (rng.random((rows, features)) < 0.7)
    X[-1] = 0.25
    categories = [()] * features
    if not plain:
        X[:-1][rng.random((rows - 1, features)) < pick(rng, [0, 0.15])] = np.nan
        for column in rng.choice(features, rng.integers(0, 3), replace=False):
            chosen = np.sort(rng.choice(len(WORDS), 3, replace=False))
            categories[column] = tuple(WORDS[index] for index in chosen)
            X[:, column] = rng.permutation(np.arange(rows) % 3)
            X[rng.integers(rows), column] = np.nan
    Y = (rng.random((rows, labels)) < 0.4).astype(np.int8)
    Y[rng.integers(rows)] = 1
    names = [f"{pick(rng, NAMES)} {number}" for number in range(features + labels)]
    return Dataset("sample", X + 0.0, Y, names[:features], names[features:], categories)


def assert_same_values(actual, expected):
    assert_array_equal(dense(actual.X), dense(expected.X))
    assert_array_equal(actual.Y, expected.Y)
    assert actual.categories == expected.categories
    assert actual.digest == expected.digest


def assert_same(actual, expected):
    assert_same_values(actual, expected)
    assert actual.feature_names == expected.feature_names
    assert actual.label_names == expected.label_names


def _encoded(rng, text):
    text = text.replace("\n", pick(rng, ["\n", "\r\n", "\r"]))
    return text.encode(pick(rng, ["utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]))


def _rows(dataset, word, number, missing, truths):
    for values, labels in zip(dataset.X.tolist(), dataset.Y, strict=True):
        cells = [
            missing if np.isnan(value) else word(words[int(value)]) if words else number(value)
            for value, words in zip(values, dataset.categories, strict=True)
        ]
        yield cells + [truths[label] for label in labels]


def as_arff(rng, dataset):
    mark, truths = pick(rng, "'\""), pick(rng, TRUTHS)
    comma, case = pick(rng, [",", ", ", " ,\t"]), pick(rng, [str.upper, str.lower])

    def quoted(text):
        return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark

    kinds = [
        "{" + comma.join(map(quoted, words)) + "}" if words else pick(rng, ["REAL", "integer"])
        for words in dataset.categories
    ] + ["{" + comma.join(truths) + "}"] * len(dataset.label_names)
    lines = ["% @data", f"{case('@relation')} 'sample: -C -{len(dataset.label_names)}'"]
    for name, kind in zip(dataset.feature_names + dataset.label_names, kinds, strict=True):
        lines.append(f"{case('@attribute')}\t{quoted(name)} {kind}{pick(rng, ['', ' % {a}'])}")
    lines.append(case("@data"))
    sparse_share, tails = pick(rng, [0, 0.5, 1]), pick(rng, [[""], ["", " % x", "\n", ",", ",{2}"]])
    between = pick(rng, [comma, comma, "\t", "  "])
    values = np.hstack([dataset.X, dataset.Y])
    for row, cells in zip(values, _rows(dataset, quoted, repr, "?", truths), strict=True):
        if rng.random() < sparse_share:
            entries = [f"{index} {cells[index]}" for index in rng.permutation(np.flatnonzero(row))]
            lines.append("{" + comma.join(entries) + "}" + pick(rng, tails))
        else:
            lines.append(between.join(cells) + (pick(rng, tails) if "," in between else ""))
    return _encoded(rng, "\n".join(lines) + pick(rng, ["", "\n"]))


def as_csv(rng, dataset):
    separator = pick(rng, ",;\t|")
    mark = pick(rng, ".,")
    missing, truths = pick(rng, ["", "NA", "?", "#N/A", "NaN"]), pick(rng, TRUTHS)
    rows = [dataset.feature_names + dataset.label_names]
    rows += _rows(dataset, str, lambda value: repr(value).replace(".", mark), missing, truths)
    if rng.random() < 0.3:
        rows = [[str(number - 1) if number else "", *row] for number, row in enumerate(rows)]
    if rng.random() < 0.3:
        rows = [[*row, "", ""] for row in rows]
    if rng.random() < 0.3:
        rows.insert(rng.integers(len(rows)), [""] * len(rows[0]))
    if rng.random() < 0.3:
        rows.insert(0, ["Survey, 2001"] + [""] * pick(rng, [0, len(rows[0]) - 1]))
    text = io.StringIO()
    quoting = pick(rng, [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    return _encoded(rng, text.getvalue())


def as_libsvm(rng, dataset):
    first = rng.integers(2)
    lines = []
    if not first and rng.random() < 0.5:
        lines.append(f"{len(dataset.Y)} {dataset.X.shape[1]} {dataset.Y.shape[1]}")
    for values, labels in zip(dataset.X.tolist(), dataset.Y, strict=True):
        tags = pick(rng, [",", ", "]).join(str(tag + first) for tag in np.flatnonzero(labels))
        entries = [f"{i + first}:{value!r}" for i, value in enumerate(values) if value or i == 1]
        lines.append(pick(rng, " \t").join([tags, *entries]) + pick(rng, ["", " ", " # 1:2"]))
    return _encoded(rng, "\n".join(lines) + "\n")


def as_mat(rng, dataset):
    X, Y = dataset.X, pick(rng, [dataset.Y.astype(float), 2.0 * dataset.Y - 1])
    X, Y = (pick(rng, [matrix, matrix.T]) for matrix in (X, Y))
    X, Y = (pick(rng, [np.asarray, sparse.csc_matrix])(matrix) for matrix in (X, Y))
    names = pick(rng, [("data", "target"), ("X", "Y"), ("Features", "Labels")])
    variables = dict(zip(names, (X, Y), strict=True)) | {"about": "ponds"}
    file = io.BytesIO()
    if rng.random() < 0.2:
        savemat(file, variables, format="4")
    else:
        savemat(file, pick(rng, [variables, {"set": variables}]), do_compression=rng.random() < 0.5)
    return file.getvalue()


WRITERS = {".arff": as_arff, ".csv": as_csv, ".svm": as_libsvm, ".mat": as_mat}


def random_file(rng, suffix):
    """A dataset, its bytes in some dialect, and the `labels` that reading them needs."""
    dataset = random_dataset(rng, plain=suffix in (".svm", ".mat"))
    labels = -len(dataset.label_names) if suffix == ".csv" else None
    return dataset, WRITERS[suffix](rng, dataset), labels
