import pytest

import cineeval
from cineeval.rubric.loader import load_rubric
from cineeval.score.weights import choose_weights
from tests.raters.agreement.sheets import save

OWN = """\
extends = "Product"
[categories.drinks]
name = { en = "Soft drinks", zh = "饮品" }
weights = { appearance = 10, material = 50, stability = 20, conversion = 20 }
[pass_rule]
min_total = 4
"""


def test_ones_own_category_wins_over_a_built_in_alias(tmp_path):
    rubric = load_rubric(save(tmp_path / "own.toml", OWN))
    found = [choose_weights(rubric, category=name).category for name in ("Drinks", "饮品", "食品")]
    assert found == ["drinks", "drinks", "food"]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("weights", "wieghts", "categories.drinks.wieghts: is not a key here; did you mean 'weights'?"),
        ("extends", "extend", "extend: is not a key here; did you mean 'extends'?"),
        ("= 10", '= "10%"', "categories.drinks.weights.appearance: must be a plain number, such as 3.5"),
        ('"Soft drinks"', '""', "categories.drinks.name: is empty"),
        ('"Soft drinks"', "“Soft drinks”", "full-width characters: name = { en = “Soft drinks”"),
        (".drinks]", ".饮品]", "full-width characters: [categories.饮品]"),
        ("= 4\n", "= 4.6\n", "pass_rule: excellent: is under min_total"),
    ],
)
def test_a_mistake_is_named_as_it_was_typed(tmp_path, right, wrong, message):
    with pytest.raises(cineeval.InputError) as refusal:
        load_rubric(save(tmp_path / "own.toml", OWN.replace(right, wrong)))
    assert message in str(refusal.value) and "weights: is missing" not in str(refusal.value)


def test_a_dimension_may_be_named_like_a_column_of_remarks(tmp_path):
    rubric = save(tmp_path / "own.toml", f'{OWN}[dimensions.material]\nname = "Duration"')
    ratings = save(tmp_path / "r.csv", "item,rater,Duration\na,Ann,3\na,Bo,4")
    assert list(cineeval.agree(ratings, rubric=rubric).dimensions) == ["material"]
