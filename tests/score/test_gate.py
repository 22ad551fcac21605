from dataclasses import replace

import pytest

from cineeval.score.gate import measure_gate, merge_gate
from cineeval.score.result import GateItem
from cineeval.score.scale import GATE_ITEMS
from cineeval.score.screening import Screening
from tests.builders import SOUND, analysis, brief, defect, shot


def gate(*defects, audio=SOUND, **asked):
    return measure_gate(
        Screening(analysis([shot(0, 10)], defects=list(defects), audio=audio), brief(**asked))
    )


def verdicts(result):
    return {item.item: item.passed for item in result.items}


def test_clean_footage_passes_what_can_be_measured():
    assert gate().passed
    assert verdicts(gate()) == dict(zip(GATE_ITEMS, [None, None, True, True, True, None], strict=True))
    assert verdicts(gate(audio=None))["sound"] is None


@pytest.mark.parametrize(
    ("defects", "failed"),
    [
        ([defect("flicker", 0, 4)], ["continuity"]),
        ([defect("flicker", 0, 1)], []),
        ([defect("flicker", 0, 10, "minor")], []),
        ([defect("freeze", 2, 9)], ["continuity"]),
        ([defect("freeze", 7, 10)], []),
        ([defect("blur", 0, 10), defect("clipping", 0, 5)], ["picture", "sound"]),
        ([defect("glitch", second, second + 0.1) for second in (1, 5)], []),
        ([defect("glitch", second, second + 0.1) for second in (1, 5, 8)], ["picture"]),
        ([defect("jump", second, second + 0.1) for second in range(9)], []),
    ],
)
def test_only_gross_faults_fail(defects, failed):
    result = gate(*defects)
    assert (result.failed_items, result.passed) == (failed, not failed)


def test_what_the_brief_asks_for_is_no_fault():
    assert gate(defect("flicker", 0, 10), effects=["flash"]).passed
    assert gate(defect("jitter", 0, 10), moves=["handheld"]).passed
    assert not gate(defect("jitter", 0, 10), effects=["flash"]).passed


@pytest.mark.parametrize(("offset", "passed"), [(0.2, True), (-0.2, True), (0.3, False), (-0.3, False)])
def test_sync_fails_beyond_200_ms(offset, passed):
    assert gate(audio=replace(SOUND, sync_offset=offset)).passed is passed


def test_either_measurement_or_the_judge_can_fail_an_item():
    views = {"physics": False, "continuity": True, "picture": None, "recognizable": True}
    merged = merge_gate(gate(defect("flicker", 0, 9)), [GateItem(item=k, passed=v) for k, v in views.items()])
    assert merged.failed_items == ["physics", "continuity"]
    assert verdicts(merged)["recognizable"] and verdicts(merged)["picture"]


def test_the_judge_cannot_fail_the_sound_of_a_silent_video():
    judged = [GateItem(item="sound", passed=False), GateItem(item="sync", passed=False)]
    assert merge_gate(gate(audio=None), judged).passed
    assert merge_gate(gate(), judged).failed_items == ["sound", "sync"]
