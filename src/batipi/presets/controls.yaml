# Your own folder of recordings under every condition, on a CPU.
study:
  # `calls` hears nothing between the calls, so splices and background need a model that does.
  models: [efficientnet, calls, rhythm]
  conditions: [natural, normalized, sham, isochronous, first_k, first_k_normalized, shuffled_ipi, shuffled_calls, single_call, timing_only, background_only]
  baselines: []
  final: []
data:
  source: folder
