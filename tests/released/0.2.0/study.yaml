# out/ is what mlexp 0.2.0 made of this. Never write it again: it stands for users' old folders.
datasets: [{path: toy.csv, labels: -4}]
protocol: {ratios: [0.7]}
convention: mulan
methods:
  bpmll: {"use": "bpmll", "epochs": 3}
  br: "br"
  brknn: "brknn"
  c45: "c45"
  cc: "cc"
  clml: {"use": "clml", "max_iter": 5}
  clr: "clr"
  cpdbr: "cpdbr"
  cplst: {"use": "cplst", "n_components": 3}
  dbr: "dbr"
  ecc: {"use": "ecc", "n_chains": 2}
  elift: {"use": "elift", "n_models": 2}
  epcc: {"use": "epcc", "n_chains": 2}
  eps: {"use": "eps", "n_models": 2}
  fbr: "fbr"
  flbr: {"use": "flbr", "folds": 2}
  forest: {"use": "forest", "n_trees": 3}
  gcc: {"use": "gcc", "n_groups": 2}
  glocal: {"use": "glocal", "n_groups": 2, "rounds": 1}
  homer: "homer"
  iblr: "iblr"
  kelm: "kelm"
  lift: "lift"
  llsf: {"use": "llsf", "max_iter": 5}
  llsf_dl: {"use": "llsf_dl", "max_iter": 5}
  logistic: "logistic"
  lp: "lp"
  lsml: {"use": "lsml", "max_iter": 5}
  metalabeler: {"use": "metalabeler", "folds": 2}
  ml_rbf: "ml_rbf"
  mlknn: "mlknn"
  mlnb: "mlnb"
  mlnb_ga: {"use": "mlnb_ga", "n_components": 3, "generations": 2, "folds": 2}
  mlsf: "mlsf"
  naive_bayes: "naive_bayes"
  one_threshold: {"use": "one_threshold", "folds": 2}
  pcc: "pcc"
  pcut: "pcut"
  plst: {"use": "plst", "n_components": 3}
  prior: "prior"
  prudent: "prudent"
  ps: "ps"
  rakel: {"use": "rakel", "n_models": 2}
  rakeld: "rakeld"
  rcut: {"use": "rcut", "folds": 2}
  rfpct: {"use": "rfpct", "n_trees": 3}
  rpc: "rpc"
  scut: {"use": "scut", "folds": 2}
  stacking: {"use": "stacking", "folds": 2}
  svm: "svm"
  threshold: "threshold"
  d2f: [{"use": "d2f", "n_features": 4}, "mlknn"]
  fimf: [{"use": "fimf", "n_features": 4}, "mlknn"]
  grro: [{"use": "grro", "n_features": 4}, "mlknn"]
  lrfs: [{"use": "lrfs", "n_features": 4}, "mlknn"]
  lwmf: [{"use": "lwmf", "n_features": 4}, "mlknn"]
  mcls: [{"use": "mcls", "n_features": 4}, "mlknn"]
  mdfs: [{"use": "mdfs", "n_features": 4, "max_iter": 5}, "mlknn"]
  mfs_ka: [{"use": "mfs_ka", "n_features": 4, "rounds": 1}, "mlknn"]
  mfslm: [{"use": "mfslm", "n_features": 4}, "mlknn"]
  mfsls: [{"use": "mfsls", "n_features": 4}, "mlknn"]
  mifs: [{"use": "mifs", "n_features": 4, "max_iter": 5}, "mlknn"]
  mlmlfs: [{"use": "mlmlfs", "n_features": 4, "rounds": 1}, "mlknn"]
  muco: [{"use": "muco", "n_features": 4}, "mlknn"]
  pmu: [{"use": "pmu", "n_features": 4}, "mlknn"]
  random: [{"use": "random", "n_features": 4}, "mlknn"]
  rf_ml: [{"use": "rf_ml", "n_features": 4}, "mlknn"]
  rfs: [{"use": "rfs", "n_features": 4, "rounds": 1}, "mlknn"]
  scls: [{"use": "scls", "n_features": 4}, "mlknn"]
  wfsam: [{"use": "wfsam", "n_features": 4}, "mlknn"]
  dec: [{"use": "dec", "n_components": 3, "n_clusters": 4, "max_iter": 5}, "mlknn"]
  lda_km: [{"use": "lda_km", "n_components": 3, "n_clusters": 4, "max_iter": 5}, "mlknn"]
  mddm_proj: [{"use": "mddm_proj", "n_components": 3}, "mlknn"]
  mddm_spc: [{"use": "mddm_spc", "n_components": 3}, "mlknn"]
  mlda: [{"use": "mlda", "n_components": 3}, "mlknn"]
  mlsi: [{"use": "mlsi", "n_components": 3}, "mlknn"]
  mvmd: [{"use": "mvmd", "n_components": 3}, "mlknn"]
  pca: [{"use": "pca", "n_components": 3}, "mlknn"]
  discretize: ["discretize", "mlknn"]
  minmax: ["minmax", "mlknn"]
  standardize: ["standardize", "mlknn"]
  tfidf: ["tfidf", "mlknn"]
  unit_rows: ["unit_rows", "mlknn"]
  own function: [{"use": "./mine.py:rank", "n_features": 3}, "mlknn"]
  own selector: [{"use": "./mine.py:Spread", "n_features": 3}, "mlknn"]
  own subclass: "./mine.py:Softer"
  outside transformer: ["./mine.py:Double", "mlknn"]
  outside classifier: "./mine.py:Centres"
  outside base: {"use": "br", "base": "./mine.py:Centres"}
