# Each stage runs src/batipi/stages/<its name>.py. Its deps are its data, and then its code.
stages:
  preflight:
    cmd: python src/run.py stage preflight
    deps: [src/batipi/stages/preflight.py]
    params: [params.yaml: null]  # all of it
    outs: [data/checked.txt: {cache: false}]

  recordings:
    cmd: python src/run.py stage recordings
    deps: [data/checked.txt, "${data.path}",
           src/batipi/stages/recordings.py, src/batipi/core, src/batipi/recordings,
           src/batipi/calls, "src/batipi/sources/${data.source}"]
    params: [data]
    outs: [data/catalogue]

  segments:
    cmd: python src/run.py stage segments
    deps: [data/catalogue, "${data.path}", data/annotations,
           src/batipi/stages/segments.py, src/batipi/core, src/batipi/recordings,
           src/batipi/calls]
    params: [segments, detector]
    outs: [data/segments]

  agreement:
    cmd: python src/run.py stage agreement
    deps: [data/catalogue, "${data.path}", data/annotations,
           src/batipi/stages/agreement.py, src/batipi/core, src/batipi/recordings,
           src/batipi/calls]
    params: [detector]
    metrics: [metrics/agreement.json: {cache: false}]

  split:
    cmd: python src/run.py stage split
    deps: [data/segments,
           src/batipi/stages/split.py, src/batipi/core, src/batipi/recordings, src/batipi/calls,
           src/batipi/timing, src/batipi/training]
    params: [seed, study.folds, study.conditions, conditions, segments.duration]
    outs: [data/splits]

  retime:
    matrix: {condition: "${study.conditions}"}
    cmd: python src/run.py stage retime ${item.condition}
    deps: [data/segments,
           src/batipi/stages/retime.py, src/batipi/core, src/batipi/recordings, src/batipi/calls,
           src/batipi/timing]
    params: [seed, segments.duration, "conditions.${item.condition}"]
    outs: ["data/conditions/${item.condition}"]

  features:
    matrix: &arms {model: "${study.models}", condition: "${study.conditions}"}
    cmd: python src/run.py stage features ${item.model} ${item.condition}
    deps: ["data/conditions/${item.condition}",
           src/batipi/stages/features.py, src/batipi/core, src/batipi/recordings,
           src/batipi/calls, src/batipi/models/common, "src/batipi/models/${item.model}"]
    params: ["models.${item.model}.features", "models.${item.model}.network"]  # its frozen layers
    outs: ["data/features/${item.model}/${item.condition}"]

  within:
    matrix: *arms
    cmd: python src/run.py stage within ${item.model} ${item.condition}
    deps: [data/splits/splits.csv, "data/features/${item.model}/${item.condition}",
           src/batipi/stages/within.py, src/batipi/core, src/batipi/recordings, src/batipi/calls,
           src/batipi/training, src/batipi/classifiers/common, src/batipi/models/common,
           "src/batipi/models/${item.model}"]
    params: &training [seed, study.protocol, study.repeats, "models.${item.model}",
                       data.source, segments.duration, detector]  # these three go on the card
    outs: ["models/within/${item.model}/${item.condition}",
           "metrics/within/${item.model}/${item.condition}",
           "metrics/curves/within/${item.model}/${item.condition}"]

  cross:
    matrix: *arms
    cmd: python src/run.py stage cross ${item.model} ${item.condition}
    deps: [data/splits/splits.csv, "data/features/${item.model}/${item.condition}",
           "data/features/${item.model}/natural",
           "metrics/within/${item.model}/${item.condition}/grid.csv",
           src/batipi/stages/cross.py, src/batipi/core, src/batipi/recordings, src/batipi/calls,
           src/batipi/training, src/batipi/classifiers/common, src/batipi/models/common,
           "src/batipi/models/${item.model}"]
    params: *training
    outs: ["models/cross/${item.model}/${item.condition}",
           "metrics/cross/${item.model}/${item.condition}",
           "metrics/curves/cross/${item.model}/${item.condition}"]

  baselines:
    cmd: python src/run.py stage baselines
    deps: [data/checked.txt, baselines,
           src/batipi/stages/baselines.py, src/batipi/core, src/batipi/recordings,
           src/batipi/calls, src/batipi/classifiers]
    params: [study.baselines, baselines]
    outs: [data/baselines]

  pretrained:
    matrix: {name: "${study.baselines}", condition: "${study.conditions}"}
    cmd: python src/run.py stage pretrained ${item.name} ${item.condition}
    deps: [data/splits/splits.csv, "data/conditions/${item.condition}",
           "data/baselines/${item.name}.txt",
           src/batipi/stages/pretrained.py, src/batipi/core, src/batipi/recordings,
           src/batipi/calls, src/batipi/training, src/batipi/models/common,
           src/batipi/classifiers/common]
    params: ["baselines.${item.name}", data.merge_synonyms]
    outs: ["metrics/pretrained/${item.name}/${item.condition}"]

  donors:
    cmd: python src/run.py stage donors
    deps: [params.yaml, data/splits/splits.csv, data/segments/calls.csv,
           src/batipi/stages/donors.py, src/batipi/core, src/batipi/calls, src/batipi/timing]
    outs: [data/swap]

  swap:
    matrix: {model: "${study.models}"}
    cmd: python src/run.py stage swap model ${item.model}
    deps: [data/swap, data/segments, "models/within/${item.model}/natural",
           src/batipi/stages/swap.py, src/batipi/core, src/batipi/recordings, src/batipi/calls,
           src/batipi/timing, src/batipi/training, src/batipi/classifiers/common,
           src/batipi/models/common, "src/batipi/models/${item.model}"]
    params: [seed]
    outs: ["metrics/swap/${item.model}.csv"]

  swap_pretrained:
    matrix: {name: "${study.baselines}"}
    cmd: python src/run.py stage swap baseline ${item.name}
    deps: [data/swap, data/segments, "data/baselines/${item.name}.txt",
           src/batipi/stages/swap.py, src/batipi/core, src/batipi/recordings, src/batipi/calls,
           src/batipi/timing, src/batipi/training, src/batipi/classifiers/common,
           src/batipi/models/common]
    params: [seed, "baselines.${item.name}", data.merge_synonyms]
    outs: ["metrics/swap/${item.name}.csv"]

  score:
    cmd: python src/run.py stage score
    deps: [data/splits/splits.csv, data/features, models/within, metrics/within, metrics/cross,
           metrics/pretrained,
           src/batipi/stages/score.py, src/batipi/core, src/batipi/recordings, src/batipi/calls,
           src/batipi/training, src/batipi/models, src/batipi/classifiers]
    params: [study.models, study.conditions, study.baselines, study.repeats]
    outs: [metrics/predictions.csv, metrics/grid.csv, metrics/models.csv]

  summary:
    cmd: python src/run.py stage summary
    deps: [metrics/predictions.csv, metrics/swap, data/swap, data/catalogue, data/segments,
           data/splits,
           src/batipi/stages/summary.py, src/batipi/core, src/batipi/calls, src/batipi/timing,
           src/batipi/results]
    params: [seed, study, models, conditions, summary, data.source]
    metrics: [metrics/summary.json: {cache: false}]
    outs: [metrics/tables: {cache: false}, metrics/plots]

  report:
    cmd: python src/run.py stage report
    deps: [params.yaml, data/catalogue, data/segments, data/splits, data/conditions,
           metrics/predictions.csv, metrics/grid.csv, metrics/models.csv, metrics/tables,
           metrics/swap, data/swap,
           src/batipi/stages/report.py, src/batipi/core, src/batipi/recordings, src/batipi/calls,
           src/batipi/timing, src/batipi/results]
    outs: [metrics/report.html: {cache: false}, metrics/figures]

  final:
    matrix: {model: "${study.final}"}
    cmd: python src/run.py stage final ${item.model}
    deps: [data/segments/segments.csv, data/conditions/natural,
           src/batipi/stages/final.py, src/batipi/core, src/batipi/recordings, src/batipi/calls,
           src/batipi/training, src/batipi/classifiers/common, src/batipi/models/common,
           "src/batipi/models/${item.model}"]
    params: [seed, study.folds, "models.${item.model}", data.source, segments.duration, detector]
    outs: ["models/final/${item.model}"]

plots:
  - metrics/plots: {template: confusion, x: predicted, y: species}
  - metrics/curves: {x: step, x_label: epoch}
