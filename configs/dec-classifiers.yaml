# The DEC paper's Table 2, as it was done: DEC sees all rows, and its sizes are chosen on test.
datasets: [arts, health, entertainment, computers, reference]
protocol: {ratios: [0.9, 0.8, 0.7, 0.6, 0.5]}
convention: zhang
pick: best-on-test
methods:
  ML-kNN: mlknn
  # One fit of DEC serves both classifiers.
  DEC+ML-kNN: [&dec {use: dec, n_components: [25, 50], n_clusters: [50, 100], fit_on: all}, mlknn]
  MLNB: mlnb
  DEC+MLNB: [*dec, mlnb]
claims:
  - {method: DEC+ML-kNN, beats: ML-kNN, dataset: arts, every_metric: true}
  - method: DEC+MLNB
    beats: MLNB
    dataset: arts
    metrics: [average_precision, coverage, hamming_loss]
    every_metric: true
