models:
  passt_tiny:
    features: {window: 800}
    network: {pretrained: true, frozen: 2, stride: [16, 16], patchout: 0, frequency_mask: 0, time_mask: 0}
    training:
      learning_rate: [0.003]
      weight_decay: [0.05]
      schedule: one_cycle
      batch_size: 16
      accumulation: 1
      epochs: 60
      patience: null
