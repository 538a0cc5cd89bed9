"""Running vidseg as a user would, and timing it and its peers."""

import json
import shutil
import subprocess
import sys
import time
from itertools import cycle, islice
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


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(*arguments: object, program: object = VIDSEG) -> Cost:
    """The wall time and peak memory of a whole command."""
    command = [sys.executable, "-S", "-c", _WATCHER, str(program), *map(str, arguments)]
    seconds, peak = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()
    return Cost(float(seconds), int(peak) / (1 << 20 if sys.platform == "darwin" else 1 << 10))


def evaluate(*arguments: object) -> dict:
    command = [VIDSEG, "evaluate", "--json", *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def timed(function, *arguments):
    """The result, and the seconds that it took."""
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def linked_folder(folder: Path, files: list[Path]) -> Path:
    """A new folder that holds `files` as consecutive frames."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number, file in enumerate(files):
        (folder / f"{number:06d}{file.suffix}").symlink_to(file.resolve())
    return folder


def forward_and_back(source: Path, count: int) -> list[Path]:
    files = sorted(source.iterdir())
    return list(islice(cycle(files + files[-2:0:-1]), count))


def show(title: str, headers: list[str], rows: list[list], digits: int = 2) -> None:
    table = tabulate(rows, headers, "github", floatfmt=f".{digits}f", missingval="")
    print(f"\n## {title}\n\n{table}", flush=True)
