"""render, the report page, and exports."""

import io
import json
import re
import zipfile
from fractions import Fraction

import av
import numpy as np
import pytest
from helpers import figures, read_pictures, refusal, save_pictures, save_video, vidseg
from PIL import Image

from vidseg_cli.media.classes import load_table


@pytest.fixture(scope="module")
def made(clip, tmp_path_factory):
    root = tmp_path_factory.mktemp("made")
    for solver in ("vgs", "argmax"):
        vidseg(
            "segment-vgs",
            clip.frames,
            "--scores",
            clip.scores,
            "--classes",
            clip.classes,
            "--solver",
            solver,
            "-o",
            root / solver,
        )
    vidseg("segment-crf", clip.frames, "--tubes=40", "-o", root / "tubes.mkv")
    return root


def decoded(path):
    with av.open(str(path)) as container:
        frames = list(container.decode(video=0))
        assert (container.streams[0].name, frames[0].format.name) == ("h264", "yuv420p")
        return [frame.time for frame in frames], np.array(
            [frame.to_ndarray(format="rgb24") for frame in frames]
        )


def test_a_preview_shows_the_legend_colours_and_can_be_streamed(clip, made, tmp_path):
    vidseg(
        "render", clip.frames, made / "vgs", "--set=render.opacity=1", "-o", tmp_path / "look.mp4"
    )
    _, pictures = decoded(tmp_path / "look.mp4")
    palette = (
        np.frombuffer(load_table(str(clip.classes)).palette, np.uint8).reshape(-1, 3).astype(int)
    )
    assert np.median(np.abs(pictures[:, :120] - palette[np.array(read_pictures(made / "vgs"))])) < 4
    assert all(np.abs(pictures[0, 120:] - colour).sum(axis=2).min() < 40 for colour in palette[:2])
    content = (tmp_path / "look.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


def test_a_preview_keeps_the_timing_and_shape_of_an_odd_video(clip, tmp_path):
    odd = [picture[:119, :159].copy() for picture in clip.pictures[:4]]
    video = save_video(
        tmp_path / "odd.mp4", odd, times=[0, 40, 200, 230], sample_aspect_ratio=Fraction(2)
    )
    vidseg("segment-crf", video, "-o", tmp_path / "tubes", "--preview", tmp_path / "look.mp4")
    times, pictures = decoded(tmp_path / "look.mp4")
    assert times == pytest.approx([0, 0.04, 0.2, 0.23])
    assert pictures.shape == (4, 120, 318, 3)


def test_sets_go_side_by_side_and_onto_a_sheet(clip, made, tmp_path):
    sets = [made / "vgs", made / "tubes.mkv", clip.few, "--classes", clip.classes]
    vidseg("render", clip.frames, *sets, "--every=2", "-o", tmp_path / "look.mp4")
    assert decoded(tmp_path / "look.mp4")[1].shape[::2] == (6, 480)
    vidseg("render", clip.frames, *sets, "-o", tmp_path / "sheet.png")
    assert Image.open(tmp_path / "sheet.png").size > (3 * 480, 4 * 120)


@pytest.mark.parametrize("name", ["look.mp4", "look.png"])
def test_only_an_untouched_preview_is_replaced(clip, made, tmp_path, name):
    command = ["render", clip.frames, made / "vgs", "-o", tmp_path / name]
    vidseg(*command)
    vidseg(*command)
    (tmp_path / name).write_bytes(b"!" + (tmp_path / name).read_bytes())
    assert "--overwrite" in refusal(*command)


def test_the_page_is_whole_and_compares_two_runs(clip, made, tmp_path):
    options = ["--frames", clip.frames, "--compare", made / "argmax", "-o", tmp_path / "report"]
    found = figures(made / "vgs", clip.truth, *options)
    assert found["compared"] == figures(made / "argmax", clip.truth, "--frames", clip.frames)
    page = (tmp_path / "report" / "report.html").read_text()
    assert all(f"{run['miou']:.2f}" in page for run in (found, found["compared"]))
    sources = re.findall(r'(?:src|href)="(.{5})', page)
    assert sources == ["data:"] * (2 + 6 * 4)
    vidseg("evaluate", made / "tubes.mkv", "-o", tmp_path / "report")
    assert "boundary share" in (tmp_path / "report" / "report.html").read_text()


def test_names_stay_text(tmp_path):
    names = ["<script>alert(1)</script>", "=cmd|' /C calc'!A0", r"$\bad{$"]
    (tmp_path / "t.yaml").write_text(json.dumps({"classes": names}))
    masks = save_pictures(tmp_path / "<b>", {"@<i>1": [[0, 1, 2]]})
    vidseg(
        "evaluate",
        masks,
        masks,
        "--classes",
        tmp_path / "t.yaml",
        "--compare",
        masks,
        "-o",
        tmp_path / "report",
    )
    page = (tmp_path / "report" / "report.html").read_text()
    assert "&lt;script&gt;" in page
    assert not re.search("<script|<b>|<i>", page)
    for table in (tmp_path / "report").glob("*.csv"):
        assert not re.search(r'(^|,)"?[=@]', table.read_text("utf-8-sig"), re.MULTILINE)


def test_bounds_gate_a_makefile(clip, made):
    command = ["evaluate", made / "vgs", clip.truth]
    vidseg(*command, "--fail-under", "miou=20", "--fail-over", "global=100")
    assert "under 99.9" in vidseg(*command, "--fail-under", "mIoU=99.9", status=1).stderr
    assert "could not be measured" in vidseg(*command, "--fail-over", "flicker=1", status=1).stderr
    assert "no figure 'mio'" in refusal(*command, "--fail-under", "mio=1", status=2)


def test_the_cvat_archive_gives_back_the_classes(clip, tmp_path):
    (tmp_path / "t.csv").write_text("".join(f"c:{n},{30 * n},0,0\n" for n in range(8)))
    video = save_video(tmp_path / "clip.mp4", clip.pictures)
    vidseg(
        "segment-vgs",
        video,
        "--scores",
        clip.scores,
        "--classes",
        tmp_path / "t.csv",
        "-o",
        tmp_path / "out",
    )
    for _ in range(2):
        vidseg("export", tmp_path / "out", "-o", tmp_path / "cvat.zip")
    with zipfile.ZipFile(tmp_path / "cvat.zip") as archive:
        assert archive.read("ImageSets/Segmentation/default.txt").split()[4] == b"frame_000004"
        lines = [line.split(":") for line in archive.read("labelmap.txt").decode().splitlines()[1:]]
        picture = np.asarray(
            Image.open(io.BytesIO(archive.read("SegmentationClass/frame_000004.png"))).convert(
                "RGB"
            )
        )
    names = {colour: name for name, colour, _, _ in lines}
    assert names["0,0,0"] == "background"
    found = [names[",".join(map(str, colour))] for colour in picture.reshape(-1, 3)]
    assert found == [f"c_{label}" for label in read_pictures(tmp_path / "out")[4].ravel()]


def test_masks_load_as_other_tools_load_them(clip, tmp_path):
    """mmsegmentation, DAVIS and Cityscapes' scripts all take the array of a Pillow image."""
    scores = np.zeros((12, 19, 3, 4), np.float32)
    scores[:, 13] = 9
    np.save(tmp_path / "cars.npy", scores)
    command = [
        "segment-vgs",
        clip.frames,
        "--scores",
        tmp_path / "cars.npy",
        "-o",
        tmp_path / "out",
    ]
    for options, mode, value in (
        (["--classes=cityscapes19"], "P", 13),
        (["--classes=cityscapes19", "--style=grey"], "L", 13),
        (["--classes=cityscapes19-ids", "--style=ids"], "L", 26),
    ):
        vidseg(*command, *options)
        picture = Image.open(tmp_path / "out" / "000000.png")
        assert (picture.mode, np.unique(picture).tolist(), np.shape(picture)) == (
            mode,
            [value],
            (120, 160),
        )
