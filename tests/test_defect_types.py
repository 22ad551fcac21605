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
