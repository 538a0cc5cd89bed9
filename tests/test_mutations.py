"""Damaged files give a result or one clear line: no traceback, crash or hang."""

import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from helpers import ROOT, save_pictures, save_video, vidseg

from vidseg_cli.cli import main

TOKENS = [
    b"null",
    b"-1",
    b"1e999",
    b"nan",
    b"[]",
    b"{}",
    b'"',
    b"\n",
    b":",
    b"\0",
    b"9" * 30,
    b"&a [*a]",
]


def mutated(content, random):
    content = bytearray(content)
    for _ in range(random.integers(1, 4)):
        reach = min(len(content), random.choice([130, len(content)]))  # Headers matter most.
        at, length = random.integers(reach + 1), random.integers(1, 6)
        match random.integers(5):
            case 0:
                del content[at : at + random.choice([length, len(content)])]
            case 1:
                content[at : at + length] = TOKENS[random.integers(len(TOKENS))]
            case 2:
                content[at:at] = content[max(at - 20, 0) : at]
            case _:
                content[at : at + 1] = random.bytes(1)
    return content


@pytest.fixture(scope="module")
def originals(clip, tmp_path_factory):
    root = tmp_path_factory.mktemp("originals")
    frames = save_pictures(root / "frames", [each[::4, ::4] for each in clip.pictures[:2]])
    save_video(root / "clip.mp4", [each[::4, ::4].copy() for each in clip.pictures[:2]])
    np.save(root / "scores.npy", clip.logits[:2, :, :6, :8])
    shutil.copy(ROOT / "configs" / "paper-vgs.yaml", root / "config.yaml")
    shutil.copy(clip.classes, root / "table.yaml")
    shutil.copy(clip.model, root / "model.npz")
    (root / "table.csv").write_text("name,r,g,b\n" + "".join(f"c{n},{n},9,9\n" for n in range(8)))
    for name in ("masks", "masks.mkv"):
        vidseg("segment-vgs", frames, "--scores", root / "scores.npy", "-o", root / name)
    vidseg("segment-crf", frames, "-o", root / "tubes")
    return root


SEGMENT = "segment-vgs frames --scores scores.npy -o out"


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("config.yaml", f"{SEGMENT} -c config.yaml"),
        ("table.yaml", f"{SEGMENT} --classes table.yaml"),
        ("table.csv", f"{SEGMENT} --classes table.csv"),
        ("scores.npy", SEGMENT),
        ("frames/000001.png", SEGMENT),
        ("clip.mp4", "segment-crf clip.mp4 -o out"),
        ("model.npz", "segment-vgs frames --model model.npz -o out"),
        ("masks/vidseg.json", "evaluate masks masks.mkv"),
        ("masks/vidseg.json", "segment-vgs frames --scores scores.npy -o masks --skip-existing"),
        ("masks/000001.png", "evaluate masks masks.mkv"),
        ("masks.mkv", "evaluate masks.mkv masks"),
        ("tubes/000001.png", "evaluate tubes --frames frames"),
    ],
)
def test_mutations(originals, tmp_path, monkeypatch, name, command):
    monkeypatch.chdir(shutil.copytree(originals, tmp_path / "copy"))
    content, random, refused = (originals / name).read_bytes(), np.random.default_rng(0), 0
    for _ in range(40):
        (tmp_path / "copy" / name).write_bytes(mutated(content, random))
        result = CliRunner().invoke(main, [*command.split(), "-q"], catch_exceptions=False)
        assert "internal fault" not in result.stderr
        assert len(result.stderr.splitlines()) == bool(result.exit_code)
        refused += bool(result.exit_code)
    assert refused


def test_a_model_with_wild_numbers_is_refused_or_harmless(clip, originals, tmp_path):
    """Changes that get past the archive's checksums."""
    random = np.random.default_rng(0)
    for _ in range(60):
        arrays = dict(np.load(clip.model))
        raw = arrays[random.choice(list(arrays))].reshape(-1).view(np.uint8)
        raw[random.integers(len(raw), size=2)] = random.integers(256, size=2)
        np.savez(tmp_path / "model.npz", **arrays)
        command = [
            "segment-vgs",
            originals / "frames",
            "--model",
            tmp_path / "model.npz",
            "-o",
            tmp_path / "out",
        ]
        result = CliRunner().invoke(main, list(map(str, command)), catch_exceptions=False)
        assert not result.exit_code or "model.npz: " in result.stderr
