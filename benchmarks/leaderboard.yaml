# Every built-in method under the benchmark's protocol, which docs/leaderboard.md states.
# leaderboard.py says which methods are too slow for the larger datasets.
name: leaderboard
datasets:
  [birds, chd49, emotions, flags, foodtruck, gpositive_pseaac, plant_pseaac, scene, virus_pseaac,
   water_quality, yeast, arts, cal500, education, enron, genbase, health, languagelog, medical,
   science, slashdot, 20ng, bibtex, corel16k1, corel5k, delicious, eisen_fun, imclef07a, rcv1s1,
   tmc2007]
protocol: {given: true, otherwise: 0.7}
pick: inner-cv
score_budget: 0
metrics:
  [one_error, coverage, coverage_normalised, ranking_loss, average_precision, hamming_loss,
   subset_accuracy, example_accuracy, example_precision, example_recall, example_f1,
   micro_precision, micro_recall, micro_f1, macro_precision, macro_recall, macro_f1, macro_auc,
   micro_auc, macro_auprc, mean_average_precision, log_loss, precision_at_1, precision_at_3,
   precision_at_5, ndcg_at_3, ndcg_at_5, micro_average_precision, pooled_auprc, h_precision,
   h_recall, h_f1]
methods:
  prior: prior
  random: [minmax, {use: random, n_features: &sizes [5%, 10%, 20%, 40%]}, rescale, mlknn]

  # These scale for themselves, or need no scaling.
  auto: auto
  Ensemble: ensemble
  KernelRidge: kernel_ridge
  ExtraTrees: extra_trees
  Boost: boost
  BOOMER: mlrl.boosting:BoomerClassifier
  MLP: mlp
  CLIF: clif
  DELA: dela
  C-GMVAE: cgmvae
  LabelTree: label_tree
  RF-PCT: rfpct
  Clus-HMC: clus_hmc
  BR-NB: naive_bayes
  BR-LR: logistic
  BR-SVM: svm
  BR-RF: forest
  MLNB: mlnb
  MLNB-GA: mlnb_ga

  # On C4.5.
  BR: br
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
  COCOA: cocoa
  BR+PCut: pcut
  BR+RCut: rcut
  BR+SCut: scut
  BR+OneThreshold: one_threshold
  BR+MetaLabeler: metalabeler
  BR+Calibrate: calibrate
  REMEDIAL+BR: [remedial, br]
  ML-ROS+BR: [ml_ros, br]
  MLSMOTE+BR: [mlsmote, br]
  MLSOL+BR: [mlsol, br]

  ML-kNN: [rescale, {use: mlknn, k: &neighbours [5, 10, 20, 40]}]
  BRkNN: [rescale, {use: brknn, k: *neighbours}]
  IBLR: [rescale, {use: iblr, k: *neighbours}]

  # LIFT's authors used LIBSVM on the raw distances, where `svm` would rescale them.
  LIFT: [rescale, {use: lift, base: &libsvm {use: "sklearn.svm:SVC", kernel: linear}}]
  ELIFT: [rescale, {use: elift, base: *libsvm}]
  ML-RBF: [rescale, ml_rbf]
  BP-MLL: [rescale, bpmll]
  PAR-VLS: [rescale, par_vls]
  PAR-MAP: [rescale, par_map]

  Ridge: [rescale, {use: ridge, ridge: &ridges [0.3, 1, 3, 10]}]
  KELM: [rescale, {use: kelm, width: [0.5, 1, 2, 4]}]
  PLST: [rescale, {use: plst, ridge: *ridges}]
  CPLST: [rescale, {use: cplst, ridge: *ridges}]
  LLSF: [rescale, {use: llsf, intercept: true, beta: [0.01, 0.06, 0.25, 0.5]}]
  LLSF-DL: [rescale, {use: llsf_dl, beta: [0.004, 0.06, 0.25, 1]}]
  CLML: [rescale, {use: clml, intercept: true, lambda1: [0.002, 0.01, 0.06, 0.25]}]
  LSML: [rescale, {use: lsml, ridge: *ridges}]
  GLOCAL: [rescale, {use: glocal, intercept: true, rank: [5, 10, 20, 30]}]
  PML-NI: [rescale, {use: pml_ni, ridge: *ridges}]
  PML-LENFN: [rescale, {use: pml_lenfn, lambda1: *ridges}]

  D2F: [minmax, {use: d2f, n_features: *sizes}, rescale, mlknn]
  FIMF: [minmax, {use: fimf, n_features: *sizes}, rescale, mlknn]
  GRRO: [minmax, {use: grro, n_features: *sizes}, rescale, mlknn]
  LRFS: [minmax, {use: lrfs, n_features: *sizes}, rescale, mlknn]
  LWMF: [minmax, {use: lwmf, n_features: *sizes}, rescale, mlknn]
  MFS-KA: [minmax, {use: mfs_ka, n_features: *sizes}, rescale, mlknn]
  MFSLM: [minmax, {use: mfslm, n_features: *sizes}, rescale, mlknn]
  MFSLS: [minmax, {use: mfsls, n_features: *sizes}, rescale, mlknn]
  MUCO: [minmax, {use: muco, n_features: *sizes}, rescale, mlknn]
  PMU: [minmax, {use: pmu, n_features: *sizes}, rescale, mlknn]
  RF-ML: [minmax, {use: rf_ml, n_features: *sizes}, rescale, mlknn]
  SCLS: [minmax, {use: scls, n_features: *sizes}, rescale, mlknn]
  WFSAM: [minmax, {use: wfsam, n_features: *sizes}, rescale, mlknn]
  GLFS: [minmax, {use: glfs, n_features: *sizes}, rescale, mlknn]
  MCLS: [minmax, {use: mcls, n_features: *sizes}, rescale, mlknn]
  MDFS: [minmax, {use: mdfs, n_features: *sizes}, rescale, mlknn]
  MFS-MCDM: [minmax, {use: mfs_mcdm, n_features: *sizes}, rescale, mlknn]
  MIFS: [minmax, {use: mifs, n_features: *sizes}, rescale, mlknn]
  MLMLFS: [minmax, {use: mlmlfs, n_features: *sizes}, rescale, mlknn]
  PML-FSSO: [minmax, {use: pml_fsso, n_features: *sizes}, rescale, mlknn]
  RFS: [minmax, {use: rfs, n_features: *sizes}, rescale, mlknn]
  SSFS: [minmax, {use: ssfs, n_features: *sizes}, rescale, mlknn]

  PCA+ML-kNN: [rescale, {use: pca, n_components: &mass [80%, 90%, 99%, 99.9%]}, mlknn]
  DEC+ML-kNN: [rescale, &dec {use: dec, n_components: [5, 10, 20, 40]}, mlknn]
  DEC+MLNB: [rescale, *dec, mlnb]
  LDA-Km+ML-kNN: [rescale, {use: lda_km, n_clusters: [5, 10, 25, 50]}, mlknn]
  MDDMproj: [rescale, {use: mddm_proj, n_components: *mass}, mlknn]
  MDDMspc: [rescale, {use: mddm_spc, n_components: *mass}, mlknn]
  MLDA: [rescale, {use: mlda, n_components: *mass}, mlknn]
  MLSI: [rescale, {use: mlsi, n_components: *mass}, mlknn]
  MVMD: [rescale, {use: mvmd, n_components: *mass}, mlknn]
