"""The wheel, built from the sdist and run far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from bench.clips import write_clip
from tests.media.stored import two_shots

ROOT = Path(__file__).parents[2]
SOURCES = {"cineeval": ROOT / "cineeval", "cineeval_kernels": ROOT / "kernels" / "cineeval_kernels"}
# No `__main__` guard: a worker that imported this script would run it again.
SCRIPT = """\
import multiprocessing
multiprocessing.set_start_method("spawn")
print("started")

import asyncio
import cineeval, cineeval_kernels

async def notebook_cell():
    return cineeval.evaluate("clip.mp4", "四个镜头，硬切。", out="out", lang="zh", workers=2)

print(asyncio.run(notebook_cell()).status)
print(cineeval.evaluate("clip.mp4", "A sofa.", rubric="product", category="home").rubric)
print(cineeval.__file__, cineeval_kernels.__file__, sep="\\n")
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    # From a copy, since a build also packs whatever an earlier one left in the checkout.
    copy = tmp_path_factory.mktemp("source")
    for name in ("cineeval", "kernels"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ("pyproject.toml", "setup.py", "README.md", "MANIFEST.in"):
        shutil.copy(ROOT / name, copy)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], cwd=copy, check=True)
    with zipfile.ZipFile(next(copy.glob("dist/*.whl"))) as opened:
        yield opened


def test_it_holds_every_file_of_the_packages_and_the_command(wheel):
    wanted = {
        f"{package}/{path.relative_to(folder).as_posix()}"
        for package, folder in SOURCES.items()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted
    entry_points = next(name for name in wheel.namelist() if name.endswith("/entry_points.txt"))
    assert b"cineeval = cineeval.cli:main" in wheel.read(entry_points)


def test_an_unguarded_script_runs_it_with_nowhere_to_cache(wheel, tmp_path):
    site, home = tmp_path / "site", tmp_path / "home"
    wheel.extractall(site)
    # Files where folders would be made: unlike permissions, they stop root too.
    home.touch()
    (site / "cineeval_kernels" / "__pycache__").touch()
    write_clip(tmp_path / "clip.mp4", two_shots((160, 90)) * 2, gop=25)
    (tmp_path / "script.py").write_text(SCRIPT, encoding="utf-8")
    kept = {key: value for key, value in os.environ.items() if not key.startswith(("XDG", "NUMBA", "CINE"))}

    result = subprocess.run(
        [sys.executable, "script.py"],
        cwd=tmp_path,
        env=kept | {"PYTHONPATH": str(site), "HOME": str(home)},
        capture_output=True,
        text=True,
    )

    files = [str(site / package / "__init__.py") for package in SOURCES]
    assert result.stdout.splitlines() == ["started", "measured_only", "product", *files], result.stderr
    assert "NUMBA_CACHE_DIR" in result.stderr and "Traceback" not in result.stderr
    assert json.loads((tmp_path / "out" / "report.json").read_bytes())["dimensions"]["D4"]["score"] == 5
    assert "<style" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
