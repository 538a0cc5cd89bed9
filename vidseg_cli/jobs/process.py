"""Setting up a process that runs jobs. It must be done before NumPy is loaded."""

import atexit
import gc
import logging
import os
import signal
import sys

log = logging.getLogger("vidseg_cli")


def set_up(log_level: int) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # --threads governs all.
    atexit.register(gc.freeze)  # Collecting Numba's objects on the way out takes 0.2 s.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # It complains of having no home.
    log.handlers = [logging.StreamHandler()]
    log.handlers[0].setFormatter(logging.Formatter("vidseg: %(message)s"))
    log.setLevel(log_level)
