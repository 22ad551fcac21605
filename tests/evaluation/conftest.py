import numpy as np
import pytest

import cineeval
from bench.clips import camera_path, film, scene, write_clip
from bench.scripted_judge import ScriptedJudge

# Each module has a word that appears nowhere else, by which a request shows that it holds the module.
BRIEF = """\
Scene: A harbour with a lighthouse.
Characters: A ferryman in oilskins.
Narrative: He loads a crate of quinces.
Camera: A locked-off static camera on a tripod. Shallow depth of field, cool light.
Editing: 4 shots joined by hard cuts, fast pace, no ellipsis.
Sound: Ambient sound of gulls, and an accordion.
Mood: Wistful.
"""


def render(path, shot_seconds, *, fps=12, size=(160, 90), sound=False):
    """A clip of these shots, each of another scene and drifting slowly to the right."""
    frames = [
        frame
        for seed, seconds in enumerate(shot_seconds)
        for frame in film(scene(seed), camera_path(round(seconds * fps), right=0.1, fps=fps), size)
    ]
    hum = 0.2 * np.sin(np.arange(round(sum(shot_seconds) * 16000)) * 0.1) if sound else None
    return write_clip(path, frames, fps=fps, audio=hum, sample_rate=16000)


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    recipes = {
        "four_shots": lambda path: render(path, [1.5] * 4, sound=True),
        "fifteen": lambda path: render(path, [3] * 5, fps=8),
        "one_shot": lambda path: render(path, [2]),
        "long": lambda path: render(path, [12, 20, 2, 2], fps=4, sound=True),
    }

    def clip(name):
        path = folder / f"secret-model-{name}.mp4"
        return path if path.exists() else recipes[name](path)

    return clip


@pytest.fixture(scope="session")
def brief():
    return BRIEF


class Server(ScriptedJudge):
    @staticmethod
    def subject(request):
        return request.dimensions[0] if request.kind == "dimension" else request.kind

    def asked(self):
        """The requests so far, by dimension, and without the reading of the brief."""
        found = {}
        for request in (each for each in self.requests if each.kind != "reading"):
            found.setdefault(self.subject(request), []).append(request)
        return found

    def answer_with(self, **scores):
        """These dimensions get these scores, or these fields of the reply; the rest get 4."""

        def script(request):
            given = scores.get(self.subject(request), 4)
            return request.answer(**given) if isinstance(given, dict) else request.answer(given)

        self.script = script

    def evaluate(self, video, brief, **options):
        return cineeval.evaluate(video, brief, **{"model": "seer", "base_url": self.url, **options})


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="module")
def module_server():
    with Server() as running:
        yield running
