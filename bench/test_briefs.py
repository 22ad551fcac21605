"""How the CPU time to read a brief grows with its length."""

import time

import pytest

from cineeval.brief.reader import MAX_BRIEF_BYTES, parse_brief
from tests.brief.cases import load_cases

GROWTH = 8
MOST_WORK_RATIO = 2 * GROWTH  # a quadratic reader would need GROWTH squared

UNITS = {
    "real briefs": "\n\n".join(text for _, text, _ in list(load_cases())[::10]),
    "real briefs on one line": " ".join(text.replace("\n", " ") for _, text, _ in list(load_cases())[::10]),
    "spaces": " ",
    "one word": "a",
    "digits": "1",
    "brackets": "[",
    "open quotes": "“",
    "negations": "no ",
    "chinese negations": "不要",
    "moves": "镜头推",
    "scripts": "Shot 1: a\nShot 2: b\n",
    "headings": "Scene: a ",
    "table rows": "|a|b|\n",
    "time ranges": "0-1s ",
    "start times": "0:00 a\n0:03 b\n",
    "tagged shots": "[shot_0_prompt]a [shot_1_prompt]b ",
    "warm lamps": "a lamp casts a warm glow, ",
    "moves in order": "pan left then hold, ",
    "open cells": 'shot,time,note\n1,"a\n',
    "cuts in prose": "A well. Cut to a bucket. ",
}


def cpu_seconds(unit, size_bytes):
    copies = unit.encode() * (size_bytes // len(unit.encode()) + 1)
    text = "x " + copies[:size_bytes].decode(errors="ignore") + " x"
    started = time.process_time()
    parse_brief(text)
    return time.process_time() - started


@pytest.mark.parametrize("name", UNITS)
def test_work_grows_no_faster_than_the_text(name):
    short_bytes = MAX_BRIEF_BYTES // 32
    cpu_seconds(UNITS[name], short_bytes)  # compiles the patterns
    short = min(cpu_seconds(UNITS[name], short_bytes) for _ in range(2))
    assert cpu_seconds(UNITS[name], GROWTH * short_bytes) / short < MOST_WORK_RATIO
