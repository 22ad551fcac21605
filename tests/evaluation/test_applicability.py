import pytest

from cineeval.rubric.loader import load_rubric
from cineeval.score.applicability import settle, wording_for
from cineeval.score.screening import Screening
from tests import builders

FILM = load_rubric("film").dimensions
CROSS_SHOT = dict.fromkeys(["D1", "D2", "D3", "PD4", "C4"])
ACTING = dict.fromkeys(["C1", "C2", "C3", "C4"])
SOUND = dict.fromkeys(["S1", "S2", "S3", "S4"])


@pytest.mark.parametrize(
    ("shots", "has_sound", "hears", "expect", "settled"),
    [
        (3, True, True, {}, {}),
        (3, True, True, {"shots": (1, 1)}, CROSS_SHOT),
        (1, True, True, {}, CROSS_SHOT),
        (1, True, True, {"transitions": ["fade"], "edge_fades": ["fade_in"]}, CROSS_SHOT),
        (1, True, True, {"shots": (3, 4)}, CROSS_SHOT | {"D1": 1, "D2": 1}),
        (1, True, True, {"transitions": ["cut"]}, CROSS_SHOT | {"D1": 1, "D2": 1}),
        (3, True, True, {"no_characters": True}, ACTING),
        (3, True, True, {"silent": True}, SOUND),
        (3, False, True, {}, SOUND),
        (3, True, False, {"sound": True}, SOUND),
        (3, False, True, {"sound": True}, SOUND | {"S2": 1}),
        (3, False, False, {"sound": True}, SOUND | {"S2": 1}),
    ],
)
def test_what_is_settled_without_a_judge(shots, has_sound, hears, expect, settled):
    analysis = builders.analysis(builders.shots(*[2] * shots), audio=builders.SOUND if has_sound else None)
    screening = Screening(analysis, builders.brief(**expect))
    results = {key: settle(dimension, screening, judge_hears=hears) for key, dimension in FILM.items()}
    assert {key: each.result.score for key, each in results.items() if each} == settled
    for key, score in settled.items():
        assert results[key].result.status == ("scored" if score else "not_applicable")
        assert results[key].result.reason


@pytest.mark.parametrize(("empty", "word"), [(True, "atmosphere"), (False, "event")])
def test_without_characters_the_narrative_is_judged_on_atmosphere(empty, word):
    screening = Screening(
        builders.analysis(), builders.brief(modules={"narrative": "Rain."}, no_characters=empty)
    )
    assert word in wording_for(FILM["A1"], screening).question.en
