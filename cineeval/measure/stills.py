"""A measured video, from which stills can still be taken."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from types import TracebackType
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.analysis import Analysis
from cineeval.measure.scan.spool import StillSpool
from cineeval.measure.timeline import Timeline
from cineeval.media.orientation import WHOLE_FRAME, Region
from cineeval.media.source import Source
from cineeval.media.stills import Crop, Still, StillFormat, read_crops

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Measured:
    analysis: Analysis
    source: Source
    timeline: Timeline
    spool: StillSpool
    spool_side_px: int | None
    threads: int
    first_image: "Image | None" = None  # what the video was made from

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.spool.clear()

    @property
    def frame_times(self) -> NDArray[np.float64]:
        return self.timeline.times_s[:-1]

    def frame_at(self, time_s: float) -> int:
        """The frame on screen at that time, allowing for times that were rounded to the millisecond."""
        return max(0, int(np.searchsorted(self.frame_times, time_s + 6e-4, side="right")) - 1)

    def frame_near(self, time_s: float, first_frame: int, end_frame: int) -> int:
        """A frame of the range near that time: if possible one with a picture, that the pass keeps."""
        first_frame = min(max(first_frame, 0), len(self.timeline) - 1)
        frames = slice(first_frame, max(end_frame, first_frame + 1))
        pictures, kept = ~self.timeline.is_blank[frames], self.timeline.frames.kept[frames]
        allowed = next((mask for mask in (pictures & kept, pictures, kept) if mask.any()), ~kept)
        return first_frame + int(
            np.where(allowed, np.abs(self.frame_times[frames] - time_s), np.inf).argmin()
        )

    def stills(self, frames: Iterable[int], side_px: int) -> list[Still]:
        """Stills in time order, each once. Those that the pass did not keep at this size cost decoding."""
        return list(self.crops(((frame, WHOLE_FRAME) for frame in frames), side_px).values())

    def crops(self, crops: Iterable[Crop], side_px: int) -> dict[Crop, Still]:
        """As `stills`, decoding at most once however many regions there are."""
        wanted = sorted({(int(frame), region) for frame, region in crops if 0 <= frame < len(self.timeline)})
        jpegs = {crop: jpeg for crop in wanted if (jpeg := self._from_the_pass(*crop, side_px))}
        source = self.source
        if len(self.timeline) != len(source.times_s):
            # Frames were lost, so only counting from the start numbers them as the pass did.
            source = replace(source, times_s=self.frame_times, keyframes=[])
        jpegs |= read_crops(source, set(wanted) - jpegs.keys(), side_px, threads=self.threads)
        return {
            crop: Still(crop[0], self.timeline.time_s(crop[0]), jpegs[crop])
            for crop in wanted
            if crop in jpegs
        }

    def first_image_jpeg(self, side_px: int) -> bytes | None:
        from cineeval.media.pictures import jpeg_of

        return None if self.first_image is None else jpeg_of(self.first_image, side_px)

    def _from_the_pass(self, frame: int, region: Region, side_px: int) -> bytes | None:
        if frame in self.spool.held:
            return StillFormat.of(self.source, side_px, region).encode(self.spool.held[frame])
        is_spooled = frame in self.spool and region == WHOLE_FRAME and side_px == self.spool_side_px
        return self.spool[frame] if is_spooled else None
