# DEC's automatic sizes beside the best of 16 settings chosen on the test rows.
# The datasets are the DEC paper's. The rule behind `auto` was developed on others.
datasets: [arts, health, entertainment, computers, reference]
protocol: given
convention: zhang
metrics: [average_precision]
pick: best-on-test
methods:
  ML-kNN: mlknn
  DEC defaults: [dec, mlknn]
  DEC auto: [{use: dec, n_components: auto, n_clusters: auto}, mlknn]
  DEC grid:
    - {use: dec, n_components: [25, 50, 100, 200], n_clusters: [50, 100, 200, 400]}
    - mlknn
