# Every choice of the study. Times are real seconds; docs/parameters.md has the details.

seed: 0

study:
  models: [efficientnet, passt_tiny]
  conditions: [natural, normalized]
  baselines: [batdetect2]
  protocol: strict  # or paper, which chooses epochs and grid points on the folds that it reports
  folds: 5
  repeats: 1  # training seeds per fit

data:
  source: simulated  # or folder, or chiroset
  path: data/raw  # the folder
  group_column: group  # the column of recordings.csv that must not cross a split
  time_expansion: null  # for files whose factor is in neither the table nor their metadata
  channel: null  # counted from 1; null takes the channel that holds the calls
  min_rate: 100000  # the lowest real sample rate
  keep_expanded: true
  merge_synonyms: true

detector:
  threshold: 0.5  # the lowest confidence that counts as a call
  min_hz: 12000

segments:
  duration: 2.0
  min_calls: 3
  per_recording: 1

conditions:
  natural: {spacing: natural}
  normalized: {spacing: fixed, interval: 0.05}
  sham: {sham: true, interval: 0.05}
  isochronous: {spacing: mean}
  first_k: {calls: first, count: 3, start: 0.05}
  first_k_normalized: {calls: first, count: 3, start: 0.05, spacing: fixed, interval: 0.05}
  shuffled_ipi: {spacing: shuffled}
  shuffled_calls: {order: shuffled}
  single_call: {calls: one, start: 0.05}
  timing_only: {content: pulse}
  background_only: {content: removed}

baselines:
  batdetect2:
    threshold: 0.3
  bat:
    weights: https://raw.githubusercontent.com/FrankFundel/BAT-cli/09fb67d413569cebe66176a5174d4358a2ffa9a6/models/bat_2_convnet_mixed.pth

summary:
  alpha: 0.05
  resamples: 9999

chiroset:
  record_url: https://zenodo.org/api/records/20773227
  local_copy: null  # a folder with the manifest and the audio, zipped or not
  cache: null  # where downloads are kept; null is the user's cache folder
  seed: 0
  species: {}  # how many recordings of each
