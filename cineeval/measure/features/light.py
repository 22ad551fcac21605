"""F5: brightness, colour temperature, contrast, key, and the light's quality and direction."""

from typing import Literal

import numpy as np

from cineeval.measure.analysis import Light
from cineeval.measure.timeline import Floats
from cineeval_kernels import light as column

# The method's bands.
WARM_OVER_RATIO, COOL_UNDER_RATIO = 1.3, 0.8
HIGH_KEY_OVER, LOW_KEY_UNDER = 0.6, 0.4
HARD_OVER_RATIO, SOFT_UNDER_RATIO = 5.0, 3.0
# Below this brightness the ratio of red to blue is the ratio of two noises.
NEAR_BLACK_BRIGHTNESS = 0.04
# Keeps a ratio finite when its denominator is pure black.
FLOOR_LEVELS = 1.0

_NINTHS = ("top_left", "top", "top_right", "left", "center", "right", "bottom_left", "bottom", "bottom_right")


def light_of(statistics: Floats) -> Light:
    """From rows of `Looks.light`. Levels are averaged before ratios, so that one dark frame sways nothing."""
    mean = statistics.mean(axis=0, dtype=np.float64).tolist()
    brightness = mean[column.VALUE] / 255
    red_blue = max(mean[column.RED], FLOOR_LEVELS) / max(mean[column.BLUE], FLOOR_LEVELS)
    ratio = max(mean[column.BRIGHTEST_FIFTH], FLOOR_LEVELS) / max(mean[column.DARKEST_FIFTH], FLOOR_LEVELS)
    temperature: Literal["warm", "cool", "neutral"] = "neutral"
    if brightness >= NEAR_BLACK_BRIGHTNESS:
        temperature = (
            "warm" if red_blue > WARM_OVER_RATIO else "cool" if red_blue < COOL_UNDER_RATIO else "neutral"
        )
    return Light(
        brightness=round(brightness, 4),
        red_blue_ratio=round(red_blue, 4),
        global_contrast=round(mean[column.GREY_RANGE] / 255, 4),
        local_contrast=round(mean[column.GREY_STD] / 255, 4),
        light_ratio=round(ratio, 3),
        temperature=temperature,
        key="high" if brightness > HIGH_KEY_OVER else "low" if brightness < LOW_KEY_UNDER else "mid",
        quality="hard" if ratio > HARD_OVER_RATIO else "soft" if ratio < SOFT_UNDER_RATIO else "medium",
        source=_NINTHS[int(np.argmax(mean[column.NINTHS :]))],
    )
