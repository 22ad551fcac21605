"""Tiny videos with a chosen soundtrack."""

import av
import numpy as np

RATE = 48_000


def tone(seconds, amplitude=0.3, hz=440, rate=RATE):
    return amplitude * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate)


def hush(seconds):
    return np.zeros(round(seconds * RATE))


def write_track(path, samples, *, seconds=None, codec="aac", layout="mono", rate=RATE, start_s=0.0):
    """A grey picture of `seconds`, with `samples` (a row for each channel) starting `start_s` into it."""
    samples = np.atleast_2d(samples).astype(np.float32)
    with av.open(str(path), "w") as container:
        video = container.add_stream("libx264", rate=10, width=32, height=32)
        audio = container.add_stream(codec, rate=rate, layout=layout)
        for _ in range(round(10 * (seconds or samples.shape[1] / rate))):
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.full((32, 32, 3), 128, np.uint8))))
        container.mux(video.encode())
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples.T).reshape(1, -1), "flt", layout)
        frame.sample_rate, frame.pts = rate, round(start_s * rate)
        container.mux(audio.encode(frame))
        container.mux(audio.encode())
    return path
