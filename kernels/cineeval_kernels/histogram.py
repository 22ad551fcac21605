"""F1: the hue-saturation histogram, with OpenCV's 8-bit HSV scales, and the correlation of two."""

import numpy as np

from cineeval_kernels._jit import kernel
from cineeval_kernels.arrays import Bytes, Ints

HUE_BINS = 50
SATURATION_BINS = 60
BINS = HUE_BINS * SATURATION_BINS


@kernel
def hue_saturation(rgb: Bytes, hues: Ints, saturations: Ints) -> None:
    """Hue (0-179) and saturation (0-255) of each pixel of three flat planes."""
    reds, greens, blues = rgb[0], rgb[1], rgb[2]
    one, half = np.float32(1), np.float32(0.5)
    for i in range(len(hues)):
        red, green, blue = np.int32(reds[i]), np.int32(greens[i]), np.int32(blues[i])
        value = max(red, max(green, blue))
        spread = np.int32(value - min(red, min(green, blue)))
        if value == red:
            sixths = np.int32(green - blue + 6 * spread)
        elif value == green:
            sixths = np.int32(blue - red + 2 * spread)
        else:
            sixths = np.int32(red - green + 4 * spread)
        hue = np.int32(np.float32(30) * np.float32(sixths) / max(np.float32(spread), one) + half)
        hues[i] = hue - 180 if hue >= 180 else hue
        saturations[i] = np.int32(np.float32(255) * np.float32(spread) / max(np.float32(value), one) + half)


@kernel
def count_bins(hues: Ints, saturations: Ints, counts: Ints) -> None:
    for i in range(BINS):
        counts[i] = 0
    for i in range(len(hues)):
        row = np.uint32(hues[i] * HUE_BINS) // np.uint32(180)
        counts[np.uint32(row * SATURATION_BINS + (saturations[i] * SATURATION_BINS >> 8))] += 1


@kernel
def correlate(first: Ints, second: Ints) -> float:
    """Pearson's correlation; 1 when either has no variance, as in OpenCV."""
    sum_a = sum_b = sum_aa = sum_bb = sum_ab = 0
    for i in range(len(first)):
        a, b = first[i], second[i]
        sum_a += a
        sum_b += b
        sum_aa += a * a
        sum_bb += b * b
        sum_ab += a * b
    count = len(first)
    variances = float(count * sum_aa - sum_a * sum_a) * float(count * sum_bb - sum_b * sum_b)
    return float((count * sum_ab - sum_a * sum_b) / np.sqrt(variances)) if variances > 0 else 1.0
