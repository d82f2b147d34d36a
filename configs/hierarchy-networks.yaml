# C-HMCNN with its authors' settings on three hierarchies. It needs the `deep` extra.
# Its batches of four rows take some minutes on each dataset.
# Published micro average precision, in this order: .255, .195 and .306.
datasets: [cellcycle_fun, derisi_fun, eisen_fun]
protocol: given
metrics: [micro_average_precision, pooled_auprc, h_f1]
methods:
  C-HMCNN:
    - standardize
    - use: chmcnn
      scale: false
      holdout: 0
      epochs: {by_dataset: {cellcycle_fun: 106, derisi_fun: 67, eisen_fun: 110}}
  Auto: auto
