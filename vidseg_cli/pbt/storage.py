"""A classifier as named arrays. Kernels trust their indices, so all are checked on the way in."""

from collections.abc import Mapping
from itertools import count, takewhile

import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.pbt.channels import CHANNELS
from vidseg_cli.pbt.classifier import Classifier, Stage
from vidseg_cli.pbt.features import MAX_RADIUS, REACH, Pool
from vidseg_cli.pbt.forest import LEAF, Forest
from vidseg_cli.pbt.settings import MAX_DEPTH, MAX_FEATURES, MAX_SIDE, MAX_STAGES

# Each array of a stage, with its stored type and its number of axes.
_LAYOUT = {
    "side": (np.int32, 0),
    "ambiguity": (np.float64, 0),
    "planes": (np.int16, 2),
    "probes": (np.int16, 3),
    "roots": (np.int32, 1),
    "child": (np.int32, 1),
    "histogram": (np.float16, 2),
    "bias": (np.float32, 1),
    "first_stump": (np.int32, 1),
    "feature": (np.uint16, 1),
    "threshold": (np.uint8, 1),
    "vote": (np.int16, 1),
}


def to_arrays(classifier: Classifier) -> dict[str, Array]:
    arrays = {}
    for number, stage in enumerate(classifier.stages):
        parts = stage._asdict() | stage.pool._asdict() | stage.forest._asdict()
        for name, (kind, _) in _LAYOUT.items():
            arrays[f"stage{number}_{name}"] = np.asarray(parts[name], kind)
    return arrays


def from_arrays(arrays: Mapping[str, Array], classes: int) -> Classifier:
    """Raises ValueError if the arrays are not those of a classifier."""
    numbers = list(takewhile(lambda number: f"stage{number}_side" in arrays, count()))
    _require(
        0 < len(numbers) <= MAX_STAGES and len(arrays) == len(numbers) * len(_LAYOUT), "stages"
    )
    return Classifier(tuple(_stage(arrays, number, classes) for number in numbers))


def _stage(arrays: Mapping[str, Array], number: int, classes: int) -> Stage:
    parts = {}
    for name, (kind, axes) in _LAYOUT.items():
        part = arrays.get(f"stage{number}_{name}", np.empty(0, bool))
        _require(part.dtype == kind and part.ndim == axes and np.isfinite(part).all(), name)
        parts[name] = np.array(part, np.float32 if kind is np.float16 else kind, order="C")
    pool = Pool(*(parts[name] for name in Pool._fields))
    forest = Forest(*(parts[name] for name in Forest._fields))
    side, ambiguity = int(parts["side"]), float(parts["ambiguity"])
    _require(1 <= side <= MAX_SIDE and 0 <= ambiguity < 0.5, "settings")
    _check_pool(pool, CHANNELS + (2 * classes if number else 0))
    _check_forest(forest, len(pool.probes), classes)
    return Stage(side, ambiguity, pool, forest)


def _check_pool(pool: Pool, channels: int) -> None:
    planes, probes = pool
    _require(planes.shape[1] == 3 and len(planes) <= 2 * len(probes), "planes")
    _require(_within(planes[:, 0], channels) and _within(planes[:, 1:], MAX_RADIUS + 1), "planes")
    _require(probes.shape[1:] == (2, 3) and 0 < len(probes) <= MAX_FEATURES, "probes")
    offsets = probes[..., 1:].astype(int) + REACH
    _require(_within(probes[..., 0], len(planes)) and _within(offsets, 2 * REACH + 1), "probes")


def _check_forest(forest: Forest, features: int, classes: int) -> None:
    nodes, stumps = len(forest.child), len(forest.vote)
    _require(forest.histogram.shape == (nodes, classes) and len(forest.bias) == nodes, "nodes")
    _require(_within(forest.histogram, 1.01), "histograms")
    _require(len(forest.feature) == len(forest.threshold) == stumps, "stumps")
    _require(_within(forest.feature, features) and len(forest.first_stump) == nodes + 1, "stumps")
    _require(
        _within(forest.first_stump, stumps + 1)
        and _within(np.diff(forest.first_stump), stumps + 1),
        "stumps",
    )
    level, reached = forest.roots.astype(int), []
    for _ in range(MAX_DEPTH + 1):
        _require(_within(level, nodes) and len(level) <= nodes, "trees")
        reached.append(level)
        first = forest.child[level][forest.child[level] != LEAF].astype(int)
        level = np.concatenate([first, first + 1])
    each_once = np.array_equal(np.sort(np.concatenate(reached)), np.arange(nodes))
    _require(nodes > 0 and each_once and not len(level), "trees")


def _within(values: Array, end: float) -> bool:
    return bool(((values >= 0) & (values < end)).all())


def _require(holds: bool | np.bool, part: str) -> None:
    if not holds:
        raise ValueError(f"faulty {part}")
