"""Many inputs in one call, here and on a cluster."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import psutil
import pytest
from helpers import (
    read_ids,
    read_pictures,
    refusal,
    save_pictures,
    save_video,
    snapshot,
    start,
    vidseg,
    wait_until,
)


def outcomes(text):
    lines = map(json.loads, text.splitlines())
    return {line["input"].rpartition(os.sep)[2]: line["status"] for line in lines}


@pytest.fixture(scope="module")
def long_clips(clip, tmp_path_factory):
    root = tmp_path_factory.mktemp("long")
    first = save_video(root / "a.mp4", (clip.pictures + clip.pictures[::-1]) * 12)
    return [first, *(shutil.copy(first, root / f"{name}.mp4") for name in "bc")]


def test_bad_inputs_fail_alone_and_only_they_are_redone(clip, tmp_path):
    good = [
        save_video(tmp_path / "été 1.mp4", clip.pictures),
        save_pictures(tmp_path / "stills.d", clip.pictures[:3]),
    ]
    (tmp_path / "text.mp4").write_text("not a video")
    inputs = [tmp_path / "text.mp4", *good, tmp_path / "absent.mov"]
    out, preview = tmp_path / "out" / "{name}", tmp_path / "look" / "{name}.mp4"
    command = [
        "segment-vgs",
        *inputs,
        "--model",
        clip.model,
        "-o",
        out,
        "--preview",
        preview,
        "--json",
        "-q",
    ]
    result = vidseg(*command, "--jobs=2", status=1)
    wanted = {"text.mp4": "failed", "été 1.mp4": "done", "stills.d": "done", "absent.mov": "failed"}
    assert outcomes(result.stdout) == wanted
    assert len(result.stderr.splitlines()) == 2
    assert sorted(path.name for path in out.parent.iterdir()) == ["stills.d", "été 1"]
    stamps = [path.stat().st_mtime_ns for path in preview.parent.iterdir()]
    save_video(tmp_path / "text.mp4", clip.pictures)
    again = outcomes(vidseg(*command, "--skip-existing", status=1).stdout)
    assert again == wanted | {"text.mp4": "done", "été 1.mp4": "skipped", "stills.d": "skipped"}
    assert set(stamps) < {path.stat().st_mtime_ns for path in preview.parent.iterdir()}


@pytest.mark.parametrize("name", ["out", "out.mkv"])
def test_any_change_to_what_goes_in_is_redone(clip, tmp_path, name):
    frames, scores, keys = (
        shutil.copytree(each, tmp_path / each.name) for each in (clip.frames, clip.scores, clip.few)
    )
    table = shutil.copy(clip.classes, tmp_path / "table.yaml")
    command = ["segment-vgs", frames, "--scores", scores, "--keyframes", keys, "--classes", table]
    changes = [
        lambda: None,
        lambda: shutil.copy(frames / "000001.png", frames / "000002.png"),
        lambda: shutil.copy(scores / "000001.npy", scores / "000002.npy"),
        (keys / "000005.png").unlink,
        lambda: table.write_text(table.read_text().replace("sky", "air")),
        lambda: command.append("--set=vgs.memory=0.5"),
        lambda: command.append("--every=2"),
        lambda: (tmp_path / name / "000004.png" if name == "out" else tmp_path / name).unlink(),
    ]
    for change in changes:
        change()
        for wanted in ("done", "skipped"):
            result = vidseg(*command, "-o", tmp_path / name, "--skip-existing", "--json")
            assert json.loads(result.stdout)["status"] == wanted


def test_clashes_are_refused_before_any_work(clip, tmp_path):
    first, twin = (save_video(tmp_path / name, clip.pictures) for name in ("a.mp4", "A.mkv"))
    other = save_video(tmp_path / "b.mp4", clip.pictures)
    before = snapshot(tmp_path)
    cases = {
        "must hold {name}": [first, other, "-o", tmp_path / "out"],
        "would be written for both": [first, twin, "-o", tmp_path / "out" / "{name}"],
        "inside another output": [
            first,
            "-o",
            tmp_path / "o",
            "--preview",
            tmp_path / "o" / "p.mp4",
        ],
        "contains the input": [
            first,
            other,
            "-o",
            tmp_path / "{name}",
            "--preview",
            tmp_path / "{name}.mp4",
        ],
        "a .mp4 video or": [first, "-o", tmp_path / "o", "--preview", tmp_path / "p.avi"],
    }
    for cause, arguments in cases.items():
        assert cause in refusal("segment-crf", *arguments, "--overwrite", status=2)
    assert snapshot(tmp_path) == before


def writer_of(lock, processes):
    return next(
        (each for each in processes if any(file.path == str(lock) for file in each.open_files())),
        None,
    )


def test_a_worker_that_dies_fails_alone(long_clips, tmp_path):
    process = start("segment-crf", *long_clips, "-o", tmp_path / "{name}", "--json", "-q")
    wait_until((tmp_path / ".b.vidseg").exists)
    writer_of(tmp_path / ".b.vidseg-lock", psutil.Process(process.pid).children()).kill()
    out, errors = process.communicate()
    assert (process.returncode, outcomes(out)) == (
        1,
        {"a.mp4": "done", "b.mp4": "failed", "c.mp4": "done"},
    )
    assert "b.mp4: its worker died" in errors
    assert not (tmp_path / "b").exists()


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_workers_end_with_the_batch(long_clips, tmp_path, stop):
    process = start("segment-crf", *long_clips, "-o", tmp_path / "{name}", "--jobs=2", "-q")
    wait_until((tmp_path / ".a.vidseg").exists)
    getattr(process, stop)()
    assert "Traceback" not in process.communicate(timeout=60)[1]  # The workers share this pipe.
    assert not [*tmp_path.glob("[abc]")]


def test_a_cluster_survives_the_loss_of_a_worker(long_clips, tmp_path):
    def dask(role, *options):
        command = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{role}",
            "--host=127.0.0.1",
            "--no-dashboard",
        ]
        common = ["--dashboard-address=127.0.0.1:0", f"--scheduler-file={tmp_path / 'dask.json'}"]
        return subprocess.Popen(
            [*command, *common, *options], stderr=subprocess.DEVNULL, cwd=os.sep
        )

    cluster = [dask("scheduler", "--port=0")]
    try:
        wait_until(
            lambda: (
                (tmp_path / "dask.json").exists()
                and (tmp_path / "dask.json").read_text().endswith("}")
            )
        )
        address = json.loads((tmp_path / "dask.json").read_text())["address"]
        cluster += [dask("worker", "--nthreads=1", "--no-nanny") for _ in range(2)]
        process = start(
            "segment-crf",
            *long_clips,
            "absent.mp4",
            "-o",
            "{name}.mkv",
            "--scheduler",
            address,
            "--json",
            "-q",
            cwd=tmp_path,
        )
        workers = [psutil.Process(each.pid) for each in cluster[1:]]
        wait_until(lambda: writer_of(tmp_path / ".b.mkv.vidseg-lock", workers)).kill()
        found = outcomes(process.communicate(timeout=200)[0])
    finally:
        for each in cluster:
            each.kill()
            each.wait()
    assert found == {"a.mp4": "done", "b.mp4": "done", "c.mp4": "done", "absent.mp4": "failed"}
    np.testing.assert_array_equal(read_ids(tmp_path / "a.mkv"), read_ids(tmp_path / "b.mkv"))


def test_a_chosen_range_keeps_its_frame_numbers(clip, tmp_path):
    video = save_video(tmp_path / "clip.mp4", clip.pictures)
    options = ["--start=3", "--end=10", "--every=3", "-o", tmp_path / "out"]
    vidseg("segment-vgs", video, "--scores", clip.scores, *options)
    assert [path.stem for path in sorted((tmp_path / "out").glob("*.png"))] == [
        "000003",
        "000006",
        "000009",
    ]
    assert np.mean(np.equal(read_pictures(tmp_path / "out"), clip.masks[3:10:3])) > 0.88
    assert "ends before frame 50" in refusal(
        "segment-crf", video, "--start=50", "-o", tmp_path / "x"
    )
