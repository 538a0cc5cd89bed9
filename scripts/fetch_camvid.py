"""Fetch CamVid in SegNet's form by a sparse clone: fetch_camvid.py URL FOLDER"""

import subprocess
import sys
import tempfile
from pathlib import Path


def fetch(url: str, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as clone:
        options = ["--quiet", "--depth=1", "--filter=blob:none", "--sparse"]
        subprocess.run(["git", "clone", *options, "--", url, clone], check=True)
        subprocess.run(["git", "-C", clone, "sparse-checkout", "set", "CamVid"], check=True)
        Path(clone, "CamVid").rename(folder)


if __name__ == "__main__":
    source, destination = sys.argv[1:]
    try:
        fetch(source, Path(destination))
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"cannot fetch CamVid from {source}: {error}\nIf you have it, give CAMVID=folder.")
