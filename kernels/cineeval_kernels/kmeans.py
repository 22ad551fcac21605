"""F6: k-means over pixels."""

import numpy as np

from cineeval_kernels._jit import kernel
from cineeval_kernels.arrays import Floats, Ints

_MAX_ROUNDS = 20


@kernel
def refine_clusters(rgb: Floats, centres: Floats, labels: Ints, sums: Floats) -> None:
    """Lloyd's rounds on three flat planes, moving `centres` (k, 3) and filling `labels`.

    `sums` (k, 4) ends with each cluster's colour totals and size.
    """
    reds, greens, blues = rgb[0], rgb[1], rgb[2]
    for _ in range(_MAX_ROUNDS):
        for cluster in range(len(centres)):
            sums[cluster, 0] = sums[cluster, 1] = sums[cluster, 2] = sums[cluster, 3] = 0
        moved = False
        for i in range(len(labels)):
            nearest, least = 0, np.float32(np.inf)
            for cluster in range(len(centres)):
                red, green = reds[i] - centres[cluster, 0], greens[i] - centres[cluster, 1]
                blue = blues[i] - centres[cluster, 2]
                distance = red * red + green * green + blue * blue
                if distance < least:
                    nearest, least = cluster, distance
            moved |= labels[i] != nearest
            labels[i] = nearest
            sums[nearest, 0] += reds[i]
            sums[nearest, 1] += greens[i]
            sums[nearest, 2] += blues[i]
            sums[nearest, 3] += 1
        for cluster in range(len(centres)):
            if sums[cluster, 3]:
                for channel in range(3):
                    centres[cluster, channel] = sums[cluster, channel] / sums[cluster, 3]
        if not moved:
            break
