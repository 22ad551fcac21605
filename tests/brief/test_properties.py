import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cineeval.brief.corrected import load_reading
from cineeval.brief.reader import parse_brief
from cineeval.brief.vocabulary import fold, table
from tests.brief.cases import load_cases

PIECES = sorted({piece for _, text, _ in load_cases() for piece in re.split(r"(?<=[\n,，。:：|])", text)})
briefs = st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=30).map(
    lambda parts: "a\n" + "".join(parts)
)


@given(st.text())
def test_folding_keeps_positions(text):
    assert len(fold(text)) == len(text)


@given(briefs)
def test_any_text_gives_a_reading_that_can_be_passed_back(text):
    brief = parse_brief(text)
    assert load_reading(brief.model_dump_json()) == brief
    assert not set(brief.expect.moves) & set(brief.expect.forbidden_moves)
    assert {source.value for source in brief.sources if source.field == "moves"} == set(brief.expect.moves)


def _patterns(entry):
    if isinstance(entry, str):
        yield entry
    elif not isinstance(entry, int):
        for part in entry.values() if isinstance(entry, dict) else entry:
            yield from _patterns(part)


@pytest.mark.parametrize("name", ["words", "headings", "moves", "terms", "numbers", "lookalikes"])
def test_every_repeat_in_the_vocabulary_is_bounded(name):
    for source in _patterns(table(name)):
        outside_classes = re.sub(r"\[[^\]]*\]", "", re.sub(r"\\.", "", source))
        assert not re.search(r"[*+]|\{\d+,\}", outside_classes), source


def _cpu_s(text):
    started = time.process_time()
    parse_brief(text)
    return time.process_time() - started


@pytest.mark.parametrize(
    "unit",
    [
        " ",
        "a",
        "1",
        "[",
        "“",
        "no ",
        "不要",
        "镜头推",
        "Shot 1: a\nShot 2: b\n",
        "Scene: a ",
        "|a|b|\n",
        "0-1s ",
    ],
)
def test_work_grows_no_faster_than_the_text(unit):
    short, long = ("x " + unit * (chars // len(unit)) + " x" for chars in (500, 4_000))
    _cpu_s(short)
    # Eight times the text: a quadratic reader would need 64 times the work.
    assert _cpu_s(long) < 24 * _cpu_s(short) + 0.05
