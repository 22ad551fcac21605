"""What resembles a generator's defect, and is none."""

import cv2
import numpy as np
import pytest

from bench.clips import Subject, camera_path, film
from tests.measure.quality.takes import (
    FPS,
    SIZE,
    burnt,
    clipped,
    filmed,
    flat,
    from_frame,
    gradually,
    named,
    noise,
    panned,
    smeared,
    still,
    take,
    titled,
)


def dotted(frames, places, colour):
    """`places` has the dots of each frame."""
    frames = [frame.copy() for frame in frames]
    for frame, dots in zip(frames, places, strict=True):
        for across, down in dots:
            cv2.circle(frame, (int(across) % SIZE[0], int(down) % SIZE[1]), 1, colour, -1, cv2.LINE_AA)
    return frames


def snow():
    flakes = np.random.default_rng(1).uniform(0, 200, (300, 3))
    places = [flakes[:, :2] + number * np.outer(2 + flakes[:, 2] / 30, [0.3, 1]) for number in range(3 * FPS)]
    return dotted(take(3, gain=0.15), places, (240, 240, 240))


def product_on_white():
    frames = [frame.copy() for frame in flat(6 * FPS, 250)]
    for number, frame in enumerate(frames):
        frame[40:70, 85:107] = np.roll(still()[100:130, 100:160], 2 * number, axis=1)[:, :22]
    return frames


def gravel():
    ground = np.dstack([clipped(np.random.default_rng(2).normal(120, 50, (90, 160)))] * 3)
    return list(film(ground, camera_path(3 * FPS, right=0.3), SIZE))


def sprinkles(right):
    rng, ground = np.random.default_rng(4), np.zeros((270, 480, 3), np.uint8)
    for across, down, *colour in rng.integers(0, (480, 270, 256, 256, 256), (9000, 5)).tolist():
        cv2.circle(ground, (across, down), 3, colour, -1, cv2.LINE_AA)
    return list(film(ground, camera_path(3 * FPS, right=right), SIZE))


def beetle_on_sand():
    sand = np.dstack(noise(1, 1, 1) * 3)
    return [cv2.circle(sand.copy(), (30 + 3 * number, 50), 9, (10, 10, 10), -1) for number in range(3 * FPS)]


def tilt_to_the_sky():
    world = np.vstack([np.full((300, 480, 3), (110, 150, 210), np.uint8), still()])
    tops = np.interp(np.arange(6 * FPS) / FPS, (1, 4), (300, 0)).astype(int)
    return [cv2.resize(world[top : top + 270], SIZE, interpolation=cv2.INTER_AREA) for top in tops]


def time_lapse():
    """Clouds race over a fixed view, and the exposure wavers."""
    rng, view = np.random.default_rng(3), filmed(camera_path(1))[0]
    sky = cv2.resize(rng.normal(180, 25, (4, 80)), (1200, 45), interpolation=cv2.INTER_CUBIC)[..., None] * [
        1,
        1,
        1.1,
    ]
    return [
        clipped(np.vstack([sky[:, left : left + SIZE[0]], view[45:]]) * rng.normal(1, 0.004))
        for left in range(0, 960, 8)
    ]


def travel():
    """From a dark wood into bright open country."""
    world = np.hstack(
        [clipped(still(1) * [0.3, 0.55, 0.3]), still(2), clipped(still(3) * 0.6 + [110, 90, 40])]
    )
    return [
        cv2.resize(world[:, left : left + 480], SIZE, interpolation=cv2.INTER_AREA)
        for left in range(0, 960, 6)
    ]


def dialogue(turns):
    one, other = (filmed(camera_path(6 * FPS), seed, subject=Subject(0.15, 0.12), noise=1) for seed in (1, 2))
    passages = [
        each[start : start + 2 * FPS] for start in range(0, 6 * FPS, 2 * FPS) for each in (one, other)
    ]
    return [frame for passage in passages[:turns] for frame in passage]


