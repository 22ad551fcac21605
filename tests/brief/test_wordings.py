"""Requests crossed with the ways that people ask for them and refuse them."""

import pytest

from cineeval.brief.reader import parse_brief
from tests.brief.cases import CORE, reading

ENGLISH = [
    "a pan left",
    "a handheld camera",
    "dissolves",
    "fast cuts",
    "warm tones",
    "low-key lighting",
    "bokeh",
]
CHINESE = ["向左横摇", "环绕运镜", "叠化", "快切", "冷色调", "高调布光", "浅景深", "一镜到底"]

ASKING = [
    *("I want {}.", "Don't forget {}.", "Nothing but {}.", "Why not try {}?", "Can't do without {}."),
    *("No text, with {}.", "别忘了{}", "不妨用{}", "不得不用{}", "能不能用{}？", "要不用{}吧", "不要字幕 {}"),
]
REFUSING = [
    *("There's no need for {}.", "Anything except {}.", "Hold off on {}.", "{}? No thanks.", "❌ {}"),
    *("{} - not this time.", "Stop using {}.", "千万别用{}", "可不要用{}", "{}就不必了", "尽量避开{}"),
    *("没必要{}", "{}先不要", "{}是不行的"),
]


def requests(frame):
    return CHINESE if any("一" <= char <= "鿿" for char in frame) else ENGLISH


@pytest.mark.parametrize("frame", ASKING)
def test_a_request_survives_the_words_around_it(frame):
    for request in requests(frame):
        alone = reading(parse_brief(request), CORE)
        assert any(alone.values())
        assert reading(parse_brief(frame.format(request)), CORE) == alone, request


@pytest.mark.parametrize("frame", REFUSING)
def test_a_refusal_asks_for_nothing(frame):
    for request in requests(frame):
        assert not any(reading(parse_brief(frame.format(request)), CORE).values()), request


@pytest.mark.parametrize(
    ("move", "verbs"),
    [
        ("left", "pans left|trucks left|slides left|tracks to the left|swivels left"),
        ("right", "pans right|trucks right|drifts to the right|pivots right"),
        ("in", "pushes in|creeps forward|closes in on her|punches in"),
        ("orbit", "circles her|loops around her|walks around her"),
        ("follow", "tails her|stays with her|leads her"),
        ("static", "stays still|holds steady|stays in one place"),
    ],
)
def test_a_verb_is_a_move_only_with_the_camera_as_its_subject(move, verbs):
    for verb in verbs.split("|"):
        assert parse_brief(f"A girl reads while the camera {verb} in the rain.").expect.moves == [move], verb
        assert parse_brief(f"A girl reads while the dog {verb} in the rain.").expect.moves == [], verb
