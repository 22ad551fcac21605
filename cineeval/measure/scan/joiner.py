"""Joining scanned parts, which may arrive in any order, into one timeline."""

import pickle
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.scan.hot_loop import Part, Scanner
from cineeval.measure.scan.spool import Spool, StillSpool
from cineeval.measure.timeline import Flows, Frames, Looks

Table = TypeVar("Table", bound=Frames | Flows | Looks)

# The same for every part, and not a row for each sample.
_NOT_COLUMNS = ("x", "y")


class Joiner:
    """Parts wait in a spool, so that a long video's rows never share memory with a decoder, or a copy."""

    def __init__(self, scanner: Scanner, stills: StillSpool) -> None:
        self._scanner = scanner
        self._stills = stills
        self._parts = Spool()
        self.close()

    def close(self) -> None:
        """Forget every part. More can then be added."""
        self._parts.clear()
        self._first_frames: list[int] = []
        self.keyframes: list[int] = []
        self.frame_count = self._flow_count = self._look_count = 0

    def add(self, part: Part) -> None:
        for frame, jpeg in part.stills.items():
            self._stills.add(frame, jpeg)
        self._stills.held |= part.held
        rows = replace(part, stills={}, held={})
        self._parts.add(part.first_frame, pickle.dumps(rows, pickle.HIGHEST_PROTOCOL))
        self._first_frames.append(part.first_frame)
        self.keyframes += part.keyframes
        self.frame_count += len(part.pts)
        self._flow_count += len(part.flows.frame)
        self._look_count += len(part.looks.frame)

    def join(self) -> tuple[NDArray[np.int64], Frames, Flows, Looks]:
        """Measure the steps across the seams, and return the timestamps and the tables."""
        model: Part = pickle.loads(self._parts[0])
        pts, frames = np.empty(self.frame_count, np.int64), _room_for(self.frame_count, model.frames)
        flows, looks = _room_for(self._flow_count, model.flows), _room_for(self._look_count, model.looks)
        flow_row = look_row = 0
        edge = flow_grey = None
        for first in sorted(self._first_frames):
            part: Part = pickle.loads(self._parts[first])
            pts[first : first + len(part.pts)] = part.pts
            _copy(part.frames, frames, first)
            _copy(part.flows, flows, flow_row)
            _copy(part.looks, looks, look_row)
            if edge:
                self._scanner.step_at_seam(frames, first, edge, part.head)
            if part.head.flow_grey is not None:
                if flow_grey is not None:
                    flows.field[flow_row] = self._scanner.flow_at_seam(flow_grey, part.head.flow_grey)
                flow_grey = part.tail.flow_grey
            edge = part.tail
            flow_row += len(part.flows.frame)
            look_row += len(part.looks.frame)
        return pts, frames, flows, looks


def _columns(table: Table) -> dict[str, NDArray[Any]]:
    return {each.name: getattr(table, each.name) for each in fields(table) if each.name not in _NOT_COLUMNS}


def _room_for(count: int, like: Table) -> Table:
    empty: dict[str, Any] = {
        name: np.empty((count, *rows.shape[1:]), rows.dtype) for name, rows in _columns(like).items()
    }
    return replace(like, **empty)


def _copy(part: Table, whole: Table, first_row: int) -> None:
    for name, rows in _columns(part).items():
        getattr(whole, name)[first_row : first_row + len(rows)] = rows
