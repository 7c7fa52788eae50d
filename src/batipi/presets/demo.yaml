# Every choice of the study. Times are real seconds; docs/parameters.md has the details.

seed: 0

study:
  models: [efficientnet, passt_tiny, calls]
  conditions: [natural, normalized]
  baselines: [batdetect2]
  final: [calls]  # trained on all recordings, for `batipi predict`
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

# Each model's grid is every learning_rate with every weight_decay.
models:
  efficientnet:
    features: {rate: 250000, n_fft: 2048, hop: 256, power: 0.2, z_score: whole, height: 128, width: 1024}
    network: {pretrained: true}
    training:
      learning_rate: [0.001]
      weight_decay: [0.0001]
      schedule: one_cycle
      batch_size: 4
      accumulation: 1
      epochs: 4
      patience: null  # a number stops early, on validation macro F1
  passt:
    features: {window: 800}
    network:
      pretrained: true
      weights: https://github.com/kkoutini/PaSST/releases/download/v0.0.5/passt-s-f128-20sec-p16-s10-ap.474-swa.pt
      frequency_mask: 48
      time_mask: 192
    training:
      learning_rate: [0.00002]
      weight_decay: [0.0001]
      schedule: constant
      batch_size: 1
      accumulation: 32
      epochs: 50
      patience: 5
  passt_tiny:
    features: {window: 800}
    network: {pretrained: true, stride: [16, 32], patchout: 0.6, frequency_mask: 0, time_mask: 0}
    training:
      learning_rate: [0.0001]
      weight_decay: [0.0001]
      schedule: one_cycle
      batch_size: 4
      accumulation: 1
      epochs: 4
      patience: null
  calls:
    features: {max_calls: 24}
    network: {use_intervals: true, members: 2}
    training:
      learning_rate: [0.006]
      weight_decay: [0.05]
      schedule: one_cycle
      batch_size: 16
      accumulation: 1
      epochs: 60
      patience: null

baselines:
  batdetect2:
    threshold: 0.3
  bat:
    weights: https://raw.githubusercontent.com/FrankFundel/BAT-cli/09fb67d413569cebe66176a5174d4358a2ffa9a6/models/bat_2_convnet_mixed.pth

summary:
  alpha: 0.05
  resamples: 9999

simulator:
  seed: 0
  recordings: 10  # of each species
  duration: 2.0
  rates: [256000, 384000]
  snr_db: [20, 40]  # of a recording's loudest call
  variation: 1.0  # how much individuals differ
  species:  # contour_khz is the frequency at each share of the call's duration
    - name: Myotis mystacinus
      contour_khz: {0: 90, 0.3: 61, 0.7: 44, 1: 30}
      duration_ms: 3.6
      ipi_ms: 95
    - name: Myotis daubentonii
      contour_khz: {0: 85, 0.3: 58, 0.7: 42, 1: 27}
      duration_ms: 4
      ipi_ms: 75
      loudest: 0.55
    - name: Nyctalus noctula
      contour_khz: {0: 34, 0.2: 25, 0.5: 22, 1: 20}
      duration_ms: 16
      ipi_ms: 240
      rhythm: [0.8, 1.2]
      harmonics: [1.0, 0.15, 0.03]
    - name: Rhinolophus ferrumequinum
      contour_khz: {0: 35, 0.04: 41, 0.95: 41, 1: 34}
      duration_ms: 46
      ipi_ms: 95
      skips: 0.03
      harmonics: [0.02, 1.0]

chiroset:
  record_url: https://zenodo.org/api/records/20773227
  local_copy: null  # a folder with the manifest and the audio, zipped or not
  cache: null  # where downloads are kept; null is the user's cache folder
  seed: 0
  species: {}  # how many recordings of each
