# Your own folder of a thousand recordings or more, on a CPU. docs/archives.md has an example.
study:
  models: [calls, rhythm, matched_convolution, matched_attention, matched_unordered]
  baselines: []
  final: []
data:
  source: folder
segments:
  duration: 4.0  # a zero-crossing detector misses many calls
swap:
  max_segments: 2000  # a small effect needs many
models:  # with so many segments, a few epochs are many steps
  calls:
    training: {batch_size: 32, epochs: 10}
  matched_convolution:
    training: {batch_size: 32, epochs: 15}
  matched_attention:
    training: {batch_size: 32, epochs: 15}
  matched_unordered:
    training: {batch_size: 32, epochs: 15}
