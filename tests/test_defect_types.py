from dataclasses import replace
from typing import get_args

import pytest

from cineeval.brief.model import AskedEffect, AskedMove
from cineeval.defect_types import DEFECT_TYPES, DefectType
from cineeval.phrases import Lang
from cineeval.score.gate import measure_gate
from cineeval.score.screening import Screening
from tests.builders import SOUND, analysis, brief, defect, shots


def test_every_type_has_a_row():
    assert set(DEFECT_TYPES) == set(get_args(DefectType))


def test_every_effect_that_a_brief_can_ask_for_excuses_something():
    assert set(get_args(AskedEffect)) <= {asked for row in DEFECT_TYPES.values() for asked in row.excused_by}


@pytest.mark.parametrize("kind", DEFECT_TYPES)
def test_a_row_is_complete_and_reaches_the_gate(kind):
    row = DEFECT_TYPES[kind]
    assert set(row.name) == set(get_args(Lang)) and all(row.name.values())
    assert set(row.excused_by) <= {*get_args(AskedEffect), *get_args(AskedMove), "rack_focus"}
    measured = analysis(shots(4), defects=[defect(kind, 0, 4, "major")], audio=SOUND)
    item = next(
        each for each in measure_gate(Screening(measured, brief())).items if each.item == row.gate_item
    )
    assert row.name["en"] in item.note
    assert item.passed is (row.gross_share is None)


@pytest.mark.parametrize("lang", get_args(Lang))
@pytest.mark.parametrize("kind", DEFECT_TYPES)
def test_a_sentence_says_when_to_look(kind, lang):
    assert "1:01.5" in defect(kind, 61.5, 63).sentence(lang)


def test_a_seam_says_its_period_and_whether_it_is_heard():
    seam = defect("seam", 1, 9)
    assert "every 0.667 s until 0:09.0" in replace(seam, period=2 / 3).sentence()
    assert "每 2 秒" in replace(seam, period=2.0).sentence("zh")
    assert "sound" in replace(seam, frames=[]).sentence() and "sound" not in seam.sentence()
