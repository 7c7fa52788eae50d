# Your own folder of recordings, on a CPU.
data:
  source: folder
models:
  calls:
    training: {epochs: 150}
