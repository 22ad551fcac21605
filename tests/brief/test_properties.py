import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cineeval.brief.corrected import load_reading
from cineeval.brief.reader import parse_brief
from cineeval.brief.vocabulary import fold, pattern, scan, table
from tests.brief.cases import CORE, load_cases, reading

SCANNED = ["moves", "terms", "effects", "numbers", "lookalikes"]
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
    assert load_reading(brief.model_dump_json()) == brief.model_copy(update={"corrected": True})
    assert not set(brief.expect.moves) & set(brief.expect.forbidden_moves)
    assert {source.value for source in brief.sources if source.field == "moves"} == set(brief.expect.moves)


def _patterns(entry):
    if isinstance(entry, str):
        yield entry
    elif not isinstance(entry, int):
        for part in entry.values() if isinstance(entry, dict) else entry:
            yield from _patterns(part)


@pytest.mark.parametrize("name", ["words", "scope", "scripts", "headings", *SCANNED])
def test_every_repeat_in_the_vocabulary_is_bounded(name):
    for source in _patterns(table(name)):
        outside_classes = re.sub(r"\[[^\]]*\]", "", re.sub(r"\\.", "", source))
        assert not re.search(r"[*+]|\{\d+,\}", outside_classes), source


@pytest.mark.parametrize("name", SCANNED)
def test_scanning_near_stems_finds_what_a_whole_search_does(name):
    texts = [fold(text) for _, text, _ in load_cases()][::3]
    text = "\n".join(texts[::2]) + " ".join(texts[1::2])
    for source in _patterns(table(name)):
        whole = [match.span() for match in pattern(source).finditer(text)]
        assert [match.span() for match in scan([source], text)] == whole, source


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Scene: a yard\nCharacters: a cat\nDirector's wishes: ", ""),
        ("场景：院子\n声音：鸟叫\n其他要求：", ""),
        ("提示词：", "\n比例 16:9"),
        ("**", "**"),
    ],
)
def test_a_prompt_reads_the_same_wherever_it_is_put(before, after):
    fields = [field for field in CORE if field != "modules"]
    prompts = [text for _, text, _ in load_cases() if not re.search(r"[\n:：\[{【①|=<]", text)]
    for prompt in prompts[::4]:
        assert reading(parse_brief(before + prompt + after), fields) == reading(
            parse_brief(prompt), fields
        ), prompt
