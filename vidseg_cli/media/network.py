"""A segmentation network in an ONNX file."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from vidseg_cli.arrays import Array
from vidseg_cli.errors import InputError, UsageError, blaming
from vidseg_cli.media.frames import require
from vidseg_cli.media.settings import NetworkSettings

_ELEMENTS = {
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
    "tensor(double)": np.float64,
    "tensor(uint8)": np.uint8,
}


class Network:
    """Each call runs on one thread, and several may run at once."""

    def __init__(self, path: Path, settings: NetworkSettings) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise UsageError("--onnx needs ONNX Runtime: install vidseg's onnx extra") from None
        require(path)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        with blaming(
            path, "cannot be loaded as an ONNX network", Exception
        ):  # Its errors share no base.
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._path, self._settings, inputs = path, settings, self._session.get_inputs()
        shape: Any = inputs[0].shape if len(inputs) == 1 and inputs[0].type in _ELEMENTS else ()
        if len(shape) != 4 or 3 not in (shape[1], shape[3]):
            found = ", ".join(f"{each.type} {each.shape}" for each in inputs)
            raise InputError(
                f"{path}: must take one batch of 3-channel pictures, but takes {found}"
            )
        self._input, self._channels_first = inputs[0], shape[1] == 3
        own = [
            length if isinstance(length, int) and length > 0 else None
            for length in (shape[2:] if self._channels_first else shape[1:3])
        ]
        wanted = settings.height, settings.width
        if any(
            fixed and given and fixed != given for fixed, given in zip(own, wanted, strict=True)
        ):
            raise UsageError(
                f"{path}: takes {own[1]}x{own[0]} only; leave out network.width and network.height"
            )
        self._height, self._width = own[0] or wanted[0], own[1] or wanted[1]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = settings.output or outputs[0]
        if self._output not in outputs:
            raise UsageError(f"{path}: has no output {self._output!r}, only {', '.join(outputs)}")

    def scores(self, frame: Array) -> Array:
        settings, element = self._settings, _ELEMENTS[self._input.type]
        size = self._width or frame.shape[1], self._height or frame.shape[0]
        picture = cv2.resize(
            frame,
            size,
            interpolation=cv2.INTER_AREA if size[0] < frame.shape[1] else cv2.INTER_LINEAR,
        )
        if settings.channels == "bgr":
            picture = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
        if element is not np.uint8:
            levels = (np.arange(256)[:, None, None] / settings.scale - settings.mean) / settings.std
            picture = cv2.LUT(picture, levels.astype(np.float32))
        batch = np.ascontiguousarray(
            picture.transpose(2, 0, 1) if self._channels_first else picture, element
        )[None]
        with blaming(
            self._path,
            f"fails on {size[0]}x{size[1]}; see network.width and network.height",
            Exception,
        ):
            return np.asarray(self._session.run([self._output], {self._input.name: batch})[0])
