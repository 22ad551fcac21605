"""What the one pass leaves behind: a row for each frame, and a row for each sample of the costly signals.

Everything is upright and inside the black bars. Grey levels run from 0 to 255 whatever the file's range.
Columns that compare two frames describe the step *into* a frame; frame 0 has a step of no change.
"""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]
Indices = NDArray[np.int64]

# Columns of `Frames.motion`. They describe the content; the camera moves the other way.
SHIFT_X, SHIFT_Y, ZOOM, ROLL, MISFIT = range(5)
# A thumbnail that varies by less than this many grey levels shows nothing: it is black, white or one colour.
BLANK_STD = 1.5
# Watermarks and subtitles stay on through a fade. They keep to these shares of the top and bottom,
MARK_MARGINS = (0.15, 0.25)
# and are too small to move the mean level by more than this, or to give the frame more contrast than this.
MARK_LEVELS, MARKED_STD = 5, 25
# Square roots of counts times this just fit a byte: there are at most 128 x 128 pixels.
HISTOGRAM_SCALE = 255 / 128


@dataclass(frozen=True)
class Frames:
    """A row for each frame."""

    luma: Bytes  # (frames, height, width), 64 pixels on the long side
    chroma: Bytes  # (frames, 2, height // 4, width // 4): U and V round 128
    mean: Floats  # of `luma`
    std: Floats
    sharpness: Floats  # Laplacian variance at 320 pixels
    correlation: Floats  # F1, with the frame before
    difference: Floats  # mean absolute difference of `luma` from the frame before
    residual: Floats  # the same, along the optical flow
    edge_change: Floats  # how much edges differ along the flow, above all where they differ most
    motion: Floats  # (frames, 5): shift right and down in diagonals, growth, clockwise radians, misfit
    kept: NDArray[np.bool_]  # whether the pass keeps a still of it when asked for stills


@dataclass(frozen=True)
class Flows:
    """Optical flow at 160 pixels, about six times a second."""

    frame: Indices
    # (samples, 3, rows, columns), from the sample before, which may lie across a cut; the first is zero.
    # The planes are the content's shift right and down in diagonals, and how firmly texture fixes it.
    field: NDArray[np.float16]
    x: Floats  # (columns,): each point's place right of the centre, in diagonals
    y: Floats  # (rows,): and below it


@dataclass(frozen=True)
class Looks:
    """Light, colour and focus: four times a second, and after each sudden change."""

    frame: Indices
    light: Floats  # as `cineeval_kernels.light` lays it out
    histogram: NDArray[np.object_]  # F1's bins, as `packed_histogram` gives them
    pixels: Bytes  # (looks, 3, rows, columns): real RGB pixels on an even grid
    laplacian: Floats  # (looks, 8, 8), at 320 pixels
    gradient: Floats  # (looks, 8, 8): mean squared steps between neighbours, at 320 pixels
    margins: Floats  # (looks, 2, 3), of the stored frame, as `scan.bars.measure_margins` lays them out

    def counts(self, look: int) -> NDArray[np.int32]:
        """A look's histogram, to scale."""
        return np.square(np.frombuffer(zlib.decompress(self.histogram[look]), np.uint8).astype(np.int32))


def packed_histogram(counts: NDArray[np.int32]) -> bytes:
    """Compressed, since most bins are empty and few looks are ever compared."""
    roots = np.sqrt(counts, dtype=np.float32) * HISTOGRAM_SCALE + 0.5
    return zlib.compress(roots.astype(np.uint8).tobytes(), level=1)


@dataclass(frozen=True)
class Timeline:
    times_s: NDArray[np.float64]  # when each frame starts, then when the last one ends
    frames: Frames
    flows: Flows
    looks: Looks
    # Where the encoder started afresh, and its noise changes at once. None if it does so at every frame.
    keyframes: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.times_s) - 1

    @property
    def fps(self) -> float:
        return len(self) / float(self.times_s[-1])

    @cached_property
    def is_blank(self) -> NDArray[np.bool_]:
        from cineeval_kernels.difference import mean_and_std  # Numba loads only once the workers have started

        frames = self.frames
        is_blank = frames.std < BLANK_STD
        is_dim = (np.minimum(frames.mean, 255 - frames.mean) < MARKED_STD) & (frames.std < MARKED_STD)
        top, bottom = (round(share * frames.luma.shape[1]) for share in MARK_MARGINS)
        for frame in np.flatnonzero(is_dim & ~is_blank).tolist():
            mean, std = mean_and_std(frames.luma[frame, top:-bottom])
            is_blank[frame] = std < BLANK_STD / 2 and abs(mean - frames.mean[frame]) < MARK_LEVELS
        return is_blank

    def time_s(self, frame: int) -> float:
        """When a frame starts, rounded to the microsecond for results."""
        return round(float(self.times_s[frame]), 6)

    def frames_in(self, duration_s: float) -> int:
        """How many frames last that long on average; at least one."""
        return max(1, round(duration_s * self.fps))

    def looks_in(self, first_frame: int, end_frame: int) -> slice:
        """The looks within a range of frames or, if it is too short to hold one, the last look before it."""
        first, end = np.searchsorted(self.looks.frame, (first_frame, end_frame)).tolist()
        return slice(first, end) if end > first else slice(first - 1, first)
