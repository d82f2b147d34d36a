# Single positive labels: each training row keeps one. Six losses on Cole et al.'s linear model.
datasets: [scene, yeast]
protocol: {given: true, single_positive: [false, true]}
convention: zhang
metrics: [average_precision, ranking_loss, mean_average_precision, one_error, hamming_loss]
methods:
  AN: &linear {use: mlp, loss: an, plain: true, hidden: [], batch: 16, rate: 1e-3, epochs: 25}
  AN-LS: {<<: *linear, loss: an_ls}
  WAN: {<<: *linear, loss: wan}
  # The true mean number of labels in a training row, which the authors also supply.
  EPR: {<<: *linear, loss: epr, expected_labels: &counts {by_dataset: {scene: 1.062, yeast: 4.228}}}
  ROLE: {<<: *linear, loss: role, expected_labels: *counts}
  EM: {<<: *linear, loss: em}
