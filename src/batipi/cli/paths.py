"""Where things lie in a study repository, relative to its root. dvc.yaml names the same paths."""

from pathlib import Path

PARAMS = Path("params.yaml")
ANNOTATIONS = Path("data/annotations")
CHECKED = Path("data/checked.txt")

RECORDINGS = Path("data/recordings")  # recordings.csv, excluded.csv; audio that a source made
SEGMENTS = Path("data/segments")  # segments.csv, calls.csv, excluded.csv, audio/
SPLITS = Path("data/splits")  # splits.csv, excluded.csv
CONDITIONS = Path("data/conditions")  # <condition>/: changes.csv, calls.csv, audio/
FEATURES = Path("data/features")  # <model>/<condition>/<segment>.safetensors

MODELS = Path("models")  # <experiment>/<model>/<condition>/<fit>/, final/<model>/
METRICS = Path("metrics")  # <experiment>/<model>/<condition>/: predictions.csv, grid.csv


def segment_audio(folder: Path, segment: str) -> Path:
    """A segment's WAV file, under `SEGMENTS` or under one condition's folder."""
    return folder / "audio" / f"{segment}.wav"
