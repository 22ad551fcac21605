"""Comparing any two frames by their thumbnails."""

from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from cineeval.measure.scan.flow import FlowMeter
from cineeval.measure.timeline import MARK_MARGINS, Bytes, Floats, Frames
from cineeval_kernels.difference import differences

# Unrelated pictures reach about the first once flow has done its best, and soft ones never pass the second.
CHANCE_LIKENESS, BEYOND_CHANCE_LIKENESS = 0.25, 0.75
# One shot rarely falls under 0.4.
UNRELATED_LIKENESS = 0.35
# Above this, two frames plainly show the same thing.
SAME_LIKENESS = 0.5
# Frames whose edges correlate this well in place are one picture, and need no flow to say so.
SAME_EDGES_CORRELATION = 0.7
# A fixed banner or logo adds at least this to the correlation of the rest.
MARKED_EDGES_CORRELATION = 0.2
# Within a shot, tones and colours drift by less than this share of the contrast in a second.
SAME_TONES_GAP = 0.25
# An empty scene has less than the first share of the contrast that it has with something in it,
# and most of its points change by less than the second.
EMPTY_CONTRAST_SHARE, EMPTY_CHANGE_SHARE = 0.4, 0.25
# Something that passes close to the lens is gone within this time.
CROSSING_S = 0.5

# Edges are compared in cells, so that light may differ across the frame.
CELL_PX = 8
# The edge energy that rounding and noise leave in a flat cell.
CELL_NOISE = 128
# A cell counts in full once it has this share of the mean cell's energy: faint parts matter, flat ones don't.
FAINT_CELL_SHARE = 0.25
# Pictures are brought to this mean and contrast before flow, which would otherwise chase a change of light.
_EVEN_MEAN, _EVEN_STD = 112, 32


def edges(grey: Floats) -> Floats:
    """Steps across both diagonals of each 2x2 square, as a new axis before the rows."""
    *leading, height, width = grey.shape
    steps = np.empty((*leading, 2, height - 1, width - 1), np.float32)
    np.subtract(grey[..., 1:, 1:], grey[..., :-1, :-1], out=steps[..., 0, :, :])
    np.subtract(grey[..., 1:, :-1], grey[..., :-1, 1:], out=steps[..., 1, :, :])
    return steps


