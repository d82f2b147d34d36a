# The FLBR paper's Tables 2 to 6, with each method's trees tuned on the training rows.
datasets: [birds, cal500, emotions, enron, medical, yeast]
protocol: {cv: 10}
convention: mulan
pick: inner-cv
tune: {folds: 2}
methods:
  BR: {use: br, base: &tree {use: c45, min_leaf: [2, 5, 15, 40]}}
  MLSF: {use: mlsf, base: *tree}
  FBR: {use: fbr, base: *tree}
  DBR: {use: dbr, base: *tree}
  CPDBR: {use: cpdbr, base: *tree}
  GCC: {use: gcc, base: *tree}
  FLBR: {use: flbr, check_on: all, base: *tree}
  prior: prior
claims:
  - {method: FBR, beats: BR}
  - {method: MLSF, beats: BR, at_least: 4}
  - {method: DBR, beats: BR, datasets: [yeast], exactly: true}
  - {method: CPDBR, beats: DBR, every_metric: true, except: [yeast]}
  - {method: CPDBR, beats: BR, at_most: 3}
  - {method: FLBR, beats: FBR, except: [emotions, enron]}
  - {method: FLBR, outranks: [BR, MLSF, FBR, DBR, CPDBR, GCC]}
