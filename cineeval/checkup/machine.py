"""What is installed, and whether it can measure a clip whose answers are known."""

import platform
import tempfile
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from cineeval import __version__
from cineeval.checkup import CheckupLine

_PACKAGES = ("av", "numba", "numpy", "opencv-python-headless", "scenedetect-headless", "openai")
_WIDTH_PX, _HEIGHT_PX, _FPS = 160, 96, 24
_SHOT_FRAMES = 24
_BLOB_PX = 16  # finer ones are taken for noise
_BRIEF = "Camera: pan right, then a static shot\nEditing: 2 shots, hard cut"
_TRUTH = {"frames": 2 * _SHOT_FRAMES, "cuts": [_SHOT_FRAMES], "moves": ["right", "static"]}


def versions() -> dict[str, str | None]:
    return {"cineeval": __version__, "python": platform.python_version()} | {
        name: _version(name) for name in _PACKAGES
    }


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def self_test() -> CheckupLine:
    """The whole offline job, from decoding to the report's page. It also compiles the kernels."""
    try:
        from cineeval.evaluation.job import evaluate
        from cineeval.media.writer import ffmpeg_version

        with tempfile.TemporaryDirectory() as folder:
            analysis = evaluate(_render(Path(folder) / "self-test.mp4"), _BRIEF, out=folder).analysis
    except Exception as error:  # a broken installation can raise anything, and saying what is the job here
        return CheckupLine("failed", f"{type(error).__name__}: {error}")
    found = analysis and {
        "frames": analysis.video.frames,
        "cuts": [transition.start_frame for transition in analysis.transitions],
        "moves": [shot.camera.move for shot in analysis.shots],
    }
    if found != _TRUTH:
        return CheckupLine("failed", f"a clip made with {_TRUTH} measured as {found}")
    return CheckupLine("ok", f"found the pan and the cut in a clip decoded by FFmpeg {ffmpeg_version()}")


def _render(path: Path) -> Path:
    """A warm scene passing by a pixel a frame, then a cut to a cool one at rest."""
    import numpy as np
    from PIL import Image

    from cineeval.media.writer import write_video

    random, width = np.random.default_rng(0), _WIDTH_PX + _SHOT_FRAMES
    warm, cool = (
        np.asarray(Image.fromarray(blobs.astype(np.uint8)).resize((width, _HEIGHT_PX)))
        for tint in [(250, 170, 90), (90, 170, 250)]
        for blobs in [random.uniform(0.2, 1, (_HEIGHT_PX // _BLOB_PX, width // _BLOB_PX, 1)) * tint]
    )
    pan = [warm[:, left : left + _WIDTH_PX] for left in range(_SHOT_FRAMES)]
    write_video(path, pan + [cool[:, :_WIDTH_PX]] * _SHOT_FRAMES, _FPS)
    return path


def kernel_cache() -> CheckupLine:
    try:
        from cineeval_kernels.laplacian import laplacian_grid
    except ImportError as error:
        return CheckupLine("failed", f"Numba cannot be loaded: {error}")
    # Numba's record of the kernel, which is absent when compiling is turned off.
    folder = getattr(getattr(laplacian_grid, "stats", None), "cache_path", None)
    if folder:
        return CheckupLine("ok", str(folder))
    return CheckupLine(
        "warning", "there is nowhere to keep compiled kernels, so every run is slow; set NUMBA_CACHE_DIR"
    )
