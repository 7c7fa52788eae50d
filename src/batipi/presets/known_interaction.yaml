# A study with a known answer: neither shape nor tempo tells the species apart, but the two together do.
study:
  models: [calls, efficientnet, rhythm]
  conditions: [natural]
  baselines: []
  final: []
  folds: 3
segments:
  duration: 1.2
simulator:
  recordings: 15
  duration: 1.2
  rates: [256000]
  use_labels: false
  species:
    - {name: Simulatus rectus, contour_khz: {0: 78, 0.15: 57, 0.4: 48, 1: 45}, duration_ms: 5.5, ipi_ms: 70, skips: 0}
    - {name: Simulatus rectus, contour_khz: {0: 50, 0.2: 32, 1: 26}, duration_ms: 10, ipi_ms: 170, skips: 0}
    - {name: Simulatus inversus, contour_khz: {0: 78, 0.15: 57, 0.4: 48, 1: 45}, duration_ms: 5.5, ipi_ms: 170, skips: 0}
    - {name: Simulatus inversus, contour_khz: {0: 50, 0.2: 32, 1: 26}, duration_ms: 10, ipi_ms: 70, skips: 0}
