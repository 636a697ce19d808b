"""J48's arithmetic: its tolerance, its majority rule and the entropy term φ(x) = x·log2(x)."""

import math

import numpy as np

from mlplug.jit import inner_kernel

EPS = 1e-6
# Tabulated entropies are integers in this unit, so that their sums do not depend on the order.
FIXED_ONE = 2.0**32

_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_SERIES = tuple(2 / math.log(2) / odd for odd in range(19, 0, -2))


@inner_kernel(fastmath={"contract"})
def phi(x: float) -> float:
    """The logarithm is spelt out, to full precision, because loops over libm do not vectorise."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    z = (mantissa - 1) / (mantissa + 1)
    series = 0.0
    for coefficient in _SERIES:
        series = series * (z * z) + coefficient
    return 0.0 if x < EPS else x * (exponent + z * series)


def tabulate_phi(count: int) -> np.ndarray:
    """φ(0) … φ(count), in units of 1 / FIXED_ONE."""
    x = np.arange(count + 1)
    return np.rint(x * np.log2(np.maximum(x, 1)) * FIXED_ONE).astype(np.int64)


@inner_kernel
def majority(class_weights: np.ndarray) -> int:
    """The heaviest class. The first one wins a near tie."""
    winner, record = 0, 0.0
    for label in range(len(class_weights)):
        if class_weights[label] - record > EPS:
            winner, record = label, class_weights[label]
    return winner


@inner_kernel
def gain_ratio(gain: float, split_information: float, weight: float) -> float:
    return 0.0 if abs(split_information) < EPS else gain * weight / split_information
