"""A run that is stopped leaves the previous output, and the next goes on from where it was."""

import errno
import resource
import signal

import numpy as np
import pytest
from helpers import read_ids, refusal, save_video, snapshot, start, vidseg, wait_until

from vidseg_cli.jobs import production
from vidseg_cli.media.progress import Progress


def contents(path):
    return snapshot(path) if path.is_dir() else read_ids(path).tobytes()


@pytest.fixture
def interrupt(monkeypatch):
    """Run a command that checkpoints whenever it can, and fails at its nth checkpoint."""

    def run(command, checkpoints, error=KeyboardInterrupt, status=130):
        save, left = Progress.checkpoint, iter(range(checkpoints - 1))

        def checkpoint(self, state):
            if next(left, None) is None:
                raise error
            save(self, state)

        with monkeypatch.context() as patch:
            patch.setattr(production, "CHECKPOINT_SECONDS", -1)
            patch.setattr(Progress, "checkpoint", checkpoint)
            return vidseg(*command, status=status)

    return run


@pytest.mark.parametrize("name", ["out", "out.mkv"])
@pytest.mark.parametrize(
    "options",
    [
        "segment-vgs --model {model}",
        "segment-vgs --scores {scores} --keyframes {few} --classes {classes}",
        "segment-vgs --scores {scores} --solver=mrf",
        "segment-vgs --scores {scores} --solver=argmax --every=2",
        "segment-vgs --scores {scores} --set=vgs.fresh_every=2",
        "segment-crf --set=crf.chunk=2",
        "segment-crf --set=crf.chunk=3 --tubes=40",
    ],
)
def test_a_resumed_run_equals_an_unbroken_one(clip, tmp_path, interrupt, options, name):
    command = [*(each.format(**vars(clip)) for each in options.split()), clip.frames, "-o"]
    whole, broken = tmp_path / "whole" / name, tmp_path / "broken" / name
    vidseg(*command, whole)
    for checkpoints in (4, 3):
        interrupt([*command, broken], checkpoints)
        assert not broken.exists()
    assert "resuming" in vidseg(*command, broken, "-v").stderr
    assert contents(broken) == contents(whole)
    assert [path.name for path in broken.parent.iterdir()] == [
        path.name for path in whole.parent.iterdir()
    ]
    if "crf" in options and name == "out.mkv":
        assert len({path.with_suffix(".tubes.csv").read_text() for path in (whole, broken)}) == 1


def test_leftovers_of_other_settings_are_cleared(clip, tmp_path, interrupt):
    command = ["segment-vgs", clip.frames, "--scores", clip.scores, "-o", tmp_path / "out"]
    interrupt(command, 8)
    assert "resuming" not in vidseg(*command, "--every=4", "-v").stderr
    assert len(snapshot(tmp_path)) == 5  # The folder, its manifest and three masks.


def test_a_full_disk_keeps_the_old_output_and_the_work(clip, tmp_path, interrupt):
    command = ["segment-vgs", clip.frames, "--scores", clip.scores, "-o", tmp_path / "out"]
    vidseg(*command, "--solver=argmax")
    before = snapshot(tmp_path / "out")
    full = OSError(errno.ENOSPC, "No space left on device")
    assert "cannot be written: No space left" in interrupt(command, 5, full, status=1).stderr
    assert snapshot(tmp_path / "out") == before
    assert "resuming" in vidseg(*command, "-v").stderr


@pytest.mark.parametrize("name", ["out", "out.mkv"])
def test_writes_that_really_fail(clip, tmp_path, name):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    process = start("segment-crf", clip.frames, "-o", tmp_path / name, "-q", preexec_fn=limit_files)
    (line,) = process.communicate()[1].splitlines()
    assert "cannot be written: File too large" in line
    assert (process.returncode, snapshot(tmp_path)) == (1, {})


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_signals_and_rivals_leave_the_previous_output(clip, tmp_path, number):
    video, out = (
        save_video(tmp_path / "clip.mp4", (clip.pictures + clip.pictures[::-1]) * 12),
        tmp_path / "out",
    )
    vidseg("segment-crf", clip.frames, "-o", out)
    before = snapshot(out)
    process = start(
        "segment-crf",
        video,
        "-o",
        out,
        "-q",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: [*tmp_path.glob(".out.vidseg/**/000005.png")])
    process.send_signal(signal.SIGSTOP)
    assert "another vidseg is writing it" in refusal("segment-crf", clip.frames, "-o", out)
    process.send_signal(number)
    process.send_signal(signal.SIGCONT)
    assert process.communicate() == ("", "")
    assert process.returncode in (128 + number, -signal.SIGKILL)
    assert snapshot(out) == before
    vidseg("segment-crf", video, "--end=3", "-o", out)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["clip.mp4", "out"]
    assert np.shape(read_ids(out)) == (3, 120, 160)
