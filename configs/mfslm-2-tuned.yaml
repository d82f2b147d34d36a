# The MFSLM paper's second comparison against tuned rivals, with sizes chosen on the training rows.
# MDDM stops at its useful directions, and keeping all the features is a rival too.
datasets: [yeast, education, arts]
protocol: given
convention: zhang
metrics: [average_precision, coverage, hamming_loss, ranking_loss]
pick: inner-cv
methods:
  MFSLM:
    - use: mfslm
      stage_one: sorted
      n_features: &sizes
        by_dataset:
          yeast: {from: 10, to: 100, step: 10}
          default: {from: 50, to: 1000, step: 50}
    - mlknn
  MDDMproj: [{use: mddm_proj, n_components: *sizes}, mlknn]
  RF-ML: [{use: rf_ml, n_features: *sizes}, mlknn]
  LWMF: [{use: lwmf, n_features: *sizes}, mlknn]
  All features: mlknn
claims:
  - {method: MFSLM, beats: all, every_metric: true}
  - {method: MFSLM, outranks: all, every_metric: true}
