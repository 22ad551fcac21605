"""The built-in rubrics against the methods' tables, and users' own."""

import re
from pathlib import Path

import pytest

from cineeval import InputError
from cineeval.rubric.loader import load_rubric

MINE = """\
id = "tutorial"
title = "教程"
[anchors]
5 = "Flawless."
1 = "Useless."
[dimensions.clarity]
name = "Clarity"
question = "Can each step be followed?"
"""


def load(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "mine.toml"
    path.write_bytes(text.encode(encoding))
    return load_rubric(path)


def test_the_film_rubric_has_the_methods_layers():
    dimensions = load_rubric("film").dimensions
    layers = {
        "intra_shot": "B1 B2 B3 B4 C1 C2 C3 PD1 PD2 PD3 A2",
        "inter_shot": "D1 D2 D3 PD4 S3",
        "composition": "A1 A3 D4 C4 S1 S2 S4",
    }
    assert {key: each.layer for key, each in dimensions.items()} == {
        key: layer for layer, keys in layers.items() for key in keys.split()
    }


def test_the_product_rubric_has_the_methods_weights_and_five_anchors():
    rubric = load_rubric("product")
    weights = {
        "服装": [35, 25, 20, 20],
        "３ｃ": [30, 30, 25, 15],
        "美妆": [30, 25, 20, 25],
        "食品": [25, 30, 25, 20],
        "饮品": [25, 30, 25, 20],
        "家居": [30, 25, 25, 20],
        "珠宝": [30, 30, 20, 20],
    }
    for name, expected in weights.items():
        category = rubric.categories[rubric.find_category(name)]
        assert [category.weights[key] for key in rubric.dimensions] == expected
        assert category.checklists["material"]
    assert all(sorted(each.anchors) == [1, 2, 3, 4, 5] for each in rubric.dimensions.values())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_rubric_reads_the_same_however_it_was_saved(tmp_path, encoding):
    saved = load(tmp_path, "# 我们自己的评分标准\r\n" + MINE.replace("\n", "\r\n"), encoding)
    assert saved == load(tmp_path, MINE) and saved.content_hash == load(tmp_path, MINE).content_hash
    assert saved.content_hash != load(tmp_path, MINE.replace("Useless", "Poor")).content_hash


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ('stills = ["every_frame"]', r"dimensions\.clarity\.stills\.0: .*'uniform'"),
        ('chekpoints = ["x"]', r"dimensions\.clarity\.chekpoints: "),
        ('path = "hybrid"', r"dimensions\.clarity: rule: is needed"),
        ('rule = "camera"', r"dimensions\.clarity: rule: is used only"),
        ('role = "teacher"', r"dimensions\.clarity\.role: 'teacher' is not defined"),
        ('anchors = { 6 = "Better." }', r"dimensions\.clarity\.anchors\.6"),
        ("[weights]\nclarty = 2", r"weights\.clarty: .*has clarity"),
        ("[weights]\nclarity = nan", r"weights\.clarity: "),
        ("[weights]\nclarity = 1e-999999999", r"weights\.clarity: "),
        ("[weights]\nclarity = 0", "weights: cannot all be zero"),
        ('[categories.diy]\nname = "DIY"\nweights = {}', r"categories\.diy\.weights\.clarity: is missing"),
        ("[pass_rule]\nmin_total = 35", r"pass_rule\.min_total: "),
        ('[[examples]]\ndimension = "x"\nscore = 2\nreason = "y"', r"examples\.0\.dimension: "),
        ("modules = [", "is not valid TOML"),
    ],
)
def test_a_mistake_is_named_by_its_key(tmp_path, addition, message):
    with pytest.raises(InputError, match=rf"mine\.toml: {message}"):
        load(tmp_path, MINE + addition)


def test_a_newer_or_unknown_rubric_is_refused(tmp_path):
    with pytest.raises(InputError, match="needs a newer cineeval"):
        load(tmp_path, "format = 2\nnovelty = true\n" + MINE)
    with pytest.raises(InputError, match="flim: is neither a built-in rubric"):
        load_rubric("flim")


def test_a_rubric_can_extend_a_built_in_one_and_its_rulings_reach_the_judge(tmp_path, server, clips):
    rubric = load(
        tmp_path,
        """
        extends = "product"
        version = 2
        [categories.toys]
        name = "Toys"
        weights = { appearance = 0.4, material = 0.2, stability = 0.2, conversion = 0.2 }
        checklists.material = ["Does plush give?"]
        [[examples]]
        dimension = "material"
        score = 2
        reason = "Fur like wire."
        item = "vendor-x-17"
        [[examples]]
        dimension = "material"
        score = 5
        reason = "Silk that flows."
        category = "apparel"
        """,
    )
    server.answer_with(appearance=2)
    report = server.evaluate(clips("one_shot"), "A teddy bear.", rubric=rubric, category="TOYS")
    assert (report.rubric_version, report.overall_score, report.passed) == ("2", pytest.approx(3.2), False)
    question = server.asked()["material"][0].question
    assert "Does plush give?" in question and "2: Fur like wire." in question
    assert not re.search("Silk that flows|vendor-x", question)
    assert "Fur like wire" not in server.asked()["appearance"][0].question


def test_the_manuals_own_rubric_runs(tmp_path, server, clips):
    manual = (Path(__file__).parents[2] / "docs/own-rubrics.md").read_text(encoding="utf-8")
    first, *others = (load(tmp_path, text) for text in re.findall(r"```toml\n(.*?)```", manual, re.DOTALL))
    report = server.evaluate(clips("one_shot"), "How to fold a paper crane.", rubric=first)
    assert (report.status, report.passed) == ("complete", True) and others
    assert set(server.asked()) == set(first.dimensions)
