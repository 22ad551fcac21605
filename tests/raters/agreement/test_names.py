import json

from click.testing import CliRunner

from cineeval.cli import main


def test_the_methods_own_names_serve_for_scores_and_weights(tmp_path):
    scores = {"外观准确度": 3, "材质": 3, "動態穩定性": 2, "业务转化力": 4}
    (tmp_path / "dress.json").write_text(json.dumps(scores))
    options = [
        "--rubric",
        "product",
        "--category",
        "服装",
        "--custom-weights",
        '{"业务转化力": 120}',
        "--json",
    ]
    result = CliRunner().invoke(main, ["aggregate", str(tmp_path / "dress.json"), *options])
    assert json.loads(result.stdout)["overall_score"] == 3.5
