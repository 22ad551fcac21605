"""Joining scanned parts, which may arrive in any order, into one timeline."""

from dataclasses import fields, replace

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.scanner import Part, Scanner
from cineeval.measure.spool import StillSpool
from cineeval.measure.timeline import Flows, Frames, Looks


class Joiner:
    def __init__(self, scanner: Scanner, max_frames: int, spool: StillSpool) -> None:
        self._scanner = scanner
        # Rows are copied in as they arrive, so that they are never held twice.
        self._rows = scanner.empty_rows(max_frames)
        self._spool = spool
        self._parts: list[Part] = []
        self.frame_count = 0

    def add(self, part: Part) -> None:
        for column in fields(Frames):
            target = getattr(self._rows, column.name)
            target[part.first_frame : part.first_frame + len(part.pts)] = getattr(part.frames, column.name)
        self._spool.add(part.stills)
        self._parts.append(replace(part, frames=self._rows, stills={}))
        self.frame_count += len(part.pts)

    def join(self) -> tuple[NDArray[np.int64], Frames, Flows, Looks]:
        """Measure the steps across the seams, and return the timestamps and the tables."""
        parts = sorted(self._parts, key=lambda part: part.first_frame)
        flow_grey = None
        for before, part in zip([None, *parts], parts, strict=False):
            if before:
                self._scanner.step_at_seam(self._rows, part.first_frame, before.tail, part.head)
            if part.head.flow_grey is not None:
                if flow_grey is not None:
                    part.flows.field[0] = self._scanner.flow_at_seam(flow_grey, part.head.flow_grey)
                flow_grey = part.tail.flow_grey
        return (
            np.concatenate([part.pts for part in parts]),
            Frames(*(getattr(self._rows, column.name)[: self.frame_count] for column in fields(Frames))),
            replace(
                parts[0].flows,
                frame=np.concatenate([part.flows.frame for part in parts]),
                field=np.concatenate([part.flows.field for part in parts]),
            ),
            Looks(*(np.concatenate([getattr(part.looks, c.name) for part in parts]) for c in fields(Looks))),
        )
