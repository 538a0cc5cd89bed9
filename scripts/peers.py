"""The systems that vidseg is measured against. They come from the `bench` extra."""

import cv2
import gco
import numpy as np
from pydensecrf.densecrf import DenseCRF2D
from skimage.segmentation import slic

from scripts.measuring import timed
from vidseg_cli.vgs.cells import resample_scores

DENSE_CRF_YARDSTICK = (80, 13, 10)


def dense_crf(frame, scores, parameters=DENSE_CRF_YARDSTICK):
    """Labels from logits, and the seconds from unaries in memory."""
    scores = resample_scores(scores, frame.shape[:2], sharp=False)
    scores = scores - np.logaddexp.reduce(scores, axis=0)
    classes, height, width = scores.shape
    unaries = np.ascontiguousarray(-scores.reshape(classes, -1), np.float32)
    frame, (reach, colour_reach, weight) = frame.copy(), parameters

    def infer():
        crf = DenseCRF2D(width, height, classes)
        crf.setUnaryEnergy(unaries)
        crf.addPairwiseGaussian(sxy=3, compat=3)
        crf.addPairwiseBilateral(sxy=reach, srgb=colour_reach, rgbim=frame, compat=weight)
        return np.argmax(crf.inference(5), axis=0).reshape(height, width).astype(np.uint8)

    return timed(infer)


def alpha_expansion(energy, classes):
    """Labels for one of vidseg's energies, run to convergence, and the seconds that took."""
    terms = energy.costs[..., :classes], 1 - np.eye(classes), energy.down[:-1], energy.right[:, :-1]
    terms = [np.ascontiguousarray(term, np.int32) for term in terms]
    labels, seconds = timed(lambda: gco.cut_grid_graph(*terms, n_iter=-1, algorithm="expansion"))
    return labels.reshape(energy.right.shape), seconds


def slic_3d(video):
    """Supervoxels for (frames, height, width, 3), and the seconds that they took."""
    options = {"compactness": 20, "spacing": (0.5, 1, 1), "enforce_connectivity": False}
    return timed(lambda: slic(video, n_segments=560, **options))


def copy_along_flow(frames, keyframes):
    """Each frame takes the labels of the nearest keyframe, through chained full-size DIS flow."""
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    grey = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames]
    grid = np.float32(np.dstack(np.indices(grey[0].shape)[::-1]))
    sources, labels = dict.fromkeys(keyframes, grid), dict(keyframes)

    def nearest(number):
        return min(keyframes, key=lambda key: abs(key - number))

    def sample(picture, places, method):
        return cv2.remap(picture, places, None, method, borderMode=cv2.BORDER_REPLICATE)

    for number in sorted(range(len(frames)), key=lambda each: abs(nearest(each) - each)):
        if number not in keyframes:
            closer = number + np.sign(nearest(number) - number)
            step = grid + dis.calc(grey[number], grey[closer], None)
            sources[number] = sample(sources[closer], step, cv2.INTER_LINEAR)
            labels[number] = sample(keyframes[nearest(number)], sources[number], cv2.INTER_NEAREST)
    return [labels[number] for number in range(len(frames))]
