# Each stage runs src/batipi/cli/stages/<its name>.py. Its deps are the data, then the code, that
# it uses; tests/test_architecture.py holds them to its imports.
stages:
  preflight:
    cmd: python src/run.py stage preflight
    deps: [
      params.yaml,
      src/batipi/cli/stages/preflight.py, src/batipi/models/common/weights.py, src/batipi/timing,
      src/batipi/calls/sequence.py, src/batipi/params.py,
    ]
    outs:
      - data/checked.txt: {cache: false}

  recordings:
    cmd: python src/run.py stage recordings
    deps: [
      data/checked.txt, "${data.path}",
      src/batipi/cli/stages/recordings.py, src/batipi/recordings, src/batipi/calls/labels.py,
      src/batipi/calls/formats, src/batipi/calls/sequence.py, src/batipi/seeds.py,
      src/batipi/params.py, src/batipi/tables.py,
    ]
    params: [data, simulator, chiroset]
    outs: [data/catalogue]

  segments:
    cmd: python src/run.py stage segments
    deps: [
      data/catalogue, "${data.path}", data/annotations,
      src/batipi/cli/stages/segments.py, src/batipi/calls/segments.py, src/batipi/calls/windows.py,
      src/batipi/calls/flags.py, src/batipi/calls/extent.py, src/batipi/calls/detection.py,
      src/batipi/calls/detector, src/batipi/calls/labels.py, src/batipi/calls/formats,
      src/batipi/calls/sequence.py, src/batipi/recordings, src/batipi/calls/table.py,
      src/batipi/params.py, src/batipi/tables.py, src/batipi/workers.py,
    ]
    params: [segments, detector]
    outs: [data/segments]

  agreement:
    cmd: python src/run.py stage agreement
    deps: [
      data/catalogue, "${data.path}", data/annotations,
      src/batipi/cli/stages/agreement.py, src/batipi/calls/agreement.py,
      src/batipi/calls/segments.py, src/batipi/calls/windows.py, src/batipi/calls/flags.py,
      src/batipi/calls/extent.py, src/batipi/calls/detection.py, src/batipi/calls/detector,
      src/batipi/calls/labels.py, src/batipi/calls/formats, src/batipi/calls/sequence.py,
      src/batipi/recordings, src/batipi/params.py, src/batipi/tables.py, src/batipi/workers.py,
    ]
    params: [detector]
    metrics:
      - metrics/agreement.json: {cache: false}

  split:
    cmd: python src/run.py stage split
    deps: [
      data/segments/segments.csv, data/segments/calls.csv,
      src/batipi/cli/stages/split.py, src/batipi/training/splits.py, src/batipi/timing,
      src/batipi/calls/sequence.py, src/batipi/calls/table.py, src/batipi/seeds.py,
      src/batipi/params.py, src/batipi/tables.py,
    ]
    params: [seed, study.folds, study.conditions, conditions, segments.duration]
    outs: [data/splits]

  retime:
    matrix: {condition: "${study.conditions}"}
    cmd: python src/run.py stage retime ${item.condition}
    deps: [
      data/segments,
      src/batipi/cli/stages/retime.py, src/batipi/timing, src/batipi/calls/sequence.py,
      src/batipi/calls/table.py, src/batipi/recordings/audio.py, src/batipi/recordings/channels.py,
      src/batipi/recordings/riff.py, src/batipi/seeds.py, src/batipi/params.py,
      src/batipi/tables.py,
    ]
    params: [seed, segments.duration, "conditions.${item.condition}"]
    outs: ["data/conditions/${item.condition}"]

  features:
    matrix: &arms {model: "${study.models}", condition: "${study.conditions}"}
    cmd: python src/run.py stage features ${item.model} ${item.condition}
    deps: [
      "data/conditions/${item.condition}",
      src/batipi/cli/stages/features.py, "src/batipi/models/${item.model}/features.py",
      src/batipi/models/common/mel.py, src/batipi/models/common/resample.py,
      src/batipi/models/common/cache.py, src/batipi/models/common/registry.py,
      src/batipi/calls/sequence.py, src/batipi/calls/table.py, src/batipi/recordings/audio.py,
      src/batipi/recordings/channels.py, src/batipi/recordings/riff.py, src/batipi/params.py,
      src/batipi/tables.py, src/batipi/workers.py,
    ]
    params: ["models.${item.model}.features"]
    outs: ["data/features/${item.model}/${item.condition}"]

  within:
    matrix: *arms
    cmd: python src/run.py stage within ${item.model} ${item.condition}
    deps: [
      data/splits/splits.csv, "data/features/${item.model}/${item.condition}",
      src/batipi/cli/stages/within.py, src/batipi/cli/experiment.py, src/batipi/training,
      src/batipi/models/common, "src/batipi/models/${item.model}", src/batipi/calls/sequence.py,
      src/batipi/seeds.py, src/batipi/params.py, src/batipi/tables.py, src/batipi/workers.py,
    ]
    params: &training [seed, study.protocol, study.repeats, "models.${item.model}",
                       data.source, segments.duration, detector]  # these three go on the card
    outs: ["models/within/${item.model}/${item.condition}",
           "metrics/within/${item.model}/${item.condition}",
           "metrics/curves/within/${item.model}/${item.condition}"]

  cross:
    matrix: *arms
    cmd: python src/run.py stage cross ${item.model} ${item.condition}
    deps: [
      data/splits/splits.csv, "data/features/${item.model}/${item.condition}",
      "data/features/${item.model}/natural",
      "metrics/within/${item.model}/${item.condition}/grid.csv",
      src/batipi/cli/stages/cross.py, src/batipi/cli/experiment.py, src/batipi/training,
      src/batipi/models/common, "src/batipi/models/${item.model}", src/batipi/calls/sequence.py,
      src/batipi/seeds.py, src/batipi/params.py, src/batipi/tables.py, src/batipi/workers.py,
    ]
    params: *training
    outs: ["models/cross/${item.model}/${item.condition}",
           "metrics/cross/${item.model}/${item.condition}",
           "metrics/curves/cross/${item.model}/${item.condition}"]

  pretrained:
    matrix: {name: "${study.baselines}", condition: "${study.conditions}"}
    cmd: python src/run.py stage pretrained ${item.name} ${item.condition}
    deps: [
      data/splits/splits.csv, "data/conditions/${item.condition}",
      src/batipi/cli/stages/pretrained.py, src/batipi/models/baselines,
      src/batipi/models/common/weights.py, src/batipi/models/common/device.py,
      src/batipi/recordings/audio.py, src/batipi/recordings/channels.py,
      src/batipi/recordings/riff.py, src/batipi/recordings/species.py,
      src/batipi/recordings/taxa.py, src/batipi/params.py, src/batipi/tables.py,
    ]
    params: ["baselines.${item.name}", data.merge_synonyms]
    outs: ["metrics/pretrained/${item.name}/${item.condition}"]

  score:
    cmd: python src/run.py stage score
    deps: [
      data/splits/splits.csv, data/features, models/within, metrics/within, metrics/cross,
      metrics/pretrained,
      src/batipi/cli/stages/score.py, src/batipi/training/evaluation.py, src/batipi/models,
      src/batipi/calls/sequence.py, src/batipi/params.py, src/batipi/tables.py,
    ]
    params: [study.models, study.conditions, study.baselines, study.repeats]
    outs: [metrics/predictions.csv, metrics/grid.csv]

  summary:
    cmd: python src/run.py stage summary
    deps: [
      metrics/predictions.csv,
      src/batipi/cli/stages/summary.py, src/batipi/results/summary.py,
      src/batipi/results/scores.py, src/batipi/results/effects.py,
      src/batipi/results/statistics.py, src/batipi/results/controls.py, src/batipi/seeds.py,
      src/batipi/params.py, src/batipi/tables.py,
    ]
    params: [seed, study.conditions, conditions, summary, data.source]
    metrics:
      - metrics/summary.json: {cache: false}
    outs:
      - metrics/tables: {cache: false}
      - metrics/plots

  report:
    cmd: python src/run.py stage report
    deps: [
      data/catalogue, data/segments, data/splits, data/conditions, metrics/predictions.csv,
      metrics/grid.csv, metrics/tables,
      params.yaml,
      src/batipi/cli/stages/report.py, src/batipi/results, src/batipi/calls/sequence.py,
      src/batipi/calls/table.py, src/batipi/recordings/audio.py, src/batipi/recordings/channels.py,
      src/batipi/recordings/riff.py, src/batipi/seeds.py, src/batipi/params.py,
      src/batipi/tables.py,
    ]
    outs:
      - metrics/report.html: {cache: false}
      - metrics/figures

  final:
    matrix: {model: "${study.final}"}
    cmd: python src/run.py stage final ${item.model}
    deps: [
      data/segments/segments.csv, data/conditions/natural,
      src/batipi/cli/stages/final.py, src/batipi/cli/stages/features.py,
      src/batipi/cli/experiment.py, src/batipi/training, src/batipi/models/common,
      "src/batipi/models/${item.model}", src/batipi/calls/sequence.py, src/batipi/seeds.py,
      src/batipi/calls/table.py, src/batipi/recordings/audio.py, src/batipi/recordings/channels.py,
      src/batipi/recordings/riff.py, src/batipi/params.py, src/batipi/tables.py,
      src/batipi/workers.py,
    ]
    params: [seed, study.folds, "models.${item.model}", data.source, segments.duration, detector]
    outs: ["models/final/${item.model}"]

plots:
  - metrics/plots: {template: confusion, x: predicted, y: species}
  - metrics/curves: {x: step, x_label: epoch}
