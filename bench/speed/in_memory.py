"""`analyze` on arrays and on the same clip's file, in one warm process, which ends with JSON."""

import json
import resource
import sys
import time
from pathlib import Path

import numpy as np

import cineeval
from bench.clips import read_frames
from bench.speed.clips import FPS


def cost_of(video: object) -> tuple[float, float, float]:
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    cineeval.analyze(video, fps=FPS)
    peak_mb = (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    )
    return time.perf_counter() - wall_s, time.process_time() - cpu_s, peak_mb


def main(path: Path, rounds: int) -> None:
    thwc = np.stack([image for _, image in read_frames(path)])
    tchw = np.ascontiguousarray(thwc.transpose(0, 3, 1, 2)) / np.float32(255)
    videos = {"file": path, "uint8 THWC": thwc, "float TCHW": tchw}
    costs = [{name: cost_of(video) for name, video in videos.items()} for _ in range(1 + rounds)]
    print(json.dumps(costs[1:]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
