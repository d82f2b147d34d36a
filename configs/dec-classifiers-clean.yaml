# The DEC paper's Table 2 against tuned rivals: four settings each, chosen on the training rows.
datasets: [arts, health, entertainment, computers, reference]
protocol: {ratios: [0.9, 0.8, 0.7, 0.6, 0.5]}
convention: zhang
pick: inner-cv
methods:
  ML-kNN tuned: {use: mlknn, k: [5, 10, 15, 20]}
  # One fit of DEC serves both classifiers.
  DEC+ML-kNN: [&dec {use: dec, n_components: [25, 50], n_clusters: [50, 100]}, mlknn]
  # PCA is the first step of MLNB as its authors published it.
  PCA+MLNB: [{use: pca, n_components: [10, 25, 50, 100]}, mlnb]
  DEC+MLNB: [*dec, mlnb]
claims:
  - {method: DEC+ML-kNN, beats: ML-kNN tuned, dataset: arts, every_metric: true}
  - method: DEC+MLNB
    beats: PCA+MLNB
    dataset: arts
    metrics: [average_precision, coverage, hamming_loss]
    every_metric: true
