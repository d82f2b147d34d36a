# The DEC paper's Table 3, as it was done: DEC sees all rows, and settings are chosen on test.
datasets: [arts, health, entertainment, computers, reference]
protocol: {ratios: [0.9, 0.8, 0.7, 0.6, 0.5]}
convention: zhang
metrics: [average_precision, hamming_loss, ranking_loss, one_error]
pick: best-on-test
methods:
  # The paper fixes k at 10. It gives no sizes, so every rival gets DEC's.
  ML-kNN: [&bins {use: discretize, bins: 2, fit_on: all}, mlknn]
  PCA: [*bins, {use: pca, n_components: &sizes [25, 50], fit_on: all}, mlknn]
  # As in its authors' code, MDDM returns as many directions as are asked for.
  MDDMspc: [*bins, {use: mddm_spc, n_components: *sizes, beyond_rank: keep}, mlknn]
  MDDMproj: [*bins, {use: mddm_proj, n_components: *sizes, beyond_rank: keep}, mlknn]
  PMU: [*bins, {use: pmu, n_features: *sizes}, mlknn]
  DEC: [*bins, {use: dec, n_components: *sizes, n_clusters: [50, 100], fit_on: all}, mlknn]
claims:
  - {method: DEC, beats: all, metric: average_precision}
  - {method: DEC, beats: all, metric: hamming_loss, except: [entertainment]}
  - {method: DEC, beats: all, metric: ranking_loss, except: [reference]}
  - {method: PCA, beats: all, metric: one_error}
  - {method: DEC, beats: [ML-kNN, MDDMproj, PMU], metric: one_error}
