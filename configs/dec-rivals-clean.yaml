# The DEC paper's Table 3 against tuned rivals: four settings each, chosen on the training rows.
datasets: [arts, health, entertainment, computers, reference]
protocol: {ratios: [0.9, 0.8, 0.7, 0.6, 0.5]}
convention: zhang
metrics: [average_precision, hamming_loss, ranking_loss, one_error]
pick: inner-cv
methods:
  ML-kNN: [&bins {use: discretize, bins: 2}, {use: mlknn, k: [5, 10, 15, 20]}]
  PCA: [*bins, {use: pca, n_components: [10, 25, 50, 100]}, mlknn]
  MDDMspc: [*bins, {use: mddm_spc, n_components: &shares [80%, 90%, 99%, 100%]}, mlknn]
  MDDMproj: [*bins, {use: mddm_proj, n_components: *shares}, mlknn]
  PMU: [*bins, {use: pmu, n_features: [25, 50, 100, 200]}, mlknn]
  DEC: [*bins, {use: dec, n_components: [25, 50], n_clusters: [50, 100]}, mlknn]
claims:
  - {method: DEC, beats: all, metric: average_precision}
  - {method: DEC, beats: all, metric: hamming_loss, except: [entertainment]}
  - {method: DEC, beats: all, metric: ranking_loss, except: [reference]}
  - {method: PCA, beats: all, metric: one_error}
  - {method: DEC, beats: [ML-kNN, MDDMproj, PMU], metric: one_error}
