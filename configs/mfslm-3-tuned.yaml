# The MFSLM paper's third comparison against tuned rivals, with sizes chosen on the training rows.
# MDDM stops at its useful directions, and keeping all the features is a rival too.
datasets: [arts, health, society, science]
protocol: given
convention: zhang
metrics: [average_precision, one_error, hamming_loss, ranking_loss]
pick: inner-cv
methods:
  MFSLM:
    - {use: mfslm, stage_one: sorted, n_features: &sizes {from: 50, to: 1000, step: 50}}
    - mlknn
  PMU: [{use: pmu, n_features: *sizes}, mlknn]
  MDDMspc: [{use: mddm_spc, n_components: *sizes}, mlknn]
  MDDMproj: [{use: mddm_proj, n_components: *sizes}, mlknn]
  MFSLS: [{use: mfsls, n_features: *sizes}, mlknn]
  All features: mlknn
claims:
  - {method: MFSLM, beats: all, every_metric: true}
  - {method: MFSLM, outranks: all, every_metric: true}
