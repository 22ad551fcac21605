"""A measured video, from which stills can still be taken."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from types import TracebackType
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.analysis import Analysis
from cineeval.measure.spool import Spool
from cineeval.measure.timeline import Timeline
from cineeval.media.orientation import Area
from cineeval.media.source import Source
from cineeval.media.stills import Still, read_stills


@dataclass(frozen=True)
class Measured:
    analysis: Analysis
    source: Source
    timeline: Timeline
    spool: Spool
    spool_side_px: int | None
    threads: int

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

    def stills(self, frames: Iterable[int], side_px: int, region: Area | None = None) -> list[Still]:
        """Stills in time order, each once. Those that the pass did not keep at this size cost decoding."""
        wanted = sorted({int(frame) for frame in frames if 0 <= frame < len(self.timeline)})
        from_spool = side_px == self.spool_side_px and region is None
        jpegs = {frame: self.spool[frame] for frame in wanted if from_spool and frame in self.spool}
        source = self.source
        if len(self.timeline) != len(source.times_s):
            # Frames were lost, so only counting from the start numbers them as the pass did.
            source = replace(source, times_s=self.frame_times, keyframes=[])
        missing = [frame for frame in wanted if frame not in jpegs]
        jpegs |= {
            still.frame: still.jpeg
            for still in read_stills(source, missing, side_px, region, threads=self.threads)
        }
        return [Still(frame, self.timeline.time_s(frame), jpegs[frame]) for frame in wanted if frame in jpegs]
