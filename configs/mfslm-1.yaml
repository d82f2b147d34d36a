# The MFSLM paper's first comparison, as it was done: Figures 1 and 3, Tables 2 and 5.
datasets: [yeast, enron, reference]
protocol: given
convention: zhang
pick: best-on-test
methods:
  # Steps 4 to 7 of the paper's Algorithm 1 score the features once, and sort them.
  MFSLM:
    - use: mfslm
      stage_one: sorted
      n_features: &sizes
        by_dataset:
          yeast: {from: 10, to: 100, step: 10}
          enron: {from: 100, to: 1000, step: 100}
          default: {from: 50, to: 1000, step: 50}
    - mlknn
  WFSAM: [{use: wfsam, n_features: *sizes}, mlknn]
  MUCO: [{use: muco, n_features: *sizes}, mlknn]
  # As in its authors' code, MDDM returns as many directions as are asked for.
  MDDMspc: [{use: mddm_spc, n_components: *sizes, beyond_rank: keep}, mlknn]
  MFS-KA: [{use: mfs_ka, n_features: *sizes}, mlknn]
  # Not in the paper, and so not in its claims.
  All features: mlknn
claims:
  - method: MFSLM
    beats: &rivals [WFSAM, MUCO, MDDMspc, MFS-KA]
    metrics: [coverage, hamming_loss, ranking_loss]
    every_metric: true
  - method: MFSLM
    beats: *rivals
    metrics: [average_precision, one_error]
    every_metric: true
    except: [reference]
  - {method: MFSLM, outranks: *rivals, every_metric: true}
