"""Joining shots with transitions whose place is known, and the things in a shot that fool detectors."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from bench.clips.scenes import Image

# Its first and last frame, and its type. A cut's are both the new shot's first frame.
Boundary = tuple[int, int, str]
Slide = Literal["push", "cover", "uncover"]
Zoom = Literal["through", "fade", "grow"]


@dataclass
class Edit:
    frames: list[Image]
    boundaries: list[Boundary] = field(default_factory=list)

    def cut(self, shot: list[Image]) -> "Edit":
        self.boundaries.append((len(self.frames), len(self.frames), "cut"))
        self.frames += shot
        return self

    def dissolve(self, shot: list[Image], length: int, *, eased: bool = False) -> "Edit":
        """`length` frames show both shots."""
        return self._join(shot, _mix, _ramp(length, eased), "dissolve")

    def wipe(self, shot: list[Image], length: int, degrees: float | None = 0) -> "Edit":
        """An edge that travels at that angle uncovers the new shot; with no angle, a growing circle does."""
        down, across = np.indices(shot[0].shape[:2]) - np.reshape(shot[0].shape[:2], (2, 1, 1)) / 2
        if degrees is None:
            order = np.hypot(across, down)
        else:
            order = across * np.cos(np.radians(degrees)) + down * np.sin(np.radians(degrees))
        order = (order - order.min())[..., None] / np.ptp(order)
        return self._join(
            shot, lambda old, new, share: np.where(order < share, new, old), _ramp(length), "other"
        )

    def slide(
        self,
        shot: list[Image],
        length: int,
        way: Slide = "push",
        quarter_turns: int = 0,
        *,
        eased: bool = False,
    ) -> "Edit":
        """Both shots move, or one moves over the other. With no turns, they go left."""

        def slid(old: Image, new: Image, share: float) -> Image:
            old, new = np.rot90(old, quarter_turns), np.rot90(new, quarter_turns)
            left = round((1 - share) * old.shape[1])
            gone = old.shape[1] - left
            parts = (
                old[:, :left] if way == "cover" else old[:, gone:],
                new[:, left:] if way == "uncover" else new[:, :gone],
            )
            return np.ascontiguousarray(np.rot90(np.hstack(parts), -quarter_turns))

        return self._join(shot, slid, _ramp(length, eased), "other")

    def zoom(self, shot: list[Image], length: int, way: Zoom = "through") -> "Edit":
        """Rush through the old shot into the new, fade from its close-up, or grow the new over it."""

        def zoomed(old: Image, new: Image, share: float) -> Image:
            if way == "grow":
                return _scaled(new, share, over=old)
            if way == "fade":
                return _mix(_scaled(old, 1 + 8 * share**2), new, float(np.clip(2 * share - 1, 0, 1)))
            rush = 4 * min(share, 1 - share) ** 2
            picture, scale = (old, 2.5**rush) if share < 0.5 else (new, 2.0**-rush)
            blurred = [_scaled(picture, scale * (1 + rush * lag)) for lag in (0, 0.03, 0.06, 0.09)]
            return np.mean(blurred, axis=0).astype(np.uint8)

        return self._join(shot, zoomed, _ramp(length), "other")

    def smeared_cut(self, shot: list[Image], length: int, *, warped: bool = False) -> "Edit":
        """A cut with `length` frames interpolated across it, by blending or along the optical flow."""
        old, new, first = self.frames[-1], shot[0], len(self.frames)
        greys = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in (old, new))
        flow = warped * cv2.calcOpticalFlowFarneback(*greys, None, 0.5, 4, 21, 2, 5, 1.1, 0)
        places = np.indices(old.shape[:2], np.float32)[::-1].transpose(1, 2, 0)
        for share in _ramp(length).tolist():
            ends = (
                cv2.remap(frame, places + by * flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
                for frame, by in ((old, -share), (new, 1 - share))
            )
            self.frames.append(_mix(*ends, share))
        self.frames += shot
        self.boundaries.append((first, first + length, "cut"))
        return self

    def dip(self, shot: list[Image], down: int, hold: int, up: int, level: int = 0) -> "Edit":
        """Fade to a grey level over `down` frames, stay for `hold`, and fade up over `up`."""
        first = len(self.frames) - down
        self.frames = [*fade_out(self.frames, down, level), *[np.full_like(shot[0], level)] * hold]
        self.frames += fade_in(shot, up, level)
        self.boundaries.append((first, first + down + hold + up - 1, "fade"))
        return self

    def _join(
        self,
        shot: list[Image],
        mix: Callable[[Image, Image, float], Image],
        shares: NDArray[np.float64],
        kind: str,
    ) -> "Edit":
        first = len(self.frames) - len(shares)
        self.frames[first:] = map(mix, self.frames[first:], shot, shares)
        self.frames += shot[len(shares) :]
        self.boundaries.append((first, first + len(shares) - 1, kind))
        return self


def fade_in(shot: list[Image], length: int, level: int = 0) -> list[Image]:
    blank = np.full_like(shot[0], level)
    return [*(_mix(blank, *pair) for pair in zip(shot, _ramp(length), strict=False)), *shot[length:]]


def fade_out(shot: list[Image], length: int, level: int = 0) -> list[Image]:
    return fade_in(shot[::-1], length, level)[::-1]


def lengthened(frames: Image, count: int) -> list[Image]:
    """That many frames of a shot, playing it back and forth if it is too short."""
    last = len(frames) - 1
    return [frames[last - abs(index % (2 * last) - last)] for index in range(count)]


def flash(shot: list[Image], at: int, length: int = 2, lift: int = 150) -> list[Image]:
    lit = [cv2.add(frame, (lift,) * 3) for frame in shot[at : at + length]]
    return [*shot[:at], *lit, *shot[at + length :]]


def whip_pan(shot: list[Image], at: int, length: int = 8, widths: float = 1.0) -> list[Image]:
    """Swing over the picture and its mirror image, with the blur of a half-open shutter."""
    width = shot[0].shape[1]
    offsets = (
        widths * width * np.r_[np.zeros(at), _ramp(length, eased=True), np.ones(len(shot) - at - length)]
    )
    frames = []
    for frame, offset, speed in zip(shot, offsets, np.abs(np.gradient(offsets)), strict=True):
        wide = cv2.blur(np.hstack([frame, frame[:, ::-1], frame]), (1 + int(speed / 2), 1))
        frames.append(np.ascontiguousarray(wide[:, round(offset) : round(offset) + width]))
    return frames


def stage_lights(shot: list[Image], rng: np.random.Generator) -> list[Image]:
    """Coloured light, stronger on one side, that switches every few frames."""
    frames = []
    while len(frames) < len(shot):
        left, right = rng.uniform(0.45, 1.4, 3) * rng.uniform(0.7, 1.2, (2, 1))
        light = np.linspace(left, right, shot[0].shape[1], dtype=np.float32)
        held = shot[len(frames) : len(frames) + rng.integers(3, 16)]
        frames += [cv2.convertScaleAbs(frame * light) for frame in held]
    return frames


def crossing(shot: list[Image], at: int, length: int, thing: Image, widths: float = 0.7) -> list[Image]:
    """Something dark and out of focus, `widths` of the frame wide, passes in front of the lens."""
    width = shot[0].shape[1]
    dark = cv2.blur(thing, (15, 15)) // 4
    frames = list(shot)
    for index, share in enumerate(_ramp(length), at):
        lead = share * (1 + widths) * width
        columns = np.arange(width, dtype=np.float32)[None, :, None]
        cover = np.clip(np.minimum(lead - columns, columns - lead + widths * width) / 8, 0, 1)
        frames[index] = (shot[index] * (1 - cover) + np.roll(dark, int(lead), axis=1) * cover).astype(
            np.uint8
        )
    return frames


def grey(frame: Image) -> Image:
    return cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def dark_and_noisy(frame: Image, rng: np.random.Generator, gain: float = 0.15, noise: float = 3) -> Image:
    grain = noise * rng.standard_normal((*frame.shape[:2], 1), np.float32)
    return np.clip(frame * np.float32(gain) + grain + 0.5, 0, 255).astype(np.uint8)


def letterboxed(frame: Image, bar: float = 0.13) -> Image:
    rows = round(bar * len(frame))
    return cv2.copyMakeBorder(frame[rows:-rows], rows, rows, 0, 0, cv2.BORDER_CONSTANT)


def on_white(frame: Image, share: float = 0.25) -> Image:
    """The picture as a small object in the middle of a white studio."""
    height, width = frame.shape[:2]
    small = cv2.resize(
        frame, (round(width * share * 0.7), round(height * share * 1.4)), interpolation=cv2.INTER_AREA
    )
    top, left = (height - small.shape[0]) // 2, (width - small.shape[1]) // 2
    studio = np.full_like(frame, 250)
    studio[top : top + small.shape[0], left : left + small.shape[1]] = small
    return studio


def under_banner(frame: Image, share: float = 0.2) -> Image:
    """With a lettered band along the bottom and a logo in a corner, which stay through every transition."""
    height, width = frame.shape[:2]
    marked = frame.copy()
    marked[round((1 - share) * height) :] = (150, 20, 30)
    for text, place in ("SALE ENDS 24 MAY", (0.03, 1 - share / 4)), ("TV8", (0.8, 0.16)):
        origin = round(place[0] * width), round(place[1] * height)
        cv2.putText(marked, text, origin, cv2.FONT_HERSHEY_DUPLEX, width / 360, (255, 255, 255), 2)
    return marked


def reframed(frame: Image, scale: float, right: float = 0) -> Image:
    """The same view from closer, and `right` of the way to the side that this leaves room for."""
    return _scaled(np.roll(frame, -round(right * (1 - 1 / scale) / 2 * frame.shape[1]), axis=1), scale)


def step_printed(shot: list[Image], hold: int = 3) -> list[Image]:
    return [shot[index - index % hold] for index in range(len(shot))]


def _ramp(length: int, eased: bool = False) -> NDArray[np.float64]:
    shares = np.arange(1, length + 1) / (length + 1)
    return shares * shares * (3 - 2 * shares) if eased else shares


def _scaled(frame: Image, scale: float, over: Image | None = None) -> Image:
    """About its centre, on `over` or among its own reflections."""
    size = frame.shape[1::-1]
    matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), 0, scale)
    if over is None:
        return cv2.warpAffine(frame, matrix, size, borderMode=cv2.BORDER_REFLECT)
    return cv2.warpAffine(frame, matrix, size, over.copy(), borderMode=cv2.BORDER_TRANSPARENT)


def _mix(first: Image, second: Image, share: float) -> Image:
    return cv2.addWeighted(first, 1 - share, second, share, 0)
