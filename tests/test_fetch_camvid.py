import subprocess
import sys

from helpers import ROOT


def fetch(url, folder):
    command = [sys.executable, ROOT / "scripts" / "fetch_camvid.py", url, folder]
    return subprocess.run(command, capture_output=True, text=True)


def test_only_the_data_set_is_fetched(tmp_path):
    origin = tmp_path / "origin"
    for name in ("CamVid/train/a.png", "Models/large.bin"):
        (origin / name).parent.mkdir(parents=True)
        (origin / name).write_text(name)
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Add data"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    assert fetch(origin.as_uri(), tmp_path / "data" / "camvid").returncode == 0
    found = [
        path.relative_to(tmp_path).as_posix() for path in sorted((tmp_path / "data").rglob("*"))
    ]
    assert found == ["data/camvid", "data/camvid/train", "data/camvid/train/a.png"]


def test_a_failed_fetch_leaves_nothing(tmp_path):
    result = fetch((tmp_path / "absent").as_uri(), tmp_path / "camvid")
    assert result.returncode == 1
    assert "CAMVID=folder" in result.stderr
    assert not list(tmp_path.iterdir())
