"""Black bars: one decision for the file, since they would distort every measurement."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from cineeval.measure.timeline import Floats
from cineeval.media.planes import Frame, Planes, planes_of
from cineeval.media.source import Decoder, FrameSpan, Source, UnreliableSpanError
from cineeval_kernels.margins import black_margins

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
# The guess looks at this many keyframes, and this far past one that is dark.
GUESS_PLACES = 2
GUESS_FRAMES = 24


class Bars(NamedTuple):
    """The width of each of a pair of bars, as a share of the stored frame."""

    sides: float = 0.0
    top_and_bottom: float = 0.0

    def agrees_with(self, other: "Bars") -> bool:
        return all(abs(mine - theirs) <= SAME_BARS for mine, theirs in zip(self, other, strict=True))


def measure_margins(planes: Planes, out: Floats) -> Floats:
    black_margins(planes.y, planes.width, planes.height, int(planes.black) + BLACK_NOISE_LEVELS, out)
    return out


def bars_of(margins: Floats) -> Bars:
    """The bars that frames with these margins have in common."""
    pictures = margins[(margins[:, :, 0] < MAX_BAR).all(axis=1)]
    if not len(pictures):
        return Bars()
    widths = []
    for margin, lit_edge in pictures.transpose(1, 2, 0):
        width = float(np.sort(margin)[int(SPILL_SHARE * len(margin))])
        has_edge = (lit_edge[np.abs(margin - width) <= SAME_BARS] >= MIN_LIT_EDGE).any()
        widths.append(width if has_edge and width > SAME_BARS else 0.0)
    return Bars(*widths)


def guess_bars(source: Source) -> Bars:
    """The bars of a few frames. The pass checks the guess against the whole file."""
    if _fills_the_frame(_margins_of(source.first_frame)):
        return Bars()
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
                        return Bars()
                    widths, lit_edges = margins[-1].T
                    if ((widths <= SAME_BARS) | (lit_edges >= MIN_LIT_EDGE)).all():
                        break
        except UnreliableSpanError:
            pass
    return bars_of(np.array(margins, np.float32).reshape(-1, 2, 2))


def _frames_of(decoder: Decoder, span: FrameSpan) -> Iterator[Frame]:
    """The keyframe alone first, as it is usually enough: a decoder would hold it back for a few more."""
    yield from decoder.span(replace(span, pts=span.pts[:1]))
    yield from islice(decoder.span(span), 1, None)


def _margins_of(frame: Frame) -> Floats:
    return measure_margins(planes_of(frame), np.empty((2, 2), np.float32))


def _fills_the_frame(margins: Floats) -> bool:
    return bool((margins[:, 0] <= SAME_BARS).all())
