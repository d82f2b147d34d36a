# Your method on the shipped benchmark. Run this, then: mlexp compare --benchmark results/benchmark
# Keep the protocol. Any of the datasets may be left out; tests of significance need most of them.
datasets:
  [birds, emotions, flags, scene, yeast, enron, genbase, medical, bibtex, arts, health, science]
protocol: given
pick: inner-cv
convention: mulan
metrics: [average_precision, ranking_loss, hamming_loss, micro_f1, macro_f1]
methods:
  # Put yours here, such as `Mine: ./mine.py:MyClassifier`, or
  # `Mine: [{use: "./mine.py:rank", n_features: [5%, 10%, 20%, 40%]}, mlknn]`.
  # To be fair to the rivals, sweep at most one parameter, over four values.
  Mine: [unit_rows, {use: mlknn, k: [5, 10, 20, 40]}]
