# The MFSLM paper's first comparison against tuned rivals, with sizes chosen on the training rows.
# MDDM stops at its useful directions, and keeping all the features is a rival too.
datasets: [yeast, enron, reference]
protocol: given
convention: zhang
pick: inner-cv
methods:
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
  MDDMspc: [{use: mddm_spc, n_components: *sizes}, mlknn]
  MFS-KA: [{use: mfs_ka, n_features: *sizes}, mlknn]
  All features: mlknn
claims:
  - {method: MFSLM, beats: all, metrics: [coverage, hamming_loss, ranking_loss], every_metric: true}
  - method: MFSLM
    beats: all
    metrics: [average_precision, one_error]
    every_metric: true
    except: [reference]
  - {method: MFSLM, outranks: all, every_metric: true}
