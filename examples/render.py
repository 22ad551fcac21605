"""Draw the example film, lighthouse.mp4: `python examples/render.py`.

It follows lighthouse.txt but for two things, so that its report has something to say: the second shot
stands still where the brief asks for a push-in, and the last arrives by a hard cut, not a dissolve.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

WIDTH, HEIGHT, FPS = 640, 360, 24
SAMPLE_RATE = 44100
# Each shot is painted on a set larger than the frame, for the camera to move over.
SET_WIDTH, SET_HEIGHT = 1280, 720
SHOT_S = 2.5
DISSOLVE_S = 0.75  # between the second shot and the third
DURATION_S = 4 * SHOT_S

Image = np.ndarray
Colour = tuple[int, int, int]
Y, X = np.mgrid[:SET_HEIGHT, :SET_WIDTH].astype(np.float32)
random = np.random.default_rng(7)


def noise(cell_width: float, cell_height: float, octaves: int = 4) -> Image:
    """Soft blotches round zero: clouds, waves or stone, according to their shape."""
    total = np.zeros_like(X)
    for octave in range(octaves):
        cells = [round(side * 2**octave) + 2 for side in (SET_HEIGHT / cell_height, SET_WIDTH / cell_width)]
        layer = random.normal(size=cells).astype(np.float32)
        total += cv2.resize(layer, (SET_WIDTH, SET_HEIGHT), interpolation=cv2.INTER_CUBIC) * 0.55**octave
    return total


def gradient(stops: dict[int, Colour]) -> Image:
    """Colours at given heights, blended between."""
    channels = [np.interp(Y, list(stops), values) for values in zip(*stops.values(), strict=True)]
    return np.dstack(channels).astype(np.float32)


def paint(image: Image, cover: Image, colour: Colour | Image) -> None:
    image += np.clip(cover, 0, 1)[..., None] * (np.asarray(colour, np.float32) - image)


def polygon(*corners: tuple[float, float]) -> Image:
    cover = np.zeros(X.shape, np.uint8)
    cv2.fillPoly(cover, [np.round(np.array(corners) * 16).astype(np.int32)], 255, cv2.LINE_AA, shift=4)
    return cover.astype(np.float32) / 255


def glow(x: float, y: float, radius: float) -> Image:
    return np.exp(-np.hypot(X - x, Y - y) / radius)


def disc(x: float, y: float, radius: float) -> Image:
    return radius - np.hypot(X - x, Y - y)


def sky(stops: dict[int, Colour], clouds: Colour, stars: int = 0) -> Image:
    image = gradient(stops)
    points = np.zeros_like(X)
    points[random.integers(SET_HEIGHT, size=stars), random.integers(SET_WIDTH, size=stars)] = 1
    paint(image, cv2.GaussianBlur(points * random.uniform(2, 12, X.shape), (0, 0), 1.2), (255, 250, 235))
    paint(image, np.clip(noise(260, 46, 5) - 0.25, 0, 1.2) * 0.5, clouds)
    return image


def sea(image: Image, horizon: int, far: Colour, near: Colour, light_x: int, light: Colour) -> None:
    depth = np.clip((Y - horizon) / (SET_HEIGHT - horizon), 0, 1)
    waves = noise(26, 4, 2) * (1 - depth) + noise(70, 13, 3) * depth
    water = gradient({horizon: far, SET_HEIGHT: near}) * (1 + 0.13 * waves[..., None])
    paint(water, np.exp(-(((X - light_x) / (45 + 150 * depth)) ** 2)) * np.clip(waves + 0.4, 0, 1), light)
    paint(image, Y - horizon, water)


def land(image: Image, skyline: dict[int, int], colour: Colour) -> None:
    top = np.interp(X[0], list(skyline), list(skyline.values())) + 5 * noise(60, 60)[0]
    stone = noise(46, 30, 5)
    relief = stone - np.roll(stone, (4, 5), (0, 1))
    paint(image, Y - top, np.float32(colour) * (1 + 0.22 * relief[..., None]))


def lighthouse(image: Image, x: float, foot: float, height: float, white: Colour, red: Colour) -> None:
    def block(low: float, high: float, low_half: float, high_half: float, shift: float = 0) -> Image:
        corners = [(-low_half, low), (low_half, low), (high_half, high), (-high_half, high)]
        return polygon(*((x + (across + shift) * height, foot - up * height) for across, up in corners))

    iron, lamp = (34, 24, 36), (255, 232, 160)
    rounding = (
        np.clip(0.8 - (X - x) / (0.3 * height), 0.4, 1.1)[..., None] * (1 + 0.03 * noise(9, 5, 2))[..., None]
    )
    paint(image, block(-0.05, 0.1, 0.13, 0.13, 0.2), np.float32(white) * 0.7)
    paint(image, block(0.1, 0.17, 0.15, 0.1, 0.2), np.float32(red) * 0.6)
    paint(image, block(0.02, 0.065, 0.018, 0.018, 0.24), lamp)
    for band in range(5):
        low, high = band * 0.16 - 0.05, band * 0.16 + 0.115
        colour = np.float32(red if band % 2 else white) * rounding
        paint(image, block(low, high, 0.115 - 0.06 * low, 0.115 - 0.06 * high), colour)
        paint(image, block(low + 0.06, low + 0.105, 0.011, 0.011) * (band % 2 == 0), iron)
    paint(image, glow(x, foot - 0.83 * height, 0.17 * height) * 0.9, lamp)
    paint(image, block(0.77, 0.89, 0.052, 0.052), lamp)
    paint(image, block(0.745, 0.775, 0.075, 0.105) + block(0.815, 0.821, 0.105, 0.105), iron)
    paint(image, block(0.885, 0.97, 0.075, 0.004) + block(0.96, 1, 0.004, 0.002), iron)
    for post in np.linspace(-0.102, 0.102, 9):
        paint(image, block(0.77, 0.89 if abs(post) < 0.06 and post else 0.82, 0.002, 0.002, post), iron)


def boat(image: Image, x: float, y: float, size: float, hull: Colour, sail: Colour) -> None:
    def shape(*corners: tuple[float, float]) -> Image:
        return polygon(*((x + across * size, y - up * size) for across, up in corners))

    paint(image, cv2.GaussianBlur(shape((-0.4, 0), (0.4, 0), (0, -0.6)), (0, 0), 9) * 0.55, hull)
    cloth = np.float32(sail) * (1 + 0.04 * noise(14, 90, 2))[..., None]
    paint(image, shape((-0.03, 0.2), (-0.03, 1.05), (-0.26, 0.68), (-0.44, 0.22)), cloth)
    paint(image, shape((0.03, 0.19), (0.02, 0.95), (0.46, 0.19)), cloth * 0.8)
    paint(image, shape((-0.01, 0), (-0.008, 1.12), (0.008, 1.12), (0.01, 0)), hull)
    paint(image, shape((-0.5, 0.13), (0.56, 0.16), (0.38, -0.01), (-0.42, -0.01)), hull)
    paint(image, glow(x - 0.42 * size, y - 0.17 * size, 0.035 * size) * 2, (255, 226, 150))


def view(image: Image, x: float, y: float, zoom: float) -> Image:
    """What a camera aimed at (x, y) sees. At zoom 1 that is the whole set."""
    scale = zoom * WIDTH / SET_WIDTH
    aim = np.array([[scale, 0, WIDTH / 2 - scale * x], [0, scale, HEIGHT / 2 - scale * y]])
    return cv2.warpAffine(
        cv2.GaussianBlur(image, (0, 0), 0.7), aim, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT
    )


def coast_at_sunset() -> Callable[[float], Image]:
    image = sky({120: (112, 70, 112), 280: (232, 122, 92), 410: (255, 200, 116)}, (255, 178, 128))
    paint(image, glow(430, 372, 110) + disc(430, 372, 27).clip(0, 1), (255, 240, 190))
    land(image, {0: 385, 150: 372, 330: 430, 560: 430, 760: 368, 1280: 340}, (176, 98, 98))
    sea(image, 410, (214, 124, 96), (74, 42, 72), 430, (255, 222, 150))
    lighthouse(image, 930, 372, 170, (255, 220, 190), (200, 62, 52))
    land(image, {0: 740, 560: 730, 740: 500, 820: 440, 860: 372, 1080: 366, 1280: 392}, (70, 38, 50))
    return lambda time_s: view(image, 470 + 120 * time_s, 370, 1.45)


def tower_at_dusk() -> Callable[[float], Image]:
    image = sky({0: (58, 50, 108), 330: (168, 92, 138), 590: (250, 160, 128)}, (226, 140, 158), stars=60)
    sea(image, 590, (160, 96, 128), (70, 50, 96), 220, (250, 180, 150))
    lighthouse(image, 830, 630, 570, (250, 214, 206), (196, 58, 66))
    land(image, {0: 740, 380: 730, 600: 636, 1050: 622, 1280: 660}, (48, 34, 58))

    def frame(time_s: float) -> Image:
        lit = image.copy()
        for gull, (x, y) in enumerate([(250, 250), (340, 205), (405, 280)]):
            x, lift = x + 34 * time_s, 9 * np.sin(7 * time_s + 2 * gull)
            paint(lit, polygon((x - 20, y - lift), (x, y), (x + 20, y - lift), (x, y + 6)), (40, 28, 52))
        return view(lit, 640, 360, 1)

    return frame


def boat_by_moonlight() -> Callable[[float], Image]:
    image = sky({0: (12, 30, 70), 400: (62, 122, 160)}, (104, 150, 186), stars=260)
    paint(image, glow(820, 190, 80) * 0.8 + disc(820, 190, 34).clip(0, 1), (232, 244, 250))
    land(image, {0: 340, 200: 362, 420: 420, 1280: 420}, (26, 58, 92))
    sea(image, 400, (40, 96, 136), (8, 28, 60), 820, (206, 232, 244))
    boat(image, 540, 500, 250, (12, 20, 38), (206, 222, 232))
    return lambda time_s: view(image, 640, 360, 1.02 * 1.11**time_s)


def beam_at_night() -> Callable[[float], Image]:
    image = sky({0: (10, 10, 36), 480: (52, 48, 104)}, (62, 58, 112), stars=900)
    sea(image, 480, (36, 36, 84), (10, 12, 36), 400, (190, 160, 110))
    boat(image, 900, 540, 78, (8, 8, 24), (196, 186, 180))
    lighthouse(image, 390, 452, 250, (170, 164, 200), (128, 48, 76))
    land(image, {0: 470, 240: 446, 500: 450, 590: 560, 760: 730, 1280: 740}, (24, 22, 46))
    bearing = np.arctan2(Y - 244, X - 390)

    def frame(time_s: float) -> Image:
        lit = image.copy()
        beam = np.exp(-(((bearing - 0.04 * time_s) / 0.085) ** 2)) * glow(390, 244, 620)
        paint(lit, 0.85 * beam, (255, 236, 176))
        return view(lit, 640, 360, 1.36 / 1.11**time_s)

    return frame


def frames() -> Iterator[Image]:
    shots = [coast_at_sunset(), tower_at_dusk(), boat_by_moonlight(), beam_at_night()]
    for index in range(round(DURATION_S * FPS)):
        time_s = index / FPS
        shot = int(time_s // SHOT_S)
        mix = (time_s - 2 * SHOT_S) / DISSOLVE_S + 0.5
        shares = {1: 1 - mix, 2: mix} if 0 < mix < 1 else {shot: 1}
        picture = sum(share * shots[each](time_s - each * SHOT_S) for each, share in shares.items())
        yield np.clip(picture, 0, 255).astype(np.uint8)


def soundtrack() -> np.ndarray:
    """Surf, and a broken chord for each shot."""
    time_s = np.arange(round(DURATION_S * SAMPLE_RATE)) / SAMPLE_RATE
    surf = np.convolve(random.normal(size=time_s.size), np.hanning(60) / 30, "same")
    sound = 0.1 * surf * (1.3 + np.sin(1.7 * time_s))
    chords = [(57, 64, 69, 72), (53, 60, 65, 69), (55, 62, 67, 71), (48, 60, 64, 72)]
    for shot, chord in enumerate(chords):
        for beat, note in enumerate(chord):
            since_s = np.maximum(time_s - shot * SHOT_S - 0.45 * beat, 0)
            phase = 2 * np.pi * 440 * 2 ** ((note - 69) / 12) * since_s
            swell = np.minimum(since_s / 0.01, 1) * np.exp(-1.8 * since_s)
            sound += 0.14 * swell * (np.sin(phase) + 0.3 * np.sin(2 * phase))
    return (sound * np.clip((DURATION_S - time_s) / 0.4, 0, 1)).astype(np.float32)


def render(path: Path) -> None:
    with av.open(str(path), "w", options={"movflags": "+faststart"}) as film:
        picture = film.add_stream("libx264", FPS, {"crf": "24", "preset": "slow"}, width=WIDTH, height=HEIGHT)
        sound = film.add_stream("aac", SAMPLE_RATE, layout="mono", bit_rate=48_000)
        for frame in frames():
            film.mux(picture.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        film.mux(picture.encode())
        samples = av.AudioFrame.from_ndarray(soundtrack()[None], "fltp", "mono")
        samples.sample_rate, samples.pts = SAMPLE_RATE, 0
        film.mux(sound.encode(samples) + sound.encode())


if __name__ == "__main__":
    render(Path(__file__).with_name("lighthouse.mp4"))