def visitor(exposure=1.0):
    empty = filmed(camera_path(2 * FPS), noise=1)
    return (
        empty + filmed(camera_path(2 * FPS), subject=Subject(0.12, 1.3), noise=1, gain=exposure) + empty[:FPS]
    )


def subtitles():
    frames = take(8)
    return [
        titled([frame], "line " * (number // FPS % 3) + "ab", (255, 255, 255), 98)[0]
        for number, frame in enumerate(frames)
    ]


def faded(frames, level):
    return gradually(frames, lambda frame, amount: clipped(frame + amount * (float(level) - frame)))


NOTHING = {
    "night": lambda: take(3, gain=0.08, noise=4),
    "fog": lambda: [clipped(smeared(frame, 0.4) * 0.15 + 170) for frame in take(3)],
    "snow": snow,
    "grain": lambda: take(3, noise=18),
    "gravel": gravel,
    "a slow pan over sprinkles": lambda: sprinkles(0.03),
    "a fast pan over sprinkles": lambda: sprinkles(0.3),
    "a beetle on sand": beetle_on_sand,
    "a tilt to the sky": tilt_to_the_sky,
    "fade to a colour": lambda: (
        (frames := take(5))[: 4 * FPS] + faded(frames[4 * FPS :], 120) + flat(FPS, 120)
    ),
    "a distant bird": lambda: dotted(
        filmed(camera_path(3 * FPS)), [[(20 + 3 * n, 20)] for n in range(3 * FPS)], (255, 255, 255)
    ),
    "fade to white": lambda: (
        (frames := take(5))[: 4 * FPS] + faded(frames[4 * FPS :], 255) + flat(2 * FPS, 255)
    ),
    "fade in from white": lambda: (
        (frames := take(4))[: 3 * FPS] + faded(frames[3 * FPS :], 255) + flat(2 * FPS, 255)
    )[::-1],
    "slow fade to black": lambda: (frames := take(8))[: 5 * FPS] + faded(frames[5 * FPS :], 0),
    "time-lapse": time_lapse,
    "travel": travel,
    "shot and reverse shot": lambda: dialogue(6),
    "a cutaway": lambda: dialogue(3),
    "a visitor": visitor,
    "subtitles": subtitles,
    "a flash": lambda: [burnt(frame, number == FPS) for number, frame in enumerate(take(3, right=0))],
    "a blur that passes": lambda: [
        smeared(frame, number // FPS == 1) for number, frame in enumerate(take(3))
    ],
    "repeated frames": lambda: [frame for frame in take(3) for _ in range(3)],
}
NO_RETAKE = {
    "product on white": product_on_white,
    "title card": lambda: titled(flat(2 * FPS, 250)) + take(3),
    "a lamp": lambda: from_frame(take(6, gain=0.6), 3 * FPS, lambda frame, gain: clipped(frame * gain), 1.5),
    "an action that ends": lambda: panned(np.interp(np.arange(15 * FPS) / FPS, (8, 10), (0.06, 0))),
    "dusk": lambda: gradually(take(10), lambda frame, amount: clipped(frame * (1 - 0.5 * amount))),
    "a burst of static": lambda: take(4) + noise(FPS // 2 + 2) + take(4, seed=2),
}


@pytest.mark.parametrize("name", NOTHING)
def test_it_is_no_defect(analyzed, name):
    assert [each for each in named(analyzed(NOTHING[name]())) if each != ("still", "minor")] == []


@pytest.mark.parametrize("name", NO_RETAKE)
def test_it_is_at_most_minor(analyzed, name):
    assert [kind for kind, severity in named(analyzed(NO_RETAKE[name]())) if severity == "major"] == []


def test_a_photograph_of_a_texture_is_no_noise(analyzed):
    assert named(analyzed(sprinkles(0))) == [("still", "major")]


def test_a_visitor_who_moves_the_exposure_makes_no_loop(analyzed):
    assert "loop" not in [kind for kind, _ in named(analyzed(visitor(0.75)))]


def test_coarse_keyframes_are_no_seams(analyzed):
    assert named(analyzed(take(10, noise=3), gop=FPS, crf=38)) == []
