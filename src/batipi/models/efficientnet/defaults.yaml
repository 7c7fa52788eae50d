models:
  efficientnet:
    features: {rate: 250000, n_fft: 2048, hop: 256, power: 0.2, z_score: whole, height: 128, width: 1024}
    network: {pretrained: true, frozen: 2}  # stages under a new head; 0 trains the paper's network
    training:
      learning_rate: [0.003]
      weight_decay: [0.05]
      schedule: one_cycle
      batch_size: 16
      accumulation: 1
      epochs: 60
      patience: null  # a number stops early, on validation macro F1