def halved(grey: Bytes | Floats) -> Floats:
    rows, columns = (side // 2 * 2 for side in grey.shape[-2:])
    tall = np.add(grey[..., 0:rows:2, :columns], grey[..., 1:rows:2, :columns], dtype=np.float32)
    return np.asarray((tall[..., 0::2] + tall[..., 1::2]) / 4, np.float32)


def cell_sums(values: Floats, cell_px: int) -> Floats:
    """Sums over near-square cells of the last two axes."""
    height, width = values.shape[-2:]
    return _cells(height, cell_px) @ values @ _cells(width, cell_px).T


@cache
def _cells(side_px: int, cell_px: int) -> Floats:
    """(cells, pixels) along one side: 1 where the pixel is in the cell."""
    cells = max(1, round(side_px / cell_px))
    return np.repeat(
        np.eye(cells, dtype=np.float32), np.diff(np.arange(cells + 1) * side_px // cells), axis=1
    )


def middle_rows(height: int) -> slice:
    """The rows that banners, logos and subtitles keep clear of."""
    top, bottom = (int(share * height) for share in MARK_MARGINS)
    return slice(top, height - bottom)


class Pictures:
    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        self._flow = FlowMeter(*frames.luma.shape[1:])
        self._likenesses: dict[tuple[int, int], float] = {}

    @cached_property
    def middle(self) -> "Pictures":
        """The same pictures without their top and bottom."""
        luma = self._frames.luma
        return Pictures(replace(self._frames, luma=luma[:, middle_rows(luma.shape[1])]))

    def likeness(self, first: int, second: int) -> float:
        """How well their edges correlate once motion is undone: 1 for one picture in any light, 0 for two."""
        if (first, second) not in self._likenesses:
            self._likenesses[first, second] = self._above_chance(first, second, (0, 0))
        return self._likenesses[first, second]

    def edge_correlation(self, first: int, second: int) -> float:
        """The same with nothing undone, which is much quicker."""
        own, other = edges(halved(self._frames.luma[[first, second]])).reshape(2, -1)
        return float(own @ other / np.sqrt((own @ own) * (other @ other) + 1))

    def likeness_at_any_shift(self, first: int, second: int) -> float:
        """The same, also trying a shift beyond the reach of flow, as in a whip pan."""
        likeness = self.likeness(first, second)
        if likeness >= SAME_LIKENESS:
            return likeness
        return max(likeness, self._above_chance(first, second, self._best_shift(first, second)))

    def likeness_under_marks(self, first: int, second: int) -> float:
        """The same, of the middle rows alone if all that stays in place is above and below them."""
        in_middle = self.middle.edge_correlation(first, second)
        is_marked = self.edge_correlation(first, second) - in_middle > MARKED_EDGES_CORRELATION
        return (self.middle if is_marked else self).likeness_at_any_shift(first, second)

    def is_entered(self, first: int, second: int) -> bool:
        """Whether one frame is an empty scene, and the other is that scene with something in it."""
        least, most = sorted(self._frames.std[[first, second]].tolist())
        change = np.subtract(self._frames.luma[first], self._frames.luma[second], dtype=np.float32)
        change = np.abs(change - np.median(change))  # the exposure may follow what enters
        return least < EMPTY_CONTRAST_SHARE * most and bool(np.median(change) < EMPTY_CHANGE_SHARE * most)

    def is_replaced(self, first: int, last: int, span: int) -> bool:
        """Whether one picture gives way to another between these frames, each lasting `span` frames beyond.

        Something that crosses the lens hides the picture too, but does not stay, and the picture comes back.
        """
        if self.is_entered(first, last):
            return False
        earlier, later = max(first - span, 0), min(last + span, len(self._frames.luma) - 1)
        return all(
            self.likeness(*pair) > UNRELATED_LIKENESS for pair in ((earlier, first), (last, later))
        ) and all(self.likeness(*pair) < SAME_LIKENESS for pair in ((first, last), (earlier, later)))

    def tone_gap(self, first: int, second: int) -> float:
        """How far their spreads of tone and colour lie apart, wherever things are, as a share of contrast."""
        pair = [first, second]
        luma = np.sort(self._frames.luma[pair].reshape(2, 1, -1), kind="stable").astype(np.float32)
        chroma = np.sort(self._frames.chroma[pair].reshape(2, 2, -1)).astype(np.float32)
        gap = sum(np.abs(one - other).mean(axis=1).sum() for one, other in (luma, chroma))
        return float(gap / max(self._frames.std[pair].mean(), 1))

    def _above_chance(self, first: int, second: int, shift: tuple[int, int]) -> float:
        """Flow can bend any soft picture into any other. Turned upside down, the second shows how far."""
        after = np.roll(self._frames.luma[second], shift, (0, 1))
        likeness = self._likeness(first, second, after, shift)
        if not CHANCE_LIKENESS < likeness < BEYOND_CHANCE_LIKENESS:
            return likeness
        chance = self._likeness(first, second, after[::-1, ::-1].copy(), (0, 0))
        excess = max(0, min(chance, likeness) - CHANCE_LIKENESS)
        return (likeness - excess) / (1 - excess)

    def _likeness(self, first: int, second: int, after: Bytes, shift: tuple[int, int]) -> float:
        before = self._frames.luma[first]
        flow = self._flow.between(self._evened(before, first), self._evened(after, second))
        undone = np.empty(before.shape, np.float32)
        differences(before, after, flow, undone)
        shared = tuple(
            slice(max(by, 0), side + min(by, 0)) for by, side in zip(shift, before.shape, strict=True)
        )
        both = edges(np.array([before[shared], undone[shared]], np.float32))
        products = np.concatenate([both * both, both[:1] * both[1:]])
        energies = cell_sums(products[:, 0] + products[:, 1], CELL_PX).reshape(3, -1)
        faint = FAINT_CELL_SHARE * energies[:2].mean(axis=1, keepdims=True) + CELL_NOISE
        weights = (energies[:2] / (energies[:2] + faint)).max(axis=0) + 1e-6
        own_energy, other_energy, product = energies + CELL_NOISE / 8
        return float(product / np.sqrt(own_energy * other_energy) @ weights / weights.sum())

    def _evened(self, grey: Bytes, frame: int) -> Bytes:
        gain = _EVEN_STD / max(self._frames.std[frame], 2)
        return np.asarray(np.clip((grey - self._frames.mean[frame]) * gain + _EVEN_MEAN, 0, 255), np.uint8)

    def _best_shift(self, first: int, second: int) -> tuple[int, int]:
        """By phase correlation, softened so that blur and noise do not decide it."""
        pair = [first, second]
        before, after = np.fft.rfft2(self._frames.luma[pair] - self._frames.mean[pair, None, None])
        cross = before * after.conj()
        height, width = self._frames.luma.shape[1:]
        peaks = np.fft.irfft2(cross / (np.abs(cross) ** 0.75 + 1), (height, width))
        down, across = divmod(int(peaks.argmax()), width)
        return (down + height // 2) % height - height // 2, (across + width // 2) % width - width // 2
