import numpy as np
import pytest
from helpers import read_ids, read_pictures, vidseg

from vidseg_cli.api import VgsSettings, VidsegError, segment_crf, segment_vgs


def through_one_buffer(arrays):
    buffer = np.empty_like(arrays[0])
    for array in arrays:
        buffer[:] = array
        yield buffer


def test_labels_are_those_of_the_command(clip, tmp_path):
    keys = {number: clip.masks[number] for number in (0, 5, 11)}
    cases = [
        (["--scores", clip.scores], {"scores": through_one_buffer(clip.logits)}),
        (
            ["--model", clip.model, "--keyframes", clip.few],
            {"model": clip.model, "keyframes": keys},
        ),
    ]
    for options, arguments in cases:
        vidseg("segment-vgs", clip.frames, "-o", tmp_path / "out", *options)
        labels = list(segment_vgs(through_one_buffer(clip.pictures), **arguments))
        np.testing.assert_array_equal(labels, read_pictures(tmp_path / "out"))


@pytest.mark.parametrize("tubes", [None, 30, 3000])
def test_tubes_are_those_of_the_command(clip, tmp_path, tubes):
    vidseg(
        "segment-crf", clip.frames, "-o", tmp_path / "out", *([f"--tubes={tubes}"] if tubes else [])
    )
    found = list(segment_crf(through_one_buffer(clip.pictures), tubes=tubes))
    np.testing.assert_array_equal(found, read_ids(tmp_path / "out"))


def test_a_causal_stream_answers_each_frame_before_it_asks_for_the_next(clip):
    frames = iter(clip.pictures)
    labels = segment_vgs(frames, clip.logits, settings=VgsSettings(look_ahead=0), threads=1)
    next(labels), next(labels)
    assert len(list(frames)) == 10


def test_no_frames_give_no_labels():
    assert not [*segment_vgs([], []), *segment_crf([]), *segment_crf([], tubes=3)]


def test_bad_arrays_are_named(clip):
    cases = {
        "frame 0: is float64": lambda: segment_crf([clip.pictures[0] / 255]),
        "scores end first": lambda: segment_vgs(clip.pictures, clip.logits[:3]),
        "frames end first": lambda: segment_vgs(clip.pictures[:3], clip.logits),
        "keyframe 1: holds": lambda: segment_vgs(
            clip.pictures, clip.logits, keyframes={1: clip.masks[1] + 9}
        ),
        "keyframe 50": lambda: segment_vgs(
            clip.pictures, clip.logits, keyframes={50: clip.masks[1]}
        ),
        "exactly one": lambda: segment_vgs(clip.pictures),
    }
    for message, call in cases.items():
        with pytest.raises(VidsegError, match=message):
            list(call())
