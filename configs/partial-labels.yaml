# Partial multi-label learning: false labels fill each training row to a number of candidates.
# The levels are those of Lv et al.'s tables.
datasets: [emotions, yeast]
protocol:
  cv: 10
  candidates: {fill_to: {by_dataset: {emotions: [3, 4, 5], yeast: [7, 9, 11]}}}
convention: zhang
metrics: [average_precision, ranking_loss, one_error, coverage_normalised, hamming_loss]
methods:
  PML-NI: [&scaled {use: minmax, range: [-1, 1]}, pml_ni]
  PML-LENFN: [*scaled, pml_lenfn]
  PAR-VLS: [minmax, par_vls]
  PAR-MAP: [minmax, par_map]
  ML-kNN: [*scaled, mlknn]
