import os
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from typing import get_type_hints

import cineeval
from cineeval.evaluation.settings import EvaluateKeywords, Settings
from cineeval.judge.settings import JudgeSettings

ROOT = Path(__file__).parents[1]
PROGRAM = """\
import cineeval

brief = cineeval.read_brief("Three shots.")
report: cineeval.Report = cineeval.evaluate("a.mp4", brief, model="x", max_calls=3, lang="zh")
print(cineeval.Report.load("report.json").retakes, cineeval.Rubric, cineeval.__version__)
cineeval.evalute("a.mp4", brief)
cineeval.evaluate("a.mp4", brief, modle="x")
cineeval.evaluate_batch("clips", "out", modle="x")
"""


def test_misspellings_fail_a_type_checker(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "program.py"],
        cwd=ROOT,
        env=os.environ | {"MYPYPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    errors = re.findall(r"program.py:(\d+): error: .*\[(.*)\]", checked.stdout)
    assert errors == [("6", "attr-defined"), ("7", "call-arg"), ("8", "call-arg")], checked.stdout


def test_every_setting_is_a_typed_keyword():
    settings = {each.name for each in (*fields(Settings), *fields(JudgeSettings))} - {"judge"}
    assert set(get_type_hints(EvaluateKeywords)) == settings


def test_every_export_loads_and_is_in_the_manual():
    manual = (ROOT / "docs/python-api.md").read_text(encoding="utf-8")
    for name in cineeval.__all__:
        assert callable(getattr(cineeval, name))
        assert f"`{name}" in manual


def test_help_loads_no_heavy_library():
    script = "import sys, cineeval.cli as c; c.main(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {"av", "cv2", "numba", "numpy", "openai", "pydantic", "scipy"}.isdisjoint(loaded.split())
