"""Runs are compared by their versions and hashes, so nothing that a judge is sent may change behind them."""

import hashlib
import json
from dataclasses import replace

from cineeval.judge.calling.dialect import Dialect
from cineeval.judge.calling.wire import Attempt, request_body
from cineeval.measure.analysis import CameraSpan
from cineeval.media.stills import Still
from cineeval.questions.grouping import askings
from cineeval.questions.prompts import prompt_version
from cineeval.questions.reading import reading_question
from cineeval.questions.writer import QuestionWriter
from cineeval.rubric.loader import load_rubric, parse_rubric
from cineeval.score.screening import Screening
from tests import builders
from tests.evaluation.test_materials import FPS, Footage

# By prompt version and the two rubrics' hashes. Add a line when one of those changes; never edit one.
REQUESTS = {
    "2-8d8215f5 3f5242d2de7fbcfd 18b5ec0827d8e17a": "a7b344963378a9a2",
    "2-afa9615a fe62e0e9100f4977 54668e48f83c03d3": "05b5a99d12710336",
}


class Recorded(Footage):
    """Its pictures are their own names."""

    def first_image_jpeg(self, side_px):
        return b"first"

    def crops(self, crops, side_px):
        return {crop: Still(crop[0], crop[0] / FPS, repr(crop).encode()) for crop in crops}


def requests(rubric, lang, durations, brief):
    footage = Recorded(durations, defects=[builders.defect("glitch"), builders.defect("jump", 3, 3)])
    first = footage.analysis.shots[0]
    spans = [CameraSpan(0, 1, "static", [], "static"), CameraSpan(1, 2, "in", ["in"], "slow")]
    footage.analysis.shots[0] = replace(first, camera=replace(first.camera, spans=spans))
    screening = Screening(footage.analysis, brief, lang)
    vars(screening)["retake_defects"] = footage.analysis.defects[:1]  # which they are is the rules' matter
    writer = QuestionWriter(footage, screening, rubric, "home", [], max_frames=30, side_px=768)
    writer.add_gate()
    for key, dimension in rubric.dimensions.items():
        if dimension.judged:
            writer.add_dimension(key, None)
    calls = writer.finish(
        [Still(frame, footage.timeline.time_s(frame), b"%d" % frame) for frame in writer.frames]
    )
    grouped = [question for question, _ in askings(calls, lang, grouped=True)]
    questions = [reading_question(brief, lang), *(call.question for call in calls), *grouped]
    return [request_body(question, "model", Dialect(), Attempt(4096)) for question in questions]


def test_requests_change_only_with_the_prompt_version_or_a_rubrics_hash():
    rubrics = [load_rubric("film"), load_rubric("product")]
    cases = [
        ("en", [5], builders.brief()),
        (
            "zh",
            [2, 14, 20, 3],
            builders.brief(modules={"scene": "湖", "narrative": "狐狸过湖"}, effects=["flash"]),
        ),
    ]
    sent = [requests(rubric, *case) for rubric in rubrics for case in cases]
    version = " ".join([prompt_version(), *(rubric.content_hash for rubric in rubrics)])
    digest = hashlib.sha256(json.dumps(sent).encode()).hexdigest()[:16]
    assert version in REQUESTS, f'add "{version}": "{digest}"'
    assert REQUESTS[version] == digest, "the requests have changed: raise ASSEMBLY_VERSION"


def test_a_teams_rubric_has_the_hash_that_the_first_release_gave_it():
    """Stored runs and calibration folders know their rubric by it."""
    text = """
        id = "own"
        title = "Own"
        anchors.5 = "Good."
        dimensions.story = { name = "Story", question = "Clear?", instead.no_characters.question = "Calm?" }
    """
    assert parse_rubric(text, "own").content_hash == "bc83e68d044dee51"
