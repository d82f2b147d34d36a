# The MFSLM paper's second comparison, as it was done: Figures 2 and 4, Tables 3 and 6.
# Two of its rivals, WFSNR and MFSR, have no definition that we could recover.
datasets: [yeast, education, arts]
protocol: given
convention: zhang
metrics: [average_precision, coverage, hamming_loss, ranking_loss]
pick: best-on-test
methods:
  # Steps 4 to 7 of the paper's Algorithm 1 score the features once, and sort them.
  MFSLM:
    - use: mfslm
      stage_one: sorted
      n_features: &sizes
        by_dataset:
          yeast: {from: 10, to: 100, step: 10}
          default: {from: 50, to: 1000, step: 50}
    - mlknn
  # As in its authors' code, MDDM returns as many directions as are asked for.
  MDDMproj: [{use: mddm_proj, n_components: *sizes, beyond_rank: keep}, mlknn]
  RF-ML: [{use: rf_ml, n_features: *sizes}, mlknn]
  LWMF: [{use: lwmf, n_features: *sizes}, mlknn]
  # Not in the paper, and so not in its claims.
  All features: mlknn
claims:
  - {method: MFSLM, beats: &rivals [MDDMproj, RF-ML, LWMF], every_metric: true}
  - {method: MFSLM, outranks: *rivals, every_metric: true}
