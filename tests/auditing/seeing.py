"""A clip whose every quality can be read off a few stills, and a scripted judge that reads them.

The judge has only what a model has: the frames, their captions, the sound and the quoted brief. It has never
seen the unspoilt clip, and is not told which twin it is looking at.
"""

import io
import re
import wave
from itertools import pairwise

import cv2
import numpy as np
from PIL import Image

from bench.clips import camera_path, film, scene, write_clip

BRIEF = """\
Scene: A town of amber blocks.
Characters: A courier, who is a white dot.
Narrative: The courier crosses the town from left to right.
Camera: A pan to the right in every shot, in warm light and deep focus.
Editing: 3 shots joined by hard cuts.
Sound: A hum for as long as the courier is up on the bridge.
Mood: Brisk, as a courier is.
"""
FPS, SIZE, RATE_HZ = 12, (192, 108), 16_000
SHOT_S = 3
AMBER = (1.0, 0.7, 0.4)


def write_story(path, *, shots=3, pan=0.12, walks=True, tint=AMBER, sound=True):
    """The courier walks right throughout, and is in the upper half, humming, during the second shot."""
    length = SHOT_S * FPS
    frames = []
    for shot in range(shots):
        still = (scene(shot + 1, sky=0) * 0.6).astype(np.uint8)
        grey = cv2.cvtColor(still, cv2.COLOR_RGB2GRAY)
        still = (cv2.equalizeHist(grey)[..., None] * np.multiply(tint, 0.55)).astype(np.uint8)
        for picture in film(still, camera_path(length, right=pan, fps=FPS), SIZE):
            x = 15 + walks * 160 * len(frames) // (shots * length)
            frames.append(cv2.circle(picture.copy(), (x, 25 if shot == 1 else 80), 7, (255, 255, 255), -1))
    time_s = np.arange(shots * SHOT_S * RATE_HZ) / RATE_HZ
    hum = np.sin(2 * np.pi * 220 * time_s) * np.where(time_s // SHOT_S == 1, 0.3, 0.01)
    return write_clip(path, frames, FPS, audio=hum if sound else None, sample_rate=RATE_HZ)


def subject(request):
    return re.search(r"(?:Dimension|评估维度) (\w+)", request.question)[1]


class Sight:
    """What one request shows. Each property is true of the unspoilt clip."""

    def __init__(self, request):
        self._request = request
        captions = [text for text in request.texts if text.startswith("t=")]
        whole = [n for n, caption in enumerate(captions) if "crop" not in caption]
        self._pictures = [np.asarray(Image.open(io.BytesIO(request.images[n]))) for n in whole]
        self._shots = [captions[n].split()[-1] for n in whole]

    def _couriers(self):
        return [np.argwhere(picture.min(axis=2) > 180).mean(axis=0) for picture in self._pictures]

    def _within_shots(self, values):
        pairs = zip(pairwise(values), pairwise(self._shots), strict=True)
        return [pair for pair, (one, other) in pairs if one == other]

    @property
    def story(self):
        return all(after[1] > before[1] - 2 for before, after in pairwise(self._couriers()))

    @property
    def walking(self):
        return all(after[1] > before[1] + 0.5 for before, after in self._within_shots(self._couriers()))

    @property
    def panning(self):
        greys = [np.minimum(picture.max(axis=2), 140).astype(np.float32) for picture in self._pictures]
        drifts = [cv2.phaseCorrelate(*pair)[0][0] for pair in self._within_shots(greys)]
        return np.median(drifts) < -0.5

    @property
    def warm(self):
        red, _, blue = np.mean(self._pictures, axis=(0, 1, 2))
        return red > blue

    @property
    def sharp(self):
        return np.mean([cv2.Laplacian(each.max(axis=2), cv2.CV_32F).var() for each in self._pictures]) > 100

    @property
    def in_sync(self):
        with wave.open(io.BytesIO(self._request.audio)) as wav:
            samples = np.frombuffer(wav.readframes(wav.getnframes()), np.int16)
        starts = [round(time_s * RATE_HZ) for time_s in self._request.frame_times]
        heard = [samples[start : start + RATE_HZ // 50].std() > 2000 for start in starts]
        return heard == [y < SIZE[1] / 2 for y, _ in self._couriers()]

    @property
    def own_brief(self):
        return bool(re.search("courier|town", self._request.question))


LOOKS_FOR = {
    "A1": ["story", "own_brief"],
    "A3": ["story", "own_brief"],
    "PD1": ["own_brief"],
    "PD2": ["warm"],
    "B1": ["panning"],
    "B2": ["sharp"],
    "B4": ["warm"],
    "C1": ["walking"],
    "S3": ["in_sync"],
    "appearance": ["warm", "sharp", "own_brief"],
    "material": ["sharp"],
    "stability": ["walking"],
}


def seeing_judge(blind_to=()):
    def script(request):
        sight = Sight(request)
        wanted = [name for name in LOOKS_FOR.get(subject(request), []) if name not in blind_to]
        faults = [name for name in wanted if not getattr(sight, name)]
        return request.answer(2, analysis=f"Not {faults[0]}.") if faults else request.answer(4)

    return script
