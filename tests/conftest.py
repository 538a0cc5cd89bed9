import logging
from itertools import islice
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from helpers import QUICK_TRAINING, save_pictures, save_scores, vidseg

from vidseg_cli.jobs import street

logging.getLogger(
    "vidseg_cli.kernel_cache"
).disabled = True  # Any test may be the first to compile.


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Twelve frames of the demo's street at half size, their truth, and a small model."""
    root = tmp_path_factory.mktemp("clip")
    pairs = [
        (frame[::2, ::2].copy(), mask[::2, ::2].copy())
        for frame, mask in islice(street.street_clip(), 12)
    ]
    pictures, masks = map(list, zip(*pairs, strict=True))
    classes = root / "classes.yaml"
    classes.write_text(f"classes: [{', '.join(street.CLASSES)}]")
    frames, truth = save_pictures(root / "frames", pictures), save_pictures(root / "truth", masks)
    few = save_pictures(root / "few", {f"{n:06d}": masks[n] for n in (0, 5, 11)})
    model = root / "model.npz"
    vidseg("train-pbt", frames, few, "--classes", classes, "-o", model, *QUICK_TRAINING)
    random = np.random.default_rng(0)
    shares = [
        cv2.resize(np.eye(8, dtype="f4")[mask], (40, 30), interpolation=cv2.INTER_AREA)
        for mask in masks
    ]
    logits = np.float32(
        [4 * each.transpose(2, 0, 1) + random.normal(0, 1, (8, 30, 40)) for each in shares]
    )
    return SimpleNamespace(
        logits=logits,
        scores=save_scores(root / "scores", logits),
        pictures=pictures,
        masks=masks,
        frames=frames,
        truth=truth,
        few=few,
        classes=classes,
        model=model,
    )
