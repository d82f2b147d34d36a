# Six methods on five datasets, as a growing share of the training labels goes missing.
datasets: [arts, emotions, medical, scene, yeast]
protocol:
  cv: 5
  # Unknown cells read as 0, and LSML, GLOCAL and MLMLFS are told which they are.
  # `missing: [0, 0.2, 0.4, 0.6]` hides only positives, and tells no method.
  missing: {rate: [0, 0.2, 0.4, 0.6], of: entries}
convention: zhang
metrics: [average_precision, ranking_loss, coverage, one_error, hamming_loss, micro_f1]
methods:
  LSML: [minmax, unit_rows, lsml]
  GLOCAL: [minmax, {use: glocal, intercept: true}]
  MLMLFS: [minmax, {use: mlmlfs, n_features: 30%}, mlknn]
  LLSF: [minmax, unit_rows, {use: llsf, intercept: true}]
  KELM: [minmax, unit_rows, kelm]
  ML-kNN: [minmax, mlknn]
