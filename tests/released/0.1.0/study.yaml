# out/ is what mlexp 0.1.0 made of this. Never write it again: it stands for users' old folders.
datasets: [{path: toy.csv, labels: -4}]
protocol: {ratios: [0.7]}
pick: [each, inner-cv]
tune: {folds: 2}
metrics: [hamming_loss, one_error, coverage, ranking_loss, average_precision, macro_f1, macro_auc]
methods:
  br: br
  c45: c45
  cc: cc
  cpdbr: cpdbr
  dbr: dbr
  ecc: {use: ecc, n_chains: 3}
  fbr: fbr
  flbr: flbr
  gcc: {use: gcc, n_groups: 2}
  lift: lift
  mlknn: mlknn
  mlnb: mlnb
  mlnb_ga: {use: mlnb_ga, n_components: 3}
  mlsf: mlsf
  prudent: prudent
  d2f: [{use: d2f, n_features: 4}, mlknn]
  fimf: [{use: fimf, n_features: 4}, mlknn]
  grro: [{use: grro, n_features: 4}, mlknn]
  lrfs: [{use: lrfs, n_features: 4}, mlknn]
  lwmf: [{use: lwmf, n_features: 4}, mlknn]
  mfs_ka: [{use: mfs_ka, n_features: 4}, mlknn]
  mfslm: [{use: mfslm, n_features: 4}, mlknn]
  mfsls: [{use: mfsls, n_features: 4}, mlknn]
  muco: [{use: muco, n_features: 4}, mlknn]
  pmu: [{use: pmu, n_features: 4}, mlknn]
  random: [{use: random, n_features: 4}, mlknn]
  rf_ml: [{use: rf_ml, n_features: 4}, mlknn]
  scls: [{use: scls, n_features: 4}, mlknn]
  wfsam: [{use: wfsam, n_features: 4}, mlknn]
  dec: [{use: dec, n_components: 3, n_clusters: 4}, mlknn]
  mddm_proj: [{use: mddm_proj, n_components: 3}, mlknn]
  mddm_spc: [{use: mddm_spc, n_components: 3}, mlknn]
  pca: [{use: pca, n_components: 3}, mlknn]
  discretize: [discretize, mlknn]
  minmax: [minmax, mlknn]
  standardize: [standardize, mlknn]
  sweep: [minmax, {use: scls, n_features: [2, 5]}, {use: mlknn, k: [3, 5]}]
  fit on all: [{use: pca, n_components: 2, fit_on: all}, mlnb]
  built-in base: {use: cc, base: mlnb}
  own function: [{use: "./mine.py:rank", n_features: 3}, mlknn]
  own selector: [{use: "./mine.py:Greedy", n_features: 3}, mlknn]
  own classifier: "./mine.py:EveryOther"
  outside transformer: ["./mine.py:Double", mlknn]
  outside selector: ["./mine.py:FirstThree", mlknn]
  imported ranking: [{use: rankings, file: rank.txt, counted_from: 1, n_features: 3}, mlknn]
  outside classifier: "./mine.py:Centres"
  outside base: {use: br, base: "./mine.py:Centres"}
  imported scores: {use: scores, file: scores.csv}
