"""The film method's formulas F1-F11 to the letter, in plain OpenCV on full-size BGR frames.

This is the speed baseline, and the twin that the kernels are tested against. It shares no code with cineeval.
Run it with `python -m bench.plain VIDEO`.
"""

import argparse
import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
Floats = NDArray[np.floating]

NINTHS = ["top_left", "top", "top_right", "left", "center", "right", "bottom_left", "bottom", "bottom_right"]
SPEED_CLASSES = ["static", "very_slow", "slow", "medium", "fast"]
SAMPLE_RATE = 16000

# The method names these without a number.
NEAR_BLACK = 0.05
SHALLOW_SHARE = 0.15
SILENT_RMS = 0.01
SILENCE_WINDOW_SAMPLES = SAMPLE_RATE // 10
PALETTE_PIXELS_PER_FRAME = 2000


def gray(bgr: Image) -> Image:
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)


def cells(image: NDArray[Any], count: int) -> list[list[NDArray[Any]]]:
    """The image cut into `count` rows of `count` patches."""
    rows, columns = (list(pairwise(np.arange(count + 1) * side // count)) for side in image.shape[:2])
    return [[image[top:bottom, left:right] for left, right in columns] for top, bottom in rows]


def histogram(bgr: Image) -> Floats:
    """F1: the 50x60 hue-saturation histogram, of unit length."""
    hist = cv2.calcHist([cv2.cvtColor(bgr, cv2.COLOR_BGR2HSV)], [0, 1], None, [50, 60], [0, 180, 0, 256])
    return cv2.normalize(hist, hist)


def correlation(first: Floats, second: Floats) -> float:
    """F1: how alike two histograms are."""
    return cv2.compareHist(first, second, cv2.HISTCMP_CORREL)


def boundaries(correlations: list[float]) -> list[int]:
    """F1: the first frame of each new shot, given each frame's correlation with the one before."""
    return [frame for frame, value in enumerate(correlations) if frame and value < 0.5]


def transition_type(frame: int, correlations: list[float], brightness: list[float]) -> str:
    """F2: the kind of the boundary at `frame`, from the 15 frames on either side."""
    window = slice(max(0, frame - 15), frame + 15)
    levels = np.array(brightness[window])
    steps = np.diff(levels)
    if levels.min() < NEAR_BLACK and max((steps < -0.002).sum(), (steps > 0.002).sum()) >= 5:
        return "fade"
    if correlations[frame - 1] > 0.8:
        return "cut"
    return "dissolve" if sum(value < 0.95 for value in correlations[window]) >= 10 else "other"


def rhythm(durations: list[float]) -> dict[str, Any]:
    """F3: statistics of the shots' lengths in seconds."""
    mean, std = float(np.mean(durations)), float(np.std(durations))
    if len(durations) <= 2 and max(durations) > 15:
        pace = "long_take"
    elif std > mean / 2:
        pace = "variable"
    else:
        pace = "fast" if mean < 2 else "regular" if mean <= 6 else "slow"
    return {"mean": mean, "std": std, "min": min(durations), "max": max(durations), "pace": pace}


def shot_count_score(detected: int, expected: int) -> int:
    """F4."""
    return {0: 5, 1: 4, 2: 3, 3: 2, 4: 2}.get(abs(detected - expected), 1)


def light(bgr: Image) -> dict[str, Any]:
    """F5."""
    luma = gray(bgr)
    ordered = np.sort(luma, axis=None, kind="stable")
    fifth = max(1, len(ordered) // 5)
    brightness = float(cv2.cvtColor(bgr, cv2.COLOR_BGR2HSV)[..., 2].mean() / 255)
    red_blue = float(bgr[..., 2].mean() / (bgr[..., 0].mean() + 1e-6))
    ratio = float(ordered[-fifth:].mean() / (ordered[:fifth].mean() + 1e-6))
    return {
        "brightness": brightness,
        "red_blue_ratio": red_blue,
        "global_contrast": (int(luma.max()) - int(luma.min())) / 255,
        "local_contrast": float(luma.std() / 255),
        "light_ratio": ratio,
        "temperature": "warm" if red_blue > 1.3 else "cool" if red_blue < 0.8 else "neutral",
        "key": "high" if brightness > 0.6 else "low" if brightness < 0.4 else "mid",
        "quality": "hard" if ratio > 5 else "soft" if ratio < 3 else "medium",
        "source": NINTHS[np.argmax([[patch.mean() for patch in row] for row in cells(luma, 3)])],
    }


def palette(bgr_pixels: Image) -> list[dict[str, Any]]:
    """F6: five colours by k-means, commonest first."""
    points = bgr_pixels.reshape(-1, 3).astype(np.float32)
    stop = (cv2.TERM_CRITERIA_EPS + cv2.TERM_CRITERIA_MAX_ITER, 20, 1.0)
    cv2.setRNGSeed(0)
    _, labels, centres = cv2.kmeans(points, 5, None, stop, 3, cv2.KMEANS_PP_CENTERS)
    return [
        {"rgb": [round(float(level)) for level in centres[label, ::-1]], "weight": count / len(points)}
        for label, count in Counter(labels.ravel().tolist()).most_common()
    ]


def dominant_hue(bgr_pixels: Image) -> int:
    """F6: the commonest hue, 0-179."""
    hues = cv2.cvtColor(bgr_pixels.reshape(1, -1, 3), cv2.COLOR_BGR2HSV)[..., 0]
    return int(np.bincount(hues.ravel()).argmax())


def continuity(first: Image, second: Image) -> dict[str, float]:
    """F7: between the middle frames of two adjacent shots."""
    return {
        "correlation": correlation(histogram(first), histogram(second)),
        "exposure_gap": float(abs(gray(first).mean() - gray(second).mean()) / 255),
    }


def sharpness_grid(luma: Image) -> Floats:
    """F8: the variance of the Laplacian in each cell of an 8x8 grid."""
    return np.array([[cv2.Laplacian(patch, cv2.CV_64F).var() for patch in row] for row in cells(luma, 8)])


def focus(grid: Floats) -> dict[str, Any]:
    """F8: the sharpest cell, and whether the rest falls steeply away from it."""
    depth = "shallow" if np.median(grid) < SHALLOW_SHARE * grid.max() else "deep"
    return {"grid": grid.tolist(), "cell": divmod(int(grid.argmax()), 8), "depth": depth}


def flow_picture(bgr: Image) -> Image:
    """F9: the frame in grey, 320 px wide."""
    return cv2.resize(
        gray(bgr), (320, round(320 * bgr.shape[0] / bgr.shape[1])), interpolation=cv2.INTER_AREA
    )


def flow(before: Image, after: Image) -> Floats:
    """F9: Farneback's dense flow between two grey pictures, as (height, width, 2) pixels."""
    return cv2.calcOpticalFlowFarneback(before, after, None, 0.5, 3, 15, 3, 5, 1.2, 0)


def mean_flow(field: Floats) -> Floats:
    """F9: the mean rightward, downward and outward flow, in diagonals."""
    height, width = field.shape[:2]
    across, down = np.arange(width) - (width - 1) / 2, np.arange(height)[:, None] - (height - 1) / 2
    outward = (field[..., 0] * across + field[..., 1] * down).mean() / np.hypot(across, down).mean()
    return np.array([field[..., 0].mean(), field[..., 1].mean(), outward]) / np.hypot(width, height)


def camera(mean_flows: list[Floats]) -> dict[str, Any]:
    """F9: from the `mean_flow` of each pair of frames in a shot. The camera moves against its picture."""
    steps = np.reshape(mean_flows or [0, 0, 0], (-1, 3))
    right, down, outward = steps.mean(axis=0)
    speed = float(np.hypot(steps[:, 0], steps[:, 1]).mean())
    if abs(outward) > max(0.001, np.hypot(right, down)):
        move = "in" if outward > 0 else "out"
    elif speed < 0.001:
        move = "static"
    elif abs(right) > 2 * abs(down):
        move = "left" if right > 0 else "right"
    elif abs(down) > 2 * abs(right):
        move = "up" if down > 0 else "down"
    else:
        move = "diagonal"
    reversals = int(((steps[1:, :2] * steps[:-1, :2]).sum(axis=1) < 0).sum())
    speed_class = SPEED_CLASSES[bisect_right([0.001, 0.005, 0.02, 0.05], speed)]
    return {
        "move": move,
        "speed": speed,
        "speed_class": speed_class,
        "continuity": 1 - reversals / len(steps),
    }


def thirds(subject: tuple[float, float], width: int, height: int) -> float:
    """F10: 1 less the subject's distance, in diagonals, from the nearest crossing of the thirds."""
    crossings = np.array([(width * x / 3, height * y / 3) for x in (1, 2) for y in (1, 2)])
    return float(1 - np.linalg.norm(crossings - subject, axis=1).min() / np.hypot(width, height))


def symmetry(luma: Image) -> float:
    """F10: the picture's correlation with its mirror image."""
    return float(np.corrcoef(luma.ravel(), luma[:, ::-1].ravel())[0, 1]) if luma.std() else 1.0


def balance(bgr: Image) -> float:
    """F10: the lightest quadrant's weight (brightness plus saturation) over the heaviest's."""
    hsv = cv2.cvtColor(bgr, cv2.COLOR_BGR2HSV)
    weights = [patch[..., 1:].mean() for row in cells(hsv, 2) for patch in row]
    return float(min(weights) / max(weights)) if max(weights) else 1.0


def loudness(samples: Floats) -> dict[str, float]:
    """F11: from 16 kHz mono samples in -1..1."""
    windows = np.array_split(samples, max(1, len(samples) // SILENCE_WINDOW_SAMPLES))
    silent = [np.sqrt(np.mean(window**2)) < SILENT_RMS for window in windows]
    return {"rms": float(np.sqrt(np.mean(samples**2))), "silence_ratio": float(np.mean(silent))}


def read_sound(path: str | Path) -> Floats:
    """The track as 16 kHz mono; empty if there is none."""
    pieces = [np.zeros(0, np.float32)]
    with av.open(str(path)) as container:
        resampler = av.AudioResampler("s16", "mono", SAMPLE_RATE)
        for packet in container.demux(audio=0) if container.streams.audio else []:
            try:
                frames = packet.decode()
            except av.InvalidDataError:
                continue
            pieces += [part.to_ndarray()[0] / 32768 for frame in frames for part in resampler.resample(frame)]
    return np.concatenate(pieces)


def read_bgr(path: str | Path) -> Iterator[Image]:
    capture = cv2.VideoCapture(str(path))
    while (frame := capture.read()[1]) is not None:
        yield frame


def analyze(path: str | Path) -> dict[str, Any]:
    """Everything: one pass for F1 and F9 on every frame, and one for the formulas that take stills."""
    fps = cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FPS)
    correlations, brightness, flows = [], [], []
    previous = None
    for frame in read_bgr(path):
        hist, small = histogram(frame), flow_picture(frame)
        correlations.append(correlation(previous[0], hist) if previous else 1.0)
        flows.append(mean_flow(flow(previous[1], small)) if previous else np.zeros(3))
        brightness.append(small.mean() / 255)
        previous = hist, small
    if previous is None:
        raise ValueError(f"{path}: has no frames that OpenCV can read")

    cuts = boundaries(correlations)
    spans = list(pairwise([0, *cuts, len(correlations)]))
    middles = {(start + end) // 2: (start, end) for start, end in spans}
    rng = np.random.default_rng(0)
    shots, pairs, pixels, seconds = [], [], [], []
    last_middle = None
    for index, frame in enumerate(read_bgr(path)):
        if index % max(1, round(fps)) == 0:
            pixels.append(rng.choice(frame.reshape(-1, 3), PALETTE_PIXELS_PER_FRAME))
            seconds.append({"light": light(frame), "focus": focus(sharpness_grid(gray(frame)))})
        if index in middles:
            start, end = middles[index]
            shots.append(_shot(start, end, frame) | {"camera": camera(flows[start + 1 : end])})
            if last_middle is not None:
                pairs.append(continuity(last_middle, frame))
            last_middle = frame

    sound = read_sound(path)
    return {
        "shots": shots,
        "transitions": [
            {"frame": cut, "type": transition_type(cut, correlations, brightness)} for cut in cuts
        ],
        "rhythm": rhythm([(end - start) / fps for start, end in spans]),
        "seconds": seconds,
        "palette": palette(np.array(pixels)),
        "dominant_hue": dominant_hue(np.array(pixels)),
        "color_continuity": pairs,
        "audio": loudness(sound) if len(sound) else None,
    }


def _shot(start: int, end: int, middle: Image) -> dict[str, Any]:
    return {
        "start_frame": start,
        "end_frame": end,
        "light": light(middle),
        "focus": focus(sharpness_grid(gray(middle))),
        "composition": {"symmetry": symmetry(gray(middle)), "balance": balance(middle)},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure a video with the film method's formulas, plainly.")
    parser.add_argument("video", type=Path)
    parser.add_argument("--expect-shots", type=int)
    arguments = parser.parse_args()
    try:
        result = analyze(arguments.video)
    except ValueError as error:
        parser.error(str(error))
    if arguments.expect_shots:
        result["shot_count_score"] = shot_count_score(len(result["shots"]), arguments.expect_shots)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
