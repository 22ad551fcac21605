"""How often clipping or a dropout that is injected into a soundtrack is found and placed."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from bench.accuracy.defects import TOLERANCE_S, Result
from bench.accuracy.sync import RATE_HZ, Samples
from bench.clips import write_clip
from cineeval.measure.analysis import Defect
from cineeval.measure.defects.audible import find_sound_defects
from cineeval.measure.sound import listen
from cineeval.media.audio import read_blocks
from cineeval.media.probing import probe

CLIP_S = 4
# Nobody would notice a hole in, or could overdrive, a passage quieter than this.
MIN_RMS = 0.01


def real_tracks(videos: Iterable[Path]) -> list[Samples]:
    """The audible four-second pieces of these videos' sound, as mono. Each is played at 48 kHz."""
    pieces = []
    for video in videos:
        track = np.concatenate([np.empty(0), *(block.mono() for block in read_blocks(probe(video)))])
        whole = len(track) // (CLIP_S * RATE_HZ) * CLIP_S * RATE_HZ
        pieces += [piece for piece in track[:whole].reshape(-1, CLIP_S * RATE_HZ) if piece.std() > MIN_RMS]
    return pieces


def made_tracks(count: int = 12, seed: int = 0) -> list[Samples]:
    """Chords and hiss in varying measure, swelling and falling."""
    rng, clock_s = np.random.default_rng(seed), np.arange(CLIP_S * RATE_HZ) / RATE_HZ
    tracks = []
    for _ in range(count):
        chord = np.sin(2 * np.pi * rng.uniform(80, 1500, (rng.integers(1, 6), 1)) * clock_s).sum(axis=0)
        mix = chord + rng.normal(0, rng.choice([0, 0.1, 1]), len(clock_s))
        mix *= 1 + rng.uniform(0, 0.5) * np.sin(2 * np.pi * rng.uniform(0.5, 4) * clock_s)
        tracks.append(rng.uniform(0.1, 0.8) * mix / abs(mix).max())
    return tracks


def injected(tracks: Sequence[Samples], count: int, seed: int) -> Result:
    """`count` faults, through AAC; and every track as it is."""
    result = Result(clean_shots=len(tracks))
    with tempfile.TemporaryDirectory() as folder:

        def defects_of(audio: Samples) -> list[Defect]:
            picture = np.zeros((CLIP_S, 16, 16), np.uint8)
            path = write_clip(Path(folder) / "clip.mp4", picture, fps=1, audio=audio)
            return find_sound_defects(listen(probe(path)))

        for number in range(count):
            rng, kind = np.random.default_rng([seed, number]), ("clipping", "dropout")[number % 2]
            audio, start_s, end_s = _damage(kind, tracks, rng)
            matches = [
                defect
                for defect in defects_of(audio)
                if defect.type == kind
                and max(abs(defect.start_time - start_s), abs(defect.end_time - end_s)) <= TOLERANCE_S
            ]
            result.add_injected(kind, matches)
        for track in tracks:
            result.add_clean(defects_of(track))
    return result


def _damage(kind: str, tracks: Sequence[Samples], rng: np.random.Generator) -> tuple[Samples, float, float]:
    for _ in range(1000):
        audio = tracks[rng.integers(len(tracks))].copy()
        start_s = rng.uniform(0.5, 2.5)
        end_s = start_s + rng.uniform(0.3 if kind == "clipping" else 0.08, 1)
        part = audio[round(start_s * RATE_HZ) : round(end_s * RATE_HZ)]
        if min(part[: RATE_HZ // 10].std(), part[-RATE_HZ // 10 :].std()) > MIN_RMS:
            # The gain that pushes between 15% and 60% of the samples past full scale.
            gain = 1 / np.quantile(abs(part), rng.uniform(0.4, 0.85)) if kind == "clipping" else 0
            part[:] = np.clip(gain * part, -1, 1)
            return audio, start_s, end_s
    raise ValueError("the tracks are too quiet to damage")
