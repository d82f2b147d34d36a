# A new selector with two parameters against the usual rivals: a paper's whole experiments section.
datasets: [birds, cal500, emotions, foodtruck, yeast]
protocol: {cv: 5}
methods:
  Mine:
    - minmax
    - &mine
      use: ./new-selector.py:rank
      n_features: &sizes {from: 2, to: 20, step: 3}
      alpha: {from: 1e-2, to: 1, times: 10}
      beta: {from: 1e-2, to: 1, times: 10}
    - mlknn
  Mine without L: [minmax, {<<: *mine, beta: 0}, mlknn]
  "{use}": [minmax, {use: [PMU, MDMR, FIMF, SCLS, Random], n_features: *sizes}, mlknn]
# At each size, inner folds choose alpha and beta. The tables give the mean of that curve.
pick: {n_features: mean, default: inner-cv}
report:
  control: Mine
  ablations: {Mine: [Mine without L]}
  digits: 3
  latex_names: {Mine: '$\ell_{2,1}$-MFS'}
