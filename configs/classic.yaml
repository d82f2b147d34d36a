# Ten classic methods of Mulan and MEKA, under 10-fold cross-validation on five standard datasets.
datasets: [emotions, scene, yeast, medical, enron]
protocol: {cv: 10}
convention: mulan
metrics:
  [hamming_loss, subset_accuracy, example_f1, micro_f1, macro_f1, ranking_loss, average_precision]
methods:
  BR: br
  CC: cc
  ECC: ecc
  LP: lp
  RAkEL: rakel
  CLR: clr
  HOMER: homer
  # Mulan's neighbour methods scale the features themselves.
  ML-kNN: [minmax, mlknn]
  IBLR: [minmax, iblr]
  RF-PCT: rfpct
