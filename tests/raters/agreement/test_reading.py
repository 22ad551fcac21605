"""Ratings as spreadsheets save them."""

import pytest

import cineeval
from cineeval import tables
from cineeval.raters.agreement import reader
from cineeval.raters.agreement.reader import read_ratings
from cineeval.rubric.loader import load_rubric
from tests.raters.agreement.sheets import run, save, save_workbook

EXPECTED = {
    "裙1": {"张三": {"appearance": 3, "material": 4}, "Li": {"appearance": 2, "material": 5}},
    "裙2": {"张三": {"appearance": 1, "material": 2}, "Li": {"appearance": 1, "material": 3}},
}
LONG = """\
item,dimension,rater,score
裙1,appearance,张三,3
裙1,appearance,Li,2
裙1,material,张三,4
裙1,material,Li,5
裙2,appearance,张三,1
裙2,appearance,Li,1
裙2,material,张三,2
裙2,material,Li,3
"""
WIDE = "item,dimension,张三,Li\n裙1,appearance,3,2\n裙1,material,4,5\n裙2,appearance,1,1\n裙2,material,2,3\n"
SHAPES = {
    "long": LONG,
    "wide": WIDE,
    "chinese": LONG.replace("item,dimension,rater,score", "样本,评分维度,评测员,得分").replace(
        "material", "材质"
    ),
    "row numbers": "".join(f"{n or 'ID'},{line}\n" for n, line in enumerate(LONG.splitlines())),
    "title, totals": f"第二轮评分\n评测员,两人\n\n{WIDE}\n平均,,2.5,2.75\n",
    "full width": "条目,维度,张三,Li\n裙１,外观,３,２\n裙1,材质,４分,５\n"
    "裙2,外观,1.0,1/5\n裙2,材质,2,3E+00\n",
    "merged": "item,dimension,张三,Li,备注\n裙1,外观,3,2,好\n,材质,4,5\n裙2,外观,1,1\n,材质,2,3,4\n",
    "by dimension": "视频,评测员,外观 (1-5),材质得分,总分\n裙1,张三,3,4,3.4\n裙1,Li,2,5\n"
    "裙2,张三,1,2\n裙2,LI,1,3\n",
    "crossed": "item,外观_张三,材质_张三,Li appearance,Material (Li)\n裙1,3,4,2,5\n裙2,1,2,1,3\n",
    "final score": WIDE.replace("Li\n", "Li,score\n").replace("3,2\n", "3,2,2.5\n"),
}
OWN = {"张三": "item,外观,材质\n裙1,3,4\n裙2,1,2", "Li": "item,appearance,material\n裙2,1,3\n裙1,2,5"}


def read(*paths):
    return dict(read_ratings(paths, load_rubric("product")).by_item())


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_in_every_form_gives_the_same_ratings(tmp_path, shape):
    text = SHAPES[shape]
    for encoding, separator in [("utf-8", ","), ("utf-8-sig", ";"), ("utf-16", "\t"), ("gbk", ",")]:
        saved = text.replace(",", separator).replace("\n", "\r\n")
        assert read(save(tmp_path / "ratings.csv", saved, encoding)) == EXPECTED
    assert read(save_workbook(tmp_path / "ratings.xlsx", Scores=text)) == EXPECTED


def test_a_file_or_a_sheet_for_each_rater(tmp_path):
    assert read(*(save(tmp_path / f"{name}.csv", text) for name, text in OWN.items())) == EXPECTED
    assert (
        read(save_workbook(tmp_path / "all.xlsx", Clips="item,video,category\n裙1,a.mp4,服装", **OWN))
        == EXPECTED
    )
    alike = [save(tmp_path / name / "sheet.csv", text) for name, text in OWN.items()]
    assert cineeval.agree(alike).raters == ["张三/sheet.csv", "Li/sheet.csv"]


def test_a_sheet_for_each_dimension(tmp_path):
    sheets = {"外观": "item,张三,Li\n裙1,3,2\n裙2,1,1", "材质": "item,张三,Li\n裙1,4,5\n裙2,2,3"}
    assert read(save_workbook(tmp_path / "all.xlsx", **sheets)) == EXPECTED


