# The MFSLM paper's Table 4 at one size for all: its text does not say that each had its best.
datasets: [arts, health, society, science]
protocol: given
convention: zhang
metrics: [average_precision, one_error, hamming_loss, ranking_loss]
methods:
  MFSLM: [{use: mfslm, stage_one: sorted, n_features: &size 100}, mlknn]
  PMU: [{use: pmu, n_features: *size}, mlknn]
  MDDMspc: [{use: mddm_spc, n_components: *size, beyond_rank: keep}, mlknn]
  MDDMproj: [{use: mddm_proj, n_components: *size, beyond_rank: keep}, mlknn]
  MFSLS: [{use: mfsls, n_features: *size}, mlknn]
  All features: mlknn
claims:
  - {method: MFSLM, beats: &rivals [PMU, MDDMspc, MDDMproj, MFSLS], every_metric: true}
  - {method: MFSLM, outranks: *rivals, every_metric: true}
