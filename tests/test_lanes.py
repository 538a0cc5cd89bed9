"""The compiled vector operations against their NumPy definitions."""

import numpy as np
import pytest

from vidseg_cli.kernels import kernel
from vidseg_cli.lanes import (
    bits,
    convert,
    count_bits,
    first_bit,
    higher,
    load,
    lower,
    lowest,
    select,
    spread,
    store,
)


@kernel
def exercise(first, second, out):
    one, other = load(first, 3, 16), load(second, 1, 16)
    store(out, 0, one + other * 3 - 2)
    store(out, 16, select(one > other, lower(one, 50), higher(other, 60)))
    store(out, 32, select(one < other, spread(first[0], 16), 7 - other))
    store(out, 48, convert(one, np.float32) / 4)
    whole = convert(one, np.int32)
    store(out, 64, ((whole << 3) >> 1) & 0x3F0 | 1)
    return (
        lowest(whole),
        count_bits(bits(one > other)),
        bits(one != other),
        first_bit(bits(one == first[9])),
    )


@pytest.mark.parametrize("kind", [np.uint8, np.int16, np.uint16, np.int32, np.float32])
def test_compiled_lanes_match_numpy(kind):
    first, second = np.random.default_rng(0).integers(-100, 120, (2, 20)).astype(kind)
    second[4] = first[6]
    compiled, plain = np.zeros((2, 80), np.float32)
    assert exercise(first, second, compiled) == exercise.py_func(first, second, plain)
    np.testing.assert_array_equal(compiled, plain)
