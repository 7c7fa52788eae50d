# Your own folder of recordings under every condition, with the model that trains fastest.
study:
  models: [calls]
  conditions: [natural, normalized, sham, isochronous, first_k, first_k_normalized, shuffled_ipi, shuffled_calls, single_call, timing_only, background_only]
  baselines: []
  final: []
data:
  source: folder
