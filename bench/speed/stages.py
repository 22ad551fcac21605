"""Where the CPU time of `analyze` goes, with one worker. Run as a process of its own, it ends with JSON."""

import json
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pkgutil import resolve_name

# The functions whose time counts as each stage, less that of any other stage which they call.
STAGES = {
    "Decoding": ["media.sources.decoder.FileDecoder._decode", "measure.pipeline.probe"],
    "Colour, light, sharpness": ["measure.scan.hot_loop.Scanner.scan"],
    "Optical flow": ["measure.scan.flow.FlowMeter.push", "measure.scan.flow.FlowMeter.flow"],
    "Shots, camera, defects": ["measure.interpret.interpret"],
    "Sound": ["measure.pipeline.listen"],
}
OTHER, START_UP = "Other", "Start-up"


def stage_times_s(video: str, instant: str) -> dict[str, float]:
    from cineeval.cli import main

    main(["analyze", instant], standalone_mode=False)
    from cineeval import analyze

    spent_s = Counter({START_UP: time.process_time()})
    running = defaultdict(lambda: [OTHER])  # the stages that each thread is in

    def timed(stage: str, function: Callable) -> Callable:
        def run(*arguments, **keywords):
            stack, started = running[threading.get_ident()], time.thread_time()
            stack.append(stage)
            try:
                return function(*arguments, **keywords)
            finally:
                taken = time.thread_time() - started
                spent_s[stack.pop()] += taken
                spent_s[stack[-1]] -= taken

        return run

    for stage, names in STAGES.items():
        for name in names:
            home, _, attribute = f"cineeval.{name}".rpartition(".")
            owner = resolve_name(home)
            setattr(owner, attribute, timed(stage, getattr(owner, attribute)))

    started = time.process_time()
    analyze(video, workers=1)
    spent_s[OTHER] += time.process_time() - started
    return {stage: round(spent_s[stage], 4) for stage in [*STAGES, OTHER, START_UP]}


if __name__ == "__main__":
    print(json.dumps(stage_times_s(*sys.argv[1:])))
