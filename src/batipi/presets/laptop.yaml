# Your own folder of recordings, on a CPU.
data:
  source: folder
models:
  efficientnet:
    training: {epochs: 8}
  passt_tiny:
    training: {epochs: 8}
  calls:
    training: {epochs: 150}
