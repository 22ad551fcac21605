import pytest
from hypothesis import given
from hypothesis import strategies as st

from cineeval import read_brief
from cineeval.brief.corrected import load_reading
from cineeval.brief.judged import CHOICES, JudgedExpectation, JudgedField, with_judged
from cineeval.brief.model import MANY_SHOTS, Brief, Expectations
from cineeval.brief.reader import parse_brief

TEXT = "A harbour in a warm grade. We sidle nearer the boat, in a triptych of views. 画面要像手机那样立着。"
SCRIPT = "Shot 1: a well, pan left.\nShot 2: we sidle nearer the bucket."


def said(words, field, value, **more):
    return JudgedExpectation(words=words, field=field, value=value, **more)


def test_null_leaves_the_rules_reading():
    assert with_judged(parse_brief(TEXT), None) == parse_brief(TEXT)


@pytest.mark.parametrize(
    ("effect", "shot", "partial"), [("blank", 2, ["blank"]), ("blank", None, []), ("flicker", 2, [])]
)
def test_a_blank_asked_of_one_shot_is_not_asked_of_the_whole_video(effect, shot, partial):
    brief = parse_brief("Shot 1: a well.\nShot 2: milk fills the lens.")
    expect = with_judged(brief, [said("milk fills the lens", "effects", effect, shot=shot)]).expect
    assert (expect.effects, expect.partial) == ([effect], partial)


def test_judge_adds_what_the_rules_missed_and_each_source_says_who_read_it():
    brief = parse_brief(TEXT)
    merged = with_judged(
        brief,
        [
            said("we sidle  NEARER", "moves", "in"),
            said("a triptych", "shots", "3+", required=False),
            said("像手機那樣立著", "aspect", "9:16"),
            said("warm grade", "temperature", "warm"),
        ],
    )
    expect = merged.expect
    assert (expect.moves, expect.shots, expect.aspect) == (["in"], (3, MANY_SHOTS), (9 / 16, 9 / 16))
    assert expect.suggested == ["shots"]
    assert {source.field: source.origin for source in merged.sources} == {
        "temperature": "rules",
        "moves": "judge",
        "shots": "judge",
        "aspect": "judge",
    }
    assert brief == parse_brief(TEXT)


@pytest.mark.parametrize(
    "item",
    [
        said("pan left", "moves", "left"),
        said("", "moves", "left"),
        said("...", "moves", "left"),
        said("idle near", "moves", "in"),
        said("sidle nearer", "moves", "sidle"),
        said("a triptych", "shots", "0"),
        said("a triptych", "duration", "nan"),
        said("a triptych", "aspect", "9:0"),
        said("the boat", "duration", "3", shot=2),
    ],
)
def test_what_is_not_quoted_or_means_nothing_is_dropped(item):
    assert with_judged(parse_brief(TEXT), [item]) == parse_brief(TEXT)


def test_a_disagreement_is_only_suggested():
    merged = with_judged(parse_brief(TEXT), [said("harbour", "temperature", "cool")])
    assert (merged.expect.temperature, merged.expect.suggested) == ("cool", ["temperature"])
    assert [(source.value, source.origin) for source in merged.sources] == [("cool", "judge")]


def test_what_is_asked_of_one_shot_goes_to_that_shot():
    merged = with_judged(parse_brief(SCRIPT), [said("sidle nearer", "moves", "in", shot=2)])
    assert [shot.moves for shot in merged.plan] == [["left"], ["in"]]
    assert merged.expect.partial == ["left", "in"]


def test_a_users_reading_wins():
    edited = read_brief(TEXT)
    edited.expect.moves = ["out"]
    saved = load_reading(parse_brief(TEXT).model_dump_json())
    for brief in (read_brief(edited), saved, read_brief(Brief(text=TEXT, expect=Expectations()))):
        assert with_judged(brief, [said("sidle nearer", "moves", "in")]) == brief
    assert [(s.value, s.origin) for s in read_brief(edited).sources if s.field == "moves"] == [
        ("out", "user")
    ]


answers = st.sampled_from(JudgedField.__args__).flatmap(
    lambda field: st.builds(
        said,
        st.just("sidle nearer"),
        st.just(field),
        st.sampled_from(CHOICES.get(field, ("1", "2", "2-4", "16:9"))),
        shot=st.none() | st.integers(-1, 3),
        required=st.booleans(),
    )
)


@given(st.sampled_from([TEXT, SCRIPT]), st.lists(answers, max_size=12))
def test_any_answer_gives_a_reading_that_can_be_passed_back(text, judged):
    merged = with_judged(parse_brief(text), judged)
    assert load_reading(merged.model_dump_json()).sources == merged.sources
    assert all(source.origin != "user" for source in merged.sources)
    assert not set(merged.expect.moves) & set(merged.expect.forbidden_moves)
