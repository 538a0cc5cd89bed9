"""Running vidseg as a user would, and timing it and its peers."""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

VIDSEG = Path(sys.executable).with_name("vidseg")
CONFIGS = Path(__file__).parent.parent / "configs"

# A child's peak memory starts from its parent's size, so a small process stands between.
_WATCHER = (
    "import resource, subprocess, sys, time; start = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


class Places(NamedTuple):
    """The data folders, each None if it was not named, and one for results."""

    work: Path
    camvid: Path | None
    network: Path | None
    xiph: Path | None
    weizmann: Path | None
    videos: Path | None


def needs(*folders: str):
    """Skip a benchmark whose data was not named."""

    def decorate(benchmark):
        def guarded(places: Places) -> None:
            if missing := [name.upper() for name in folders if not getattr(places, name)]:
                print(f"\nSkipped {benchmark.__name__}: give {'=DIR '.join(missing)}=DIR.")
            else:
                benchmark(places)

        return guarded

    return decorate


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(*arguments: object, program: object = VIDSEG) -> Cost:
    """The wall time and peak memory of a whole command."""
    command = [sys.executable, "-S", "-c", _WATCHER, str(program), *map(str, arguments)]
    seconds, peak = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()
    return Cost(float(seconds), int(peak) / (1 << 20 if sys.platform == "darwin" else 1 << 10))


def settings(section: str, **values: object) -> list[str]:
    return [f"--set={section}.{key}={value}" for key, value in values.items()]


def evaluate(*arguments: object) -> dict:
    command = [VIDSEG, "evaluate", "--json", *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def timed(function, *arguments):
    """The result, and the seconds that it took."""
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def show(title: str, headers: list[str], rows: list[list], digits: int = 2) -> None:
    table = tabulate(rows, headers, "github", floatfmt=f".{digits}f", missingval="")
    print(f"\n## {title}\n\n{table}", flush=True)
