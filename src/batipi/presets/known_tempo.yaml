# A study with a known answer: pitch and tempo each tell the species apart, but not always.
study:
  models: [calls, efficientnet, rhythm]
  conditions: [natural]
  baselines: []
  final: []
  folds: 3
segments:
  duration: 1.2
simulator:
  recordings: 30
  duration: 1.2
  rates: [256000]
  use_labels: false
  species:
    - {name: Simulatus celer, contour_khz: {0: 78, 0.15: 57, 0.4: 48, 1: 45}, duration_ms: 5.5, ipi_ms: 80, skips: 0}
    - {name: Simulatus lentus, contour_khz: {0: 72, 0.15: 52.5, 0.4: 44, 1: 41.5}, duration_ms: 5.5, ipi_ms: 130, skips: 0}
