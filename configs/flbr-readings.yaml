# Whether another reading of the FLBR paper's prose puts FLBR ahead of FBR, as it claims.
datasets: [birds, cal500, emotions, enron, medical, yeast]
protocol: {cv: 10}
convention: mulan
methods:
  FBR: fbr
  FLBR: {use: flbr, check_on: all}
  FLBR checked on kept: flbr
  FLBR stacked on fitted: {use: flbr, check_on: all, stack_on: fitted}
  FBR without zero gains: {use: fbr, drop_zero_gain: true}
  FLBR without zero gains: {use: flbr, check_on: all, drop_zero_gain: true}
claims:
  - {method: FLBR checked on kept, beats: FBR, except: &conceded [emotions, enron]}
  - {method: FLBR stacked on fitted, beats: FBR, except: *conceded}
  - {method: FLBR without zero gains, beats: FBR without zero gains, except: *conceded}
