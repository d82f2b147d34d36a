# Every built-in method under the benchmark's protocol, which docs/leaderboard.md states.
name: leaderboard
datasets:
  [birds, emotions, flags, scene, yeast, enron, genbase, medical, bibtex, arts, health, science]
protocol: given
pick: inner-cv
convention: mulan
score_budget: 0
metrics:
  [one_error, coverage, coverage_normalised, ranking_loss, average_precision, hamming_loss,
   subset_accuracy, example_accuracy, example_precision, example_recall, example_f1,
   micro_precision, micro_recall, micro_f1, macro_precision, macro_recall, macro_f1, macro_auc,
   micro_auc, macro_auprc, mean_average_precision, log_loss, precision_at_1, precision_at_3,
   precision_at_5, ndcg_at_3, ndcg_at_5]
methods:
  prior: prior
  random: [{use: random, n_features: &sizes [5%, 10%, 20%, 40%]}, mlknn]

  BR: br
  BR-NB: naive_bayes
  BR-LR: logistic
  BR-SVM: svm
  BR-RF: forest
  FBR: fbr
  MLSF: mlsf
  DBR: dbr
  CPDBR: cpdbr
  PruDent: prudent
  FLBR: flbr
  Stacking: stacking
  CC: cc
  ECC: ecc
  GCC: gcc
  PCC: {use: pcc, inference: sample}
  EPCC: {use: epcc, inference: sample}
  LP: lp
  PS: ps
  EPS: eps
  RAkEL: rakel
  RAkELd: rakeld
  HOMER: homer
  RPC: rpc
  CLR: clr
  RF-PCT: rfpct
  BP-MLL: bpmll
  MLNB: mlnb
  MLNB-GA: mlnb_ga

  BR+PCut: pcut
  BR+RCut: rcut
  BR+SCut: scut
  BR+OneThreshold: one_threshold
  BR+MetaLabeler: metalabeler

  ML-kNN: mlknn
  MinMax+ML-kNN: [minmax, mlknn]
  BRkNN: [minmax, brknn]
  IBLR: [minmax, iblr]

  # LIFT's authors used LIBSVM on the raw distances, where `svm` would rescale them. LIBSVM is too
  # slow on birds and flags unless the features are scaled.
  LIFT: [minmax, {use: lift, base: &libsvm {use: "sklearn.svm:SVC", kernel: linear}}]
  ELIFT: [minmax, {use: elift, base: *libsvm}]
  ML-RBF: ml_rbf
  KELM: [minmax, {use: kelm, width: [1, 10, 100, 1000]}]
  PLST: {use: plst, n_components: &label_shares [20%, 40%, 60%, 80%]}
  CPLST: {use: cplst, n_components: *label_shares}
  LLSF: [unit_rows, {use: llsf, beta: {from: 2^-7, to: 2^-1, times: 4}}]
  LLSF-DL: [unit_rows, {use: llsf_dl, beta: {from: 4^-4, to: 4^-1, times: 4}}]
  CLML: [unit_rows, {use: clml, lambda1: {from: 2^-9, to: 2^-3, times: 4}}]
  LSML: [unit_rows, {use: lsml, lambda3: {from: 1e-4, to: 1e-1, times: 10}}]
  GLOCAL: {use: glocal, rank: [5, 10, 20, 30]}

  D2F: [{use: d2f, n_features: *sizes}, mlknn]
  FIMF: [{use: fimf, n_features: *sizes}, mlknn]
  GRRO: [{use: grro, n_features: *sizes}, mlknn]
  LRFS: [{use: lrfs, n_features: *sizes}, mlknn]
  LWMF: [{use: lwmf, n_features: *sizes}, mlknn]
  MFS-KA: [{use: mfs_ka, n_features: *sizes}, mlknn]
  MFSLM: [{use: mfslm, n_features: *sizes}, mlknn]
  MFSLS: [{use: mfsls, n_features: *sizes}, mlknn]
  MUCO: [{use: muco, n_features: *sizes}, mlknn]
  PMU: [{use: pmu, n_features: *sizes}, mlknn]
  RF-ML: [{use: rf_ml, n_features: *sizes}, mlknn]
  SCLS: [{use: scls, n_features: *sizes}, mlknn]
  WFSAM: [{use: wfsam, n_features: *sizes}, mlknn]
  MCLS: [{use: mcls, n_features: *sizes}, mlknn]
  MDFS: [{use: mdfs, n_features: *sizes}, mlknn]
  MIFS: [{use: mifs, n_features: *sizes}, mlknn]
  MLMLFS: [{use: mlmlfs, n_features: *sizes}, mlknn]
  RFS: [{use: rfs, n_features: *sizes}, mlknn]

  PCA+ML-kNN: [{use: pca, n_components: &mass [80%, 90%, 99%, 99.9%]}, mlknn]
  DEC+ML-kNN: [&dec {use: dec, n_components: [5, 10, 20, 40]}, mlknn]
  DEC+MLNB: [*dec, mlnb]
  LDA-Km+ML-kNN: [{use: lda_km, n_clusters: [5, 10, 25, 50]}, mlknn]
  MDDMproj: [{use: mddm_proj, n_components: *mass}, mlknn]
  MDDMspc: [{use: mddm_spc, n_components: *mass}, mlknn]
  MLDA: [{use: mlda, n_components: *mass}, mlknn]
  MLSI: [{use: mlsi, n_components: *mass}, mlknn]
  MVMD: [{use: mvmd, n_components: *mass}, mlknn]
