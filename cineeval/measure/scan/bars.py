"""Black bars and blurred padding: one decision for the file, since they would distort every measurement."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from cineeval.measure.scan.resize import Resizer
from cineeval.measure.timeline import Floats
from cineeval.media.planes import Frame, Planes, planes_of
from cineeval.media.source import Decoder, FrameSpan, Source, UnreliableSpanError
from cineeval_kernels.margins import black_margins, smooth_margin

# Compression leaves a bar within this many levels of black.
BLACK_NOISE_LEVELS = 6
# Bars this similar, as shares of the frame, are the same bars; thinner ones are not worth cropping.
SAME_BARS = 0.012
# A margin wider than this is a dark picture: a 9:16 video in a 16:9 frame has bars of 0.34.
MAX_BAR = 0.4
# A bar ends in a straight edge. The dark round a lit subject does not.
MIN_LIT_EDGE = 0.6
# This share of the frames may spill into the bars, as subtitles and flashes do.
SPILL_SHARE = 0.1
# Padding is an enlarged copy of the picture: on a grid of this many cells, it varies as the picture does.
# A cupboard against a wall also has straight edges and smooth sides.
COPY_CELLS, MIN_COPY_CORRELATION, MIN_COPY_STD = 16, 0.6, 2.0
# Its edge shows only where the two differ, so this share of the frames is enough.
PADDED_SHARE = 0.5
# The guess looks at this many keyframes, and this far past one that is dark.
GUESS_PLACES = 2
GUESS_FRAMES = 24


class Bars(NamedTuple):
    """The width of each of a pair of bars, as a share of the stored frame."""

    sides: float = 0.0
    top_and_bottom: float = 0.0

    def agrees_with(self, other: "Bars") -> bool:
        return all(abs(mine - theirs) <= SAME_BARS for mine, theirs in zip(self, other, strict=True))


def measure_margins(planes: Planes) -> Floats:
    """For the sides, then top and bottom: the black margin, how lit its edge is, and the blurred padding."""
    out = np.zeros((2, 3), np.float32)
    black_margins(planes.y, planes.width, planes.height, int(planes.black) + BLACK_NOISE_LEVELS, out)
    for axis in range(2):
        padding = smooth_margin(planes.y, planes.width, planes.height, axis == 1)
        if 1 / COPY_CELLS <= padding < MAX_BAR and _is_a_copy(planes, axis, padding):
            out[axis, 2] = padding
    return out


def _is_a_copy(planes: Planes, axis: int, padding: float) -> bool:
    """Whether the margins show the picture enlarged to cover the frame, or stretched across it."""

    def margin_cells(across: float, down: float) -> Floats:
        left, top = round(across * planes.width), round(down * planes.height)
        box = left, top, max(1, planes.width - 2 * left), max(1, planes.height - 2 * top)
        cells = Resizer().resize(planes.y, np.empty((COPY_CELLS, COPY_CELLS), np.uint8), box)
        count = int(padding * COPY_CELLS)
        return cells.take(range(-count, count), axis=1 - axis).ravel().astype(np.float32)

    seen = margin_cells(0, 0)
    copies = margin_cells(padding, padding), margin_cells(padding * (1 - axis), padding * axis)
    return any(
        min(seen.std(), copy.std()) > MIN_COPY_STD and np.corrcoef(seen, copy)[0, 1] > MIN_COPY_CORRELATION
        for copy in copies
    )


def bars_of(margins: Floats) -> Bars:
    """The bars or padding that frames with these margins have in common."""
    pictures = margins[(margins[:, :, 0] < MAX_BAR).all(axis=1)]
    if not len(pictures):
        return Bars()
    widths = []
    for margin, lit_edge, padding in pictures.transpose(1, 2, 0):
        width = float(np.sort(margin)[int(SPILL_SHARE * len(margin))])
        has_edge = (lit_edge[np.abs(margin - width) <= SAME_BARS] >= MIN_LIT_EDGE).any()
        widths.append(width if has_edge and width > SAME_BARS else _usual_padding(padding))
    return Bars(*widths)


def _usual_padding(paddings: Floats) -> float:
    found = np.sort(paddings[paddings > 0])
    usual = float(found[len(found) // 2]) if len(found) else 0.0
    return usual if np.sum(np.abs(found - usual) <= SAME_BARS) >= PADDED_SHARE * len(paddings) else 0.0


def guess_bars(source: Source) -> Bars:
    """The bars of a few frames. The pass checks the guess against the whole file."""
    if _fills_the_frame(first := _margins_of(source.first_frame)):
        return bars_of(first[np.newaxis])
    margins = []
    with source.footage.decoder() as decoder:
        count = len(source.keyframes)
        places = {count * (place + 1) // (GUESS_PLACES + 1) for place in range(GUESS_PLACES)}
        # The last first: the opening was no help, and may be a long fade.
        spans = (_frames_of(decoder, source.keyframes[place]) for place in sorted(places, reverse=True))
        try:
            for frames in spans if count else [decoder.sequence()]:
                for frame in islice(frames, GUESS_FRAMES):
                    margins.append(_margins_of(frame))
                    if _fills_the_frame(margins[-1]):
                        return bars_of(margins[-1][np.newaxis])
                    widths, lit_edges, _ = margins[-1].T
                    if ((widths <= SAME_BARS) | (lit_edges >= MIN_LIT_EDGE)).all():
                        break
        except UnreliableSpanError:
            pass
    return bars_of(np.array(margins, np.float32).reshape(-1, 2, 3))


def _frames_of(decoder: Decoder, span: FrameSpan) -> Iterator[Frame]:
    """The keyframe alone first, as it is usually enough: a decoder would hold it back for a few more."""
    yield from decoder.span(span, [span.first_frame])
    yield from islice(decoder.span(span), 1, None)


def _margins_of(frame: Frame) -> Floats:
    return measure_margins(planes_of(frame))


def _fills_the_frame(margins: Floats) -> bool:
    return bool((margins[:, 0] <= SAME_BARS).all())
