"""The hot loop: decoded frames in, rows of the timeline out."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from math import hypot
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.scan.bars import Bars, measure_margins
from cineeval.measure.scan.flow import FlowMeter
from cineeval.measure.scan.keeping import StillKeeper
from cineeval.measure.scan.resize import Box, Resizer
from cineeval.measure.timeline import Bytes, Flows, Frames, Looks, packed_histogram
from cineeval.media.orientation import Orientation
from cineeval.media.planes import Frame, Planes, is_intra, planes_of
from cineeval.media.source import NO_TIMESTAMP
from cineeval.media.stills import StillFormat
from cineeval_kernels import histogram, light
from cineeval_kernels.difference import differences, edge_change, mean_and_std
from cineeval_kernels.laplacian import GRID, gradient_grid, laplacian_grid
from cineeval_kernels.sample import is_combed, pick_pixels, to_rgb
from cineeval_kernels.similarity import fit_similarity

# Long sides. Fixed, so that a measurement means the same at any resolution.
DETAIL_SIDE_PX = 320
FLOW_SIDE_PX = 160
THUMBNAIL_SIDE_PX = 64
# Even an extreme aspect ratio leaves enough for an 8x8 grid and for flow.
MIN_THUMBNAIL_SIDE_PX = 12
# A slow move shows above noise in a sixth of a second, and a brisk one is still within the pyramid's reach.
FLOWS_PER_S = 6
LOOKS_PER_S = 4
# Flow points are averaged over 10 pixels, so one in four each way loses little.
FLOW_POINT_STEP = 4
PALETTE_PIXEL_STEP = 4
# A change this many times the recent ones, and at least this many levels, may start a shot and earns a look.
SUDDEN_RATIO = 2.0
SUDDEN_LEVELS = 2.0
RECENT_CHANGE_DECAY = 0.85


@dataclass(frozen=True)
class ScanSettings:
    """The same in every worker."""

    width: int  # of the whole frame, as a viewer sees it
    height: int
    orientation: Orientation
    bars: Bars
    stills: StillFormat | None
    hold_bytes: int = 0  # of frames that may wait, decoded, until their stills are asked for
    stills_per_s: float = LOOKS_PER_S
    stretch_frames: int = 0  # see `StillKeeper`

    def shape(self, long_side_px: int) -> tuple[int, int]:
        """Rows and columns of the upright picture inside the bars, at a given size."""
        across, down = reversed(self.bars) if self.orientation.swap else self.bars
        sides = (self.height * (1 - 2 * down), self.width * (1 - 2 * across))
        least = MIN_THUMBNAIL_SIDE_PX * long_side_px // THUMBNAIL_SIDE_PX
        rows, columns = (max(least, round(side * long_side_px / max(sides))) for side in sides)
        return rows, columns


@dataclass(frozen=True)
class PartEnd:
    """What one end of a part must bring to a seam, beyond its rows."""

    counts: NDArray[np.int32]
    flow_grey: Bytes | None  # of the part's first or last flow sample


@dataclass(frozen=True)
class Part:
    """The rows of consecutive frames. Its first step and first flow are filled in at the seam."""

    first_frame: int
    pts: NDArray[np.int64]
    keyframes: list[int]
    frames: Frames
    flows: Flows
    looks: Looks
    stills: dict[int, bytes]
    held: dict[int, Frame]
    head: PartEnd
    tail: PartEnd


class Scanner:
    def __init__(self, settings: ScanSettings) -> None:
        self._settings = settings
        self._keeper = StillKeeper(settings.stills, settings.hold_bytes, settings.stretch_frames)
        self._resizer = Resizer()
        self._thumbnail_shape = settings.shape(THUMBNAIL_SIDE_PX)
        self._thumbnail_flow = FlowMeter(*self._thumbnail_shape)
        self._undone = np.empty(self._thumbnail_shape, np.float32)
        self._edge_scratch = np.empty_like(self._undone[0])
        self._flow_grey = np.empty(settings.shape(FLOW_SIDE_PX), np.uint8)
        self._sample_flow = FlowMeter(*self._flow_grey.shape)

        self._detail = np.empty(settings.shape(DETAIL_SIDE_PX), np.uint8)
        self._yuv = np.empty((3, *settings.shape(2 * THUMBNAIL_SIDE_PX)), np.uint8)
        self._is_turned = settings.orientation != Orientation()
        self._stored_detail, self._stored_yuv = (
            np.empty((*upright.shape[:-2], *settings.orientation.turned(*upright.shape[-2:])), np.uint8)
            if self._is_turned
            else upright
            for upright in (self._detail, self._yuv)
        )
        self._rgb = np.empty_like(self._yuv)
        self._flat_yuv, self._flat_rgb = self._yuv.reshape(3, -1), self._rgb.reshape(3, -1)
        self._hues, self._saturations = np.empty(self._flat_rgb[:2].shape, np.int32)
        self._counts, self._counts_before = np.empty((2, histogram.BINS), np.int32)
        self._laplacian = np.empty((GRID, GRID), np.float32)
        self._laplacian_scratch = np.empty((2, self._detail.shape[1]), np.int32)
        self._grey_counts = np.empty(256, np.int32)

    def _empty_rows(self, count: int) -> Frames:
        height, width = self._thumbnail_shape
        return Frames(
            luma=np.zeros((count, height, width), np.uint8),
            chroma=np.zeros((count, 2, height // 4, width // 4), np.uint8),
            mean=np.zeros(count, np.float32),
            std=np.zeros(count, np.float32),
            sharpness=np.zeros(count, np.float32),
            correlation=np.ones(count, np.float32),
            difference=np.zeros(count, np.float32),
            residual=np.zeros(count, np.float32),
            edge_change=np.zeros(count, np.float32),
            motion=np.zeros((count, 5), np.float32),
            kept=np.zeros(count, np.bool_),
        )

    def scan(self, frames: Iterable[Frame], first_frame: int, times_s: NDArray[np.float64]) -> Part | None:
        """Measure frames, or return None if there are none.

        `times_s` holds the time of the frame before the first, then one for each frame to come.
        """
        rows = self._empty_rows(len(times_s) - 1)
        is_flow_due, is_look_due = _ticks(times_s, FLOWS_PER_S), _ticks(times_s, LOOKS_PER_S)
        is_still_due = _ticks(times_s, self._settings.stills_per_s)
        pts: list[int] = []
        keyframes: list[int] = []
        flows: dict[int, NDArray[np.float16]] = {}
        looks: list[tuple[Any, ...]] = []
        head_counts, head_grey = self._counts, None
        recent_change = 0.0
        self._keeper.start_part()
        for row, frame in enumerate(frames):
            pts.append(NO_TIMESTAMP if frame.pts is None else frame.pts)
            if is_intra(frame):
                keyframes.append(first_frame + row)
            planes = planes_of(frame)
            if is_combed(planes.y, planes.width, planes.height):
                planes = planes.one_field()
            self._measure_frame(planes, rows, row)
            self._thumbnail_flow.push(rows.luma[row])
            is_sudden = False
            if row:
                change = self._measure_step(rows, row, self._counts_before, self._counts)
                is_sudden = change > max(SUDDEN_RATIO * recent_change, SUDDEN_LEVELS)
                recent_change = max(change, RECENT_CHANGE_DECAY * recent_change)
            else:
                head_counts = self._counts.copy()
            if not row or is_sudden or is_look_due[row]:
                looks.append(self._look(first_frame + row, planes))
            is_due = not row or is_still_due[row]
            self._keeper.offer(
                first_frame + row, frame, rows.residual[row], is_sudden=is_sudden, is_due=is_due
            )
            if is_flow_due[row]:
                self._sample_flow.push(self._resizer.resize(self._detail, self._flow_grey))
                if not flows:
                    head_grey = self._flow_grey.copy()
                flows[first_frame + row] = self._flow_field() if flows else self._flow_field_at_rest()
        if not pts:
            return None
        self._keeper.end_part(first_frame + len(pts) - 1)
        rows.kept[[number - first_frame for number in self._keeper.kept]] = True
        return Part(
            first_frame,
            np.array(pts, np.int64),
            keyframes,
            Frames(*(getattr(rows, column.name)[: len(pts)] for column in fields(rows))),
            self._stack_flows(flows),
            Looks(*map(_column, zip(*looks, strict=True))),
            self._keeper.stills,
            self._keeper.held,
            PartEnd(head_counts, head_grey),
            PartEnd(self._counts.copy(), self._flow_grey.copy() if flows else None),
        )

    def step_at_seam(self, rows: Frames, row: int, before: PartEnd, after: PartEnd) -> None:
        self._thumbnail_flow.push(rows.luma[row - 1])
        self._thumbnail_flow.push(rows.luma[row])
        self._measure_step(rows, row, before.counts, after.counts)

    def flow_at_seam(self, before: Bytes, after: Bytes) -> NDArray[np.float16]:
        self._sample_flow.push(before)
        self._sample_flow.push(after)
        return self._flow_field()

    def _measure_frame(self, planes: Planes, rows: Frames, row: int) -> None:
        box = self._picture_box(planes)
        self._resizer.resize(planes.y, self._stored_detail, box, planes.black, planes.white)
        pick_pixels(planes.y, planes.u, planes.v, box, self._stored_yuv)
        if self._is_turned:
            self._detail[:] = self._settings.orientation.upright(self._stored_detail)
            self._yuv[:] = self._settings.orientation.upright(self._stored_yuv)

        rows.mean[row], rows.std[row] = mean_and_std(self._resizer.resize(self._detail, rows.luma[row]))
        rows.sharpness[row] = laplacian_grid(self._detail, self._laplacian_scratch, self._laplacian)
        self._resizer.resize(self._yuv[1], rows.chroma[row, 0])
        self._resizer.resize(self._yuv[2], rows.chroma[row, 1])

        to_rgb(self._flat_yuv, planes.to_rgb, self._flat_rgb)
        histogram.hue_saturation(self._flat_rgb, self._hues, self._saturations)
        self._counts, self._counts_before = self._counts_before, self._counts
        histogram.count_bins(self._hues, self._saturations, self._counts)

    def _picture_box(self, planes: Planes) -> Box:
        # Worked out for each frame: the size can change in mid-stream, and kernels check no bounds.
        left = round(self._settings.bars.sides * planes.width)
        top = round(self._settings.bars.top_and_bottom * planes.height)
        return left, top, max(1, planes.width - 2 * left), max(1, planes.height - 2 * top)

    def _measure_step(
        self, rows: Frames, row: int, counts_before: NDArray[np.int32], counts: NDArray[np.int32]
    ) -> float:
        flow = self._thumbnail_flow.flow()
        fit_similarity(flow, rows.motion[row])
        change, rows.residual[row] = differences(rows.luma[row - 1], rows.luma[row], flow, self._undone)
        rows.difference[row] = change
        rows.edge_change[row] = edge_change(rows.luma[row - 1], self._undone, self._edge_scratch)
        rows.correlation[row] = histogram.correlate(counts_before, counts)
        return change

    def _look(self, frame: int, planes: Planes) -> tuple[Any, ...]:
        """One row of `Looks`."""
        statistics = np.empty(light.STATISTICS, np.float32)
        light.light_statistics(self._rgb, self._grey_counts, statistics)
        gradient = np.empty((GRID, GRID), np.float32)
        gradient_grid(self._detail, self._laplacian_scratch[0], gradient)
        every = slice(PALETTE_PIXEL_STEP // 2, None, PALETTE_PIXEL_STEP)
        return (
            frame,
            statistics,
            packed_histogram(self._counts),
            self._rgb[:, every, every].copy(),
            self._laplacian.copy(),
            gradient,
            measure_margins(planes),
        )

    def _flow_points(self) -> tuple[slice, slice]:
        """Every few points of a field, centred."""
        rows, columns = (
            slice((side // 2 - 1) % FLOW_POINT_STEP // 2, side // 2, FLOW_POINT_STEP)
            for side in self._flow_grey.shape
        )
        return rows, columns

    def _flow_field(self) -> NDArray[np.float16]:
        points = self._sample_flow.flow()[:, *self._flow_points()].copy()
        points[:2] /= hypot(*self._flow_grey.shape)
        return np.minimum(points, np.finfo(np.float16).max).astype(np.float16)

    def _flow_places(self) -> list[NDArray[np.float32]]:
        """Where the points lie from the centre, down and across, in diagonals."""
        return [
            ((2 * np.arange(side // 2)[points] + 1 - side / 2) / hypot(*self._flow_grey.shape)).astype(
                np.float32
            )
            for side, points in zip(self._flow_grey.shape, self._flow_points(), strict=True)
        ]

    def _flow_field_at_rest(self) -> NDArray[np.float16]:
        return np.zeros((3, *map(len, self._flow_places())), np.float16)

    def _stack_flows(self, flows: dict[int, NDArray[np.float16]]) -> Flows:
        y, x = self._flow_places()
        stacked = np.array(list(flows.values()), np.float16).reshape(-1, 3, len(y), len(x))
        return Flows(np.array(list(flows), np.int64), stacked, x, y)


def _column(values: tuple[Any, ...]) -> NDArray[Any]:
    # NumPy's own type for bytes would drop their trailing zeros.
    return np.array(values, object if isinstance(values[0], bytes) else None)


def _ticks(times_s: NDArray[np.float64], per_s: float) -> list[bool]:
    """Which frames are the first in their tick of the file's clock, and so the same in any worker."""
    # The nudge keeps a frame that falls on a tick from being moved by rounding.
    ticks: list[bool] = (np.diff(np.floor(times_s * per_s + 1e-3)) > 0).tolist()
    return ticks
