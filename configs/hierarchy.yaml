# Clus-HMC on seven hierarchies, tuned on their validation parts as in Vens et al. 2008.
# Published pooled AUPRC, in this order: .172, .175, .204, .186, .357, .380 and .574.
datasets: [cellcycle_fun, derisi_fun, eisen_fun, spo_fun, cellcycle_go, eisen_go, imclef07a]
protocol: given
pick: inner-cv
tune: {metric: pooled_auprc, holdout: valid}
metrics: [pooled_auprc, micro_average_precision, h_f1]
methods:
  Prior: prior
  Clus-HMC:
    use: clus_hmc
    # imclef07a has no validation part.
    level: {by_dataset: {imclef07a: 0.05, default: [0.001, 0.005, 0.01, 0.05, 0.1, 0.125]}}
  Extra trees: {use: extra_trees, n_trees: 100, min_leaf: 5}
