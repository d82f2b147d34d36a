# What MFSLM's label weights and its second stage add, on the paper's eight datasets.
datasets: [yeast, enron, reference, education, arts, health, society, science]
protocol: given
convention: zhang
pick: [best-on-test, inner-cv]
methods:
  MFSLM:
    - use: mfslm
      n_features: &sizes
        by_dataset:
          yeast: {from: 10, to: 100, step: 10}
          enron: {from: 100, to: 1000, step: 100}
          default: {from: 50, to: 1000, step: 50}
    - mlknn
  Equal weights: [{use: mfslm, weights: uniform, n_features: *sizes}, mlknn]
  One stage: [{use: mfslm, pool: 1, n_features: *sizes}, mlknn]
  Neither: [{use: mfslm, weights: uniform, pool: 1, n_features: *sizes}, mlknn]
  Sorted: [{use: mfslm, stage_one: sorted, n_features: *sizes}, mlknn]
  Random: [{use: random, n_features: *sizes}, mlknn]
  All features: mlknn
claims:
  # The paper has no ablation: these are what its design implies.
  - {method: MFSLM, outranks: Equal weights}
  - {method: MFSLM, outranks: One stage}
  - {method: MFSLM, outranks: Random}
