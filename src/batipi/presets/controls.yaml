# Your own folder of recordings under every condition, on a CPU.
study:
  models: [efficientnet, calls, rhythm]
  conditions: [natural, normalized, sham, isochronous, first_k, first_k_normalized, shuffled_ipi, shuffled_calls, single_call, timing_only, background_only]
  baselines: []
  final: []
data:
  source: folder
models:
  # `calls` hears nothing between the calls, so splices and background need a model that does.
  efficientnet:
    features: {width: 256}  # a quarter of the paper's, for a quarter of the time
    network: {frozen: 0}  # the frozen form pays little heed to the background
    training: {learning_rate: [0.001], weight_decay: [0.0001], batch_size: 4, epochs: 4}
