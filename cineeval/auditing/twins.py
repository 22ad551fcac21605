"""The ways of spoiling a clip, and when each would not be a fault."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from cineeval.brief.model import Brief
from cineeval.brief.reader import parse_brief
from cineeval.measure.analysis import Analysis
from cineeval.media.audio import WAV_RATE_HZ
from cineeval.media.rewrite import FrameStore, Picture, Samples
from cineeval.phrases import Lang, phrase
from cineeval.rubric.schema import RuleName, TwinName

# Each fault is gross, since a judge is shown about one frame a second and should be in no doubt.
MOVING_SHARE = 0.25  # of each shot, before it freezes
BLUR_SHARE = 0.01  # the Gaussian's sigma, of the longer side
SOUND_DELAY_S = 1.5
# A twin looks different if this share of its pixels, at this size, has moved by more than coding noise.
VISIBLE_SHARE = 0.005
VISIBLE_LEVELS = 16
COMPARED_SIDE_PX = 256
COMPARED_FRAMES = 12
# A delay can be heard if it changes the loudness this much, in this share of the 50 ms windows.
AUDIBLE_DB = 3
AUDIBLE_SHARE = 0.02
_WINDOW_SAMPLES = WAV_RATE_HZ // 20
_QUIET_LEVEL = 100  # of 32,768: -50 dBFS

_STORIES = ("forge", "reef", "office")


class CannotApply(Exception):
    """This twin would be no worse than the clip. The argument is the key of the phrase that says why."""


@dataclass(frozen=True)
class Twin:
    """A clip and its brief, as a recipe. Its pictures are made one at a time."""

    store: FrameStore
    frames: NDArray[np.int64]  # the stored frame that each of its own shows
    durations_s: NDArray[np.float64]
    sound: Samples | None
    brief: Brief
    alter: Callable[[Picture], Picture] = np.asarray
    spared_rules: tuple[RuleName, ...] = ()  # dimensions with these rules have nothing to lose in this clip

    def picture(self, frame: int) -> Picture:
        return self.alter(self.store.picture(self.frames[frame]))

    def pictures(self) -> Iterator[Picture]:
        return map(self.picture, range(len(self.frames)))


def spoil(name: TwinName, original: Twin, analysis: Analysis, other_brief: Brief) -> Twin:
    """Raises CannotApply if the fault was asked for, or would not show in this clip."""
    asked = original.brief.expect
    if name in asked.effects:
        raise CannotApply("asked_for")
    travels = {move for shot in analysis.shots for move in shot.camera.moves} - {"static", "handheld"}
    match name:
        case "shuffled":
            twin = _reordered(original, _shuffled_frames(analysis))
        case "reversed":
            # Only a move that was asked for and made is the worse for going the other way.
            spared = _camera_unless(bool(travels & ({*asked.moves} - {"roll"})))
            twin = replace(_reordered(original, original.frames[::-1]), spared_rules=spared)
        case "freeze":
            spared = _camera_unless(bool(travels) and asked.moves != ["static"])
            twin = replace(original, frames=_frozen_frames(analysis), spared_rules=spared)
        case "temperature":
            opposite = {"warm": "cool", "cool": "warm"}.get(asked.temperature or "")
            wrong_s = sum(shot.duration for shot in analysis.shots if shot.light.temperature == opposite)
            if wrong_s > analysis.video.duration / 2:
                raise CannotApply("would_mend")
            twin = replace(original, alter=_invert_temperature)
        case "blur":
            twin = replace(original, alter=_blur)
        case "audio_shift":
            return replace(original, sound=_delayed(original.sound))
        case "other_story":
            return replace(original, brief=other_brief)
    if not _looks_different(original, twin):
        raise CannotApply("no_change")
    return twin


def other_story(brief: Brief, lang: Lang) -> Brief:
    """The built-in brief that has least in common with this one, in either language."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"[a-z]{4,}|[\u4e00-\u9fff]", text.lower()))

    def in_common(story: str) -> int:
        key = f"audit.story.{story}"
        return len(words(brief.text) & words(f"{phrase(key, 'en')} {phrase(key, 'zh')}"))

    return parse_brief(phrase(f"audit.story.{min(_STORIES, key=in_common)}", lang))


def _camera_unless(harmed: bool) -> tuple[RuleName, ...]:
    return () if harmed else ("camera",)


def _reordered(original: Twin, frames: NDArray[np.int64]) -> Twin:
    return replace(original, frames=frames, durations_s=original.durations_s[frames])


def _shuffled_frames(analysis: Analysis) -> NDArray[np.int64]:
    """The same shots, none of which follows the one that it followed, nor opens the clip if it did."""
    shots = analysis.shots
    if len(shots) < 2:
        raise CannotApply("one_shot")
    order, seeded = list(range(len(shots))), random.Random(0)
    while any(after == before + 1 for before, after in pairwise([-1, *order])):
        seeded.shuffle(order)
    return np.concatenate([np.arange(shots[at].start_frame, shots[at].end_frame) for at in order])


def _frozen_frames(analysis: Analysis) -> NDArray[np.int64]:
    """Each shot stops early and stays stopped, so that the cuts remain where they were."""
    shots = [np.arange(shot.start_frame, shot.end_frame) for shot in analysis.shots]
    return np.concatenate([np.minimum(frames, frames[int(len(frames) * MOVING_SHARE)]) for frames in shots])


def _invert_temperature(picture: Picture) -> Picture:
    """Exchanging the two colour differences turns orange to blue and back, at the same brightness."""
    exchanged = cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb).take([0, 2, 1], axis=2)
    return np.asarray(cv2.cvtColor(exchanged, cv2.COLOR_YCrCb2RGB), np.uint8)


def _blur(picture: Picture) -> Picture:
    # Blurred small, as nothing finer survives: a wide Gaussian at full size takes many times as long.
    small = _shrunk(picture)
    blurred = cv2.GaussianBlur(small, (0, 0), BLUR_SHARE * max(small.shape[:2]))
    return np.asarray(cv2.resize(blurred, picture.shape[1::-1]), np.uint8)


def _shrunk(picture: Picture) -> Picture:
    scale = min(1, COMPARED_SIDE_PX / max(picture.shape[:2]))
    size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


def _looks_different(original: Twin, twin: Twin) -> bool:
    shares = [
        np.mean(cv2.absdiff(_shrunk(original.picture(at)), _shrunk(twin.picture(at))).max(2) > VISIBLE_LEVELS)
        for at in np.linspace(0, len(original.frames) - 1, COMPARED_FRAMES, dtype=int)
    ]
    return bool(np.mean(shares) >= VISIBLE_SHARE)


def _delayed(sound: Samples | None) -> Samples:
    """What falls off the end comes back at the start, so that there is no silence to give the twin away."""
    if sound is None or len(sound) < _WINDOW_SAMPLES:
        raise CannotApply("no_sound")
    delayed = np.roll(sound, min(round(SOUND_DELAY_S * WAV_RATE_HZ), len(sound) // 3))
    if np.mean(np.abs(_loudness_db(sound) - _loudness_db(delayed)) > AUDIBLE_DB) < AUDIBLE_SHARE:
        raise CannotApply("steady_sound")
    return delayed


def _loudness_db(sound: Samples) -> NDArray[np.float64]:
    windows = sound[: len(sound) - len(sound) % _WINDOW_SAMPLES].reshape(-1, _WINDOW_SAMPLES)
    return np.asarray(20 * np.log10(np.maximum(windows.std(axis=1), _QUIET_LEVEL)), np.float64)
