# Your own folder of recordings, on a CPU.
data:
  source: folder
models:
  efficientnet:
    training:
      epochs: 10
  passt_tiny:
    training:
      epochs: 15
