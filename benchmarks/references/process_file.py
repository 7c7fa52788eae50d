"""BatDetect2 on a folder, as its manual shows, with every default but the threshold."""

from pathlib import Path

import click
import numpy as np

from benchmarks.turns import end_start_up, pause

THRESHOLD = 0.3


@click.command()
@click.argument("audio", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.argument("parts", type=int)
@click.argument("silence")
def main(audio: Path, out: Path, parts: int, silence: str) -> None:
    from batdetect2 import api
    from batdetect2.utils.detector_utils import save_results_to_file

    config = api.get_config(detection_threshold=THRESHOLD)
    api.process_file(silence, config=config)  # its first file loads more libraries
    end_start_up()
    for number, files in enumerate(np.array_split(sorted(audio.glob("*.wav")), parts)):
        if number:
            pause()
        for file in files:
            save_results_to_file(api.process_file(str(file), config=config), str(out / file.stem))


if __name__ == "__main__":
    main()
