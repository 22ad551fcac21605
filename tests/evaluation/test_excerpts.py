from cineeval.questions.excerpts import Excerpts
from cineeval.score.screening import Screening
from cineeval.score.segments import Segment
from tests import builders


def excerpts(count, **modules):
    plan = [{"text": f"The action numbered {number}."} for number in range(1, count + 1)]
    script = "\n".join(f"Shot {number}: {shot['text']}" for number, shot in enumerate(plan, 1))
    modules = {name: text.format(script=script) for name, text in modules.items()}
    brief = builders.brief(f"In winter.\n{script}\nNo music.", plan=plan, modules=modules)
    return Excerpts(Screening(builders.analysis(builders.shots(*[10] * count)), brief))


def test_a_segment_is_shown_its_own_shots_and_what_is_asked_of_all():
    assert excerpts(200).of(["camera"], Segment(500, 510)) == (
        "In winter.\nShot 1: […]\nShot 51: The action numbered 51.\nShot 52: […]\nNo music."
    )


def test_a_shot_script_stands_in_for_a_missing_module_only():
    marked = excerpts(2, mood="Calm.\n{script}", scene="A lake.")
    assert marked.of(["scene"], Segment(0, 20)) == "Scene: A lake."
    assert (
        marked.of(["camera"], Segment(0, 20))
        == "shot 1: The action numbered 1.\nshot 2: The action numbered 2."
    )
    assert marked.of(["camera", "mood"], Segment(0, 20)).count("numbered 1") == 1
