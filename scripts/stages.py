"""Run a module, and write the seconds of each stage as JSON: stages FILE MODULE ARGUMENT..."""

import json
import runpy
import signal
import sys
import time
from collections import Counter
from pathlib import Path
from traceback import walk_stack

# The first that matches the innermost of our source files names the stage.
STAGES = {
    "start-up": ("<frozen importlib", "/kernel_cache"),
    "files": ("/media/",),
    "classifier": ("/pbt/",),
    "flow": ("/motion/", "/flicker"),
    "shifts": ("/vgs/solver", "/vgs/strips"),
    "energy": ("/vgs/energy", "/vgs/links"),
    "scores": ("/vgs/",),
    "regions": ("/crf/regions", "/crf/watershed"),
    "CRF": ("/crf/",),
    "figures": ("/metrics/",),
    "drawing": ("/report/",),
}


def stage_of(frame) -> str:
    files = [each.f_code.co_filename for each, _ in walk_stack(frame)]
    starting = [file for file in files if any(part in file for part in STAGES["start-up"])]
    for file in starting or [file for file in files if "vidseg_cli" in file]:
        for stage, parts in STAGES.items():
            if any(part in file for part in parts):
                return stage
    return "other"


def main(report: str, module: str, *arguments: str) -> None:
    """Python handles a signal as soon as a kernel returns, so its caller is charged for it."""
    seconds, last = Counter(), time.perf_counter()

    def sample(_, frame) -> None:
        nonlocal last
        now = time.perf_counter()
        seconds[stage_of(frame)] += now - last
        last = now

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.004, 0.004)
    sys.argv[1:] = arguments
    try:
        runpy.run_module(module, run_name="__main__")
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        Path(report).write_text(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
