"""The soundtrack as large blocks of samples on the video's clock, and as a WAV file for a listener."""

import io
import wave
from collections.abc import Iterator
from dataclasses import dataclass

import av
import numpy as np
from numpy.typing import NDArray

from cineeval.media.source import Source

WAV_RATE_HZ = 16_000
# Enough that NumPy's cost per call vanishes, and few enough to stay in the processor's cache.
BLOCK_SAMPLES = 2**16
# Containers round their timestamps. A frame that is later than this follows a real hole in the track.
HOLE_S = 0.05
# Sound that starts sooner than this is read from the start.
MIN_SEEK_S = 1.0
# The usual fold-down to mono. Surround channels take the default.
_MONO_WEIGHTS = {"FC": 1.0, "FL": 0.707, "FR": 0.707, "LFE": 0.0}
_SURROUND_WEIGHT = 0.5
# A channel that correlates with the loudest less than this is in opposite phase. Wide stereo is near 0.
OPPOSITE_PHASE = -0.5


@dataclass(frozen=True)
class Block:
    """An unbroken stretch of sound at its native rate."""

    start_s: float
    rate_hz: int
    samples: NDArray[np.float32]  # a row for each channel; full scale is 1
    channel_names: tuple[str, ...]

    def mono(self) -> NDArray[np.float32]:
        if len(self.samples) == 1:
            return self.samples.reshape(-1)
        weights = np.array([_MONO_WEIGHTS.get(name, _SURROUND_WEIGHT) for name in self.channel_names])
        # einsum rather than a matrix product, which would wake a pool of BLAS threads.
        powers = np.einsum("cn,cn->c", self.samples, self.samples)
        with_loudest = np.einsum("cn,n->c", self.samples, self.samples[powers.argmax()])
        # Two speakers play both phases aloud, while their sum would be silence.
        signs = np.where(with_loudest < OPPOSITE_PHASE * np.sqrt(powers) * np.sqrt(powers.max()), -1, 1)
        mixed: NDArray[np.float32] = np.einsum(
            "c,cn->n", (signs * weights / weights.sum()).astype(np.float32), self.samples
        )
        return mixed


def read_blocks(source: Source, start_s: float = 0.0) -> Iterator[Block]:
    """The first audio track in order, from `start_s` or a little before. Bad packets leave holes."""
    gathered, block_start_s, next_s = av.AudioFifo(), 0.0, None
    for frame in source.footage.sound(source.origin_s + start_s if start_s > MIN_SEEK_S else None):
        time_s = (next_s or 0.0) if frame.time is None else frame.time - source.origin_s
        if next_s is None or time_s > next_s + HOLE_S:
            yield from _drain(gathered, block_start_s)
            block_start_s = next_s = time_s
        frame.pts = None  # the queue insists on exact timestamps, which few files have
        try:
            gathered.write(frame)
        except ValueError:  # the rate, layout or sample format has changed
            yield from _drain(gathered, block_start_s)
            gathered, block_start_s = av.AudioFifo(), next_s
            gathered.write(frame)
        next_s += frame.samples / frame.sample_rate
        if gathered.samples >= BLOCK_SAMPLES:
            yield from _drain(gathered, block_start_s)
            block_start_s = next_s
    yield from _drain(gathered, block_start_s)


def wav_bytes(source: Source, start_s: float = 0.0, end_s: float | None = None) -> bytes:
    """A 16 kHz mono WAV of what is heard between two times of the video, silent where the track is absent."""
    end_s = source.duration_s if end_s is None else end_s
    pcm = np.zeros(max(0, round((end_s - start_s) * WAV_RATE_HZ)), np.int16)
    for time_s, samples in _resample(read_blocks(source, start_s)):
        first = round((time_s - start_s) * WAV_RATE_HZ)
        if first >= len(pcm):
            break
        wanted = samples[max(0, -first) : len(pcm) - first]
        pcm[max(0, first) :][: len(wanted)] = wanted
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, pcm.itemsize, WAV_RATE_HZ, len(pcm), "NONE", ""))
        wav.writeframes(pcm.tobytes())
    return file.getvalue()


def _drain(gathered: av.AudioFifo, start_s: float) -> Iterator[Block]:
    frame = gathered.read()
    if frame is None:
        return
    names = tuple(channel.name for channel in frame.layout.channels)
    stored = frame.to_ndarray()
    if not frame.format.is_planar:
        stored = stored.reshape(-1, len(names)).T
    samples = np.ascontiguousarray(stored, np.float32)
    if stored.dtype.kind != "f":
        samples /= 2 ** (frame.format.bits - 1)
        samples -= stored.dtype.kind == "u"
    elif not np.isfinite(samples.sum()):
        samples = np.nan_to_num(samples, posinf=1, neginf=-1)
    yield Block(start_s, frame.sample_rate, samples, names)


def _resample(blocks: Iterator[Block]) -> Iterator[tuple[float, NDArray[np.int16]]]:
    """16 kHz mono pieces with their start times. Each unbroken run of blocks has its own resampler."""
    resampler, rate_hz, read_s, written_s = None, 0, 0.0, 0.0

    def convert(frame: av.AudioFrame | None) -> Iterator[tuple[float, NDArray[np.int16]]]:
        nonlocal written_s
        pieces: list[av.AudioFrame] = resampler.resample(frame) if resampler else []
        for piece in pieces:
            yield written_s, np.asarray(piece.to_ndarray()[0], np.int16)
            written_s += piece.samples / WAV_RATE_HZ

    for block in blocks:
        if resampler is None or block.rate_hz != rate_hz or block.start_s > read_s + HOLE_S / 2:
            yield from convert(None)
            resampler = av.AudioResampler("s16", "mono", WAV_RATE_HZ)
            rate_hz, written_s = block.rate_hz, block.start_s
        frame = av.AudioFrame.from_ndarray(block.mono()[np.newaxis], "fltp", "mono")
        frame.sample_rate = rate_hz
        read_s = block.start_s + frame.samples / rate_hz
        yield from convert(frame)
    yield from convert(None)
