# The MFSLM paper's third comparison, as it was done: Figure 5, Tables 4 and 7.
# One of its rivals, MFS-RMI-IL, has no definition that we could recover.
datasets: [arts, health, society, science]
protocol: given
convention: zhang
metrics: [average_precision, one_error, hamming_loss, ranking_loss]
pick: best-on-test
methods:
  # Steps 4 to 7 of the paper's Algorithm 1 score the features once, and sort them.
  MFSLM:
    - {use: mfslm, stage_one: sorted, n_features: &sizes {from: 50, to: 1000, step: 50}}
    - mlknn
  PMU: [{use: pmu, n_features: *sizes}, mlknn]
  # As in its authors' code, MDDM returns as many directions as are asked for.
  MDDMspc: [{use: mddm_spc, n_components: *sizes, beyond_rank: keep}, mlknn]
  MDDMproj: [{use: mddm_proj, n_components: *sizes, beyond_rank: keep}, mlknn]
  MFSLS: [{use: mfsls, n_features: *sizes}, mlknn]
  # Not in the paper, and so not in its claims.
  All features: mlknn
claims:
  - {method: MFSLM, beats: &rivals [PMU, MDDMspc, MDDMproj, MFSLS], every_metric: true}
  - {method: MFSLM, outranks: *rivals, every_metric: true}
