# The FLBR paper's Tables 1 to 6, as it was done: FLBR beside other extensions of binary relevance.
datasets: [birds, cal500, emotions, enron, medical, yeast]
protocol: {cv: 10}
convention: mulan
methods:
  BR: br
  MLSF: mlsf
  FBR: fbr
  DBR: dbr
  CPDBR: cpdbr
  GCC: gcc
  # Line 7 of the paper's Algorithm 1 fits the checking models on all the features.
  FLBR: {use: flbr, check_on: all}
  # Not in the paper: what the label frequencies alone score.
  prior: prior
claims:
  - {method: FBR, beats: BR}
  - {method: MLSF, beats: BR, at_least: 4}
  - {method: DBR, beats: BR, datasets: [yeast], exactly: true}
  - {method: CPDBR, beats: DBR, every_metric: true, except: [yeast]}
  # "Not clearly better", read as on no more than half of the datasets.
  - {method: CPDBR, beats: BR, at_most: 3}
  - {method: FLBR, beats: FBR, except: [emotions, enron]}
  - {method: FLBR, outranks: [BR, MLSF, FBR, DBR, CPDBR, GCC]}
