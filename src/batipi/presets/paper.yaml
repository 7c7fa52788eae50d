# The paper's method and full grid, on a fresh draw from ChiroSetEurope. It needs a GPU.
study:
  models: [efficientnet, passt]
  baselines: [batdetect2, bat]
  final: []
  protocol: paper
  repeats: 5  # with fewer, experiment 2 can hardly reach a verdict
data:
  source: chiroset
  keep_expanded: false
  merge_synonyms: false
segments:
  keep_two_bats: false
models:
  efficientnet:
    network: {frozen: 0}
    training:
      learning_rate: [0.00001, 0.00002, 0.00005]
      weight_decay: [0.00001, 0.0001, 0.001]
      schedule: constant
      batch_size: 4
      accumulation: 8
      epochs: 50
      patience: 5
  passt:
    training:
      learning_rate: [0.00001, 0.00002, 0.00005]
      weight_decay: [0.00001, 0.0001, 0.001]
chiroset:
  species:
    Miniopterus schreibersii: 21
    Barbastella barbastellus: 20
    Eptesicus serotinus: 20
    Hypsugo savii: 20
    Myotis capaccinii: 20
    Myotis dasycneme: 20
    Myotis nattereri: 20
    Myotis brandtii: 18
    Myotis davidii: 16
    Myotis myotis: 16
    Myotis mystacinus: 16
    Cnephaeus serotinus: 11
    Myotis emarginatus: 10
    Myotis alcathoe: 8
    Myotis bechsteinii: 8
    Myotis blythii: 7
