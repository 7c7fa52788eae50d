# A study with a known answer: the species differ only in the noise of their sites.
study:
  models: [efficientnet, rhythm]
  conditions: [natural, background_only]
  baselines: []
  final: []
simulator:
  recordings: 20
  rates: [256000]
  use_labels: false
  species:
    - {name: Simulatus silvae, contour_khz: {0: 78, 0.15: 57, 0.4: 48, 1: 45}, duration_ms: 5.5, ipi_ms: 110, skips: 0}
    - {name: Simulatus urbis, contour_khz: {0: 78, 0.15: 57, 0.4: 48, 1: 45}, duration_ms: 5.5, ipi_ms: 110, hum_khz: 25, skips: 0}
models:
  efficientnet:
    features: {width: 256}  # steady noise needs no detail in time
    network: {frozen: 0}  # the frozen form pays little heed to the background
    training: {learning_rate: [0.001], weight_decay: [0.0001], batch_size: 4, epochs: 4}
