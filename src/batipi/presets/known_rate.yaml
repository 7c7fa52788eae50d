# A study with a known answer: the species differ in call rate alone.
study:
  models: [calls, rhythm]
  conditions: [natural, normalized, first_k_normalized]
  baselines: []
  final: []
simulator:
  recordings: 30
  rates: [256000]
  use_labels: false
  species:
    - {name: Simulatus celer, contour_khz: {0: 78, 0.15: 57, 0.4: 48, 1: 45}, duration_ms: 5.5, ipi_ms: 75, skips: 0}
    - {name: Simulatus lentus, contour_khz: {0: 78, 0.15: 57, 0.4: 48, 1: 45}, duration_ms: 5.5, ipi_ms: 190, skips: 0}
models:
  calls:
    network: {members: 1}
    training: {epochs: 90}
