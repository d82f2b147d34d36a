# Your method on the shipped benchmark. Run this, then: mlexp compare --benchmark results/benchmark
# Keep the protocol. Any of the datasets may be left out; the last nine are the large ones.
datasets:
  [birds, chd49, emotions, flags, foodtruck, gpositive_pseaac, plant_pseaac, scene, virus_pseaac,
   water_quality, yeast, arts, cal500, education, enron, genbase, health, languagelog, medical,
   science, slashdot, 20ng, bibtex, corel16k1, corel5k, delicious, eisen_fun, imclef07a, rcv1s1,
   tmc2007]
protocol: {given: true, otherwise: 0.7}
pick: inner-cv
metrics: [average_precision, ranking_loss, hamming_loss, micro_f1, macro_f1]
methods:
  # Put yours here, such as `Mine: ./mine.py:MyClassifier`, or
  # `Mine: [minmax, {use: "./mine.py:rank", n_features: [5%, 10%, 20%, 40%]}, rescale, mlknn]`.
  # To be fair to the rivals, sweep at most one parameter, over four values.
  Mine: [rescale, {use: mlknn, k: 15}]
