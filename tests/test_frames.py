"""Videos and folders as they really come."""

from fractions import Fraction

import numpy as np
import pytest
from helpers import save_pictures, save_video, texture
from PIL import Image

from vidseg_cli.errors import InputError
from vidseg_cli.media.frames import open_frames
from vidseg_cli.media.naming import sequence_names

PICTURES = [texture(seed, 33, 47) for seed in range(20)]


def loaded(path):
    return [entry.load() for entry in open_frames(path)]


def test_a_folder_is_read_in_natural_order_without_its_litter(tmp_path):
    for stem, suffix in (("f10", ".png"), ("f2", ".JPG"), ("f1", ".bmp"), (".f0", ".png")):
        save_pictures(tmp_path, {stem: PICTURES[0]}, suffix)
    (tmp_path / "Thumbs.db").write_text("x")
    assert [entry.stem for entry in open_frames(tmp_path)] == ["f1", "f2", "f10"]


def test_two_files_with_one_stem_are_an_error(tmp_path):
    for suffix in (".png", ".jpg"):
        save_pictures(tmp_path, PICTURES[:1], suffix)
    with pytest.raises(InputError, match="name the same frame"):
        open_frames(tmp_path)


def test_every_kind_of_still_becomes_rgb(tmp_path):
    grey = PICTURES[0][..., 0]
    plain = Image.fromarray(grey)
    kinds = [
        plain,
        plain.convert("RGBA"),
        plain.convert("P"),
        Image.fromarray(grey.astype(np.uint16) * 257),
    ]
    for frame in loaded(save_pictures(tmp_path, kinds)):
        np.testing.assert_array_equal(frame, np.dstack([grey] * 3))


def test_exif_orientation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(PICTURES[0]).save(tmp_path / "a.png", exif=exif)
    np.testing.assert_array_equal(loaded(tmp_path)[0], np.rot90(PICTURES[0], -1))


def test_a_rotated_video_is_read_upright(tmp_path):
    path = save_video(tmp_path / "a.mov", PICTURES[:2], "png", "rgb24", rotation=-90)
    np.testing.assert_array_equal(loaded(path)[1], np.rot90(PICTURES[1], -1))


def test_variable_rate_gives_each_frame_once_with_its_time(tmp_path):
    times = [500, 540, 1500, 1510, 4000]
    entries = list(open_frames(save_video(tmp_path / "a.mkv", PICTURES[:5], times=times)))
    assert [entry.time for entry in entries] == [Fraction(time, 1000) for time in times]


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "options"),
    [
        ("a.mp4", "libx264", "yuv444p", {"movflags": "faststart"}),
        ("a.mkv", "libx264", "yuv444p10le", {}),
        ("a.avi", "mjpeg", "yuvj444p", {}),
    ],
)
def test_a_truncated_video_fails(tmp_path, name, codec, pixels, options):
    path = save_video(tmp_path / name, PICTURES, codec, pixels, options=options)
    assert len(loaded(path)) == len(PICTURES)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match=f"{name}.*truncated"):
        loaded(path)


@pytest.mark.parametrize(
    ("stems", "names"),
    [
        (
            ["0001TP_0010", "0001TP_0040", "Seq05VD_f00", "Seq05VD_f30"],
            ["0001TP"] * 2 + ["Seq05VD"] * 2,
        ),
        (
            ["ulm_01_07_leftImg8bit", "ulm_01_08_leftImg8bit", "ulm_02_01_leftImg8bit"],
            ["ulm_01"] * 2 + ["ulm_02"],
        ),
        (["1305.95", "1306.01"], ["", ""]),
        (["1_0.03", "2_0.07", "3_0.10", "4_0.13"], [""] * 4),
    ],
)
def test_sequences_are_told_by_name(stems, names):
    assert sequence_names(stems) == names
