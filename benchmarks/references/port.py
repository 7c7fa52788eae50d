"""Our own port of BatDetect2 on a folder, with a worker on each core."""

import sys
from pathlib import Path

from batipi.classifiers.batdetect2 import Params
from batipi.classifiers.batdetect2.classifier import Batdetect2
from batipi.classifiers.common.base import Clip
from batipi.recordings.audio import find_audio, read_wav
from benchmarks.references.process_file import THRESHOLD
from benchmarks.turns import end_start_up

if __name__ == "__main__":
    port, files = Batdetect2(Params(threshold=THRESHOLD)), find_audio(Path(sys.argv[1]))
    end_start_up()
    scores = list(port.score_all(lambda file: [Clip(*read_wav(file))], files))
    if not any(one.answer for [one] in scores):
        sys.exit("It heard no bat.")