def test_sheets_that_repeat_each_other_are_named_and_one_can_be_chosen(tmp_path):
    path = save_workbook(tmp_path / "rounds.xlsx", first=WIDE, second=WIDE)
    assert "sheet 'second': line 2: is a duplicate of line 2 of" in run("agree", path, exit_code=2).stderr
    assert cineeval.agree(path, sheets=["Second"]).items == 2


def test_a_column_headed_model_is_a_rater_if_it_holds_scores(tmp_path):
    scored = save(tmp_path / "a.csv", "item,dimension,reviewer,Model\n1,d,3,2\n2,d,4,5\n")
    assert cineeval.agree(scored).raters == ["reviewer", "Model"]
    made_by = save(tmp_path / "b.csv", "model,item,dimension,a,b\nx,1,d,3,2\ny,1,d,4,5\n")
    assert cineeval.agree(made_by).items == 2


def test_further_keys_and_chosen_raters(tmp_path):
    path = save(tmp_path / "a.csv", "item,seed,a,b,c\nx,1,3,2,1\nx,2,4,5,1\n")
    found = cineeval.agree(path, keys=["Seed"], raters=["A", "c"])
    assert (found.items, found.raters) == (2, ["a", "c"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LONG.replace("Li,5", "Li,7"), "line 5: score: 7 is outside the scale of 1 to 5"),
        (WIDE.replace("4,5", "4,7"), "line 3: Li: 7 is outside the scale of 1 to 5"),
        (WIDE.replace("4,5", "4,0"), "line 3: Li: 0 is outside"),
        (WIDE.replace("4,5", "4,3.3"), "line 3: Li: 3.3 is not a whole or half point"),
        (WIDE.replace("4,5", "4,good"), "line 3: Li: 'good' is not a number"),
        (LONG + "裙1,Material,li,4", "line 10: is a duplicate of line 5"),
        (WIDE + "裙1,material,4,5", "line 6: is a duplicate of line 3"),
        (WIDE.replace("裙1,material", "裙1,"), "line 3: is a duplicate of line 2, once its blank cell"),
        (LONG.replace("Li,5", ",5"), "line 5: rater: is blank"),
        (LONG.replace("item,", "thing,"), "has no 'item' column"),
        ("item,dimension,rater,score\n", "has no scores"),
        ("item,dimension,rater,score\na,d,Li,3\nb,d,Bo,3", "no item has scores from two raters"),
    ],
)
def test_a_fault_is_refused_with_its_row(tmp_path, text, message):
    assert f"r.csv: {message}" in run("agree", save(tmp_path / "r.csv", text), exit_code=2).stderr


def test_all_faults_are_listed_together(tmp_path):
    path = save_workbook(
        tmp_path / "r.xlsx", Scores="Title\n" + WIDE.replace(",1,1", ",7,8") + "裙1,外观,3,2"
    )
    message = run("agree", path, exit_code=2).stderr
    assert all(part in message for part in ("line 5: 张三: 7", "line 5: Li: 8", "line 7: is a duplicate"))


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (LONG.replace("Li,5", "Li,"), "line 5: score is blank"),
        (WIDE.replace("4,5", "4,"), "line 3: Li is blank"),
    ],
)
def test_a_blank_is_left_out_and_reported_with_its_row(tmp_path, text, warning):
    path = save(tmp_path / "r.csv", text)
    assert warning in run("agree", path).stderr
    assert [each.pairs[0].n for each in cineeval.agree(path).dimensions.values()] == [2, 1]


def test_a_mistyped_item_is_pointed_out(tmp_path):
    path = save(tmp_path / "r.csv", LONG.replace("裙2,material,Li", "群2,material,Li"))
    assert "only one rater count in no kappa: 1, such as '群2'" in run("agree", path).stderr


@pytest.mark.parametrize(("module", "limit"), [(reader, "MAX_RATINGS"), (tables, "MAX_ROWS")])
def test_too_many_are_refused_before_any_is_read(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 4)
    with pytest.raises(cineeval.InputError, match="the limit of 4"):
        cineeval.agree(
            save(tmp_path / "r.csv", WIDE.replace("3,2", "3,").replace("裙1,appearance", ",appearance"))
        )
