# Imbalanced labels: four resamplers before binary relevance, and COCOA.
datasets: [birds, emotions, flags, genbase, medical, yeast]
protocol: {cv: 5, assign: stratified}
metrics: [macro_f1, macro_auc, macro_auprc, micro_f1]
methods:
  BR: br
  REMEDIAL: [remedial, br]
  ML-ROS: [ml_ros, br]
  MLSMOTE: [standardize, mlsmote, br]
  MLSOL: [standardize, {use: mlsol, share: 0.3}, br]
  COCOA: cocoa
