"""The systems that vidseg is measured against. They come from the `bench` extra."""

import gco
import numpy as np
from pydensecrf.densecrf import DenseCRF2D

from scripts.measuring import timed

DENSE_CRF_YARDSTICK = (80, 13, 10)


def dense_crf(frame, scores, parameters=DENSE_CRF_YARDSTICK):
    """Labels from full-size log-probabilities, and the seconds from unaries in memory."""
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
