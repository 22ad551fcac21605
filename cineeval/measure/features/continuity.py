"""F7: how well the colour and exposure of adjacent shots match, and whether they show one scene."""

from cineeval.measure.analysis import Continuity
from cineeval.measure.shots.pictures import SAME_LIKENESS, Pictures
from cineeval.measure.timeline import Timeline
from cineeval_kernels import light
from cineeval_kernels.histogram import correlate

# The method calls colours this well correlated acceptably continuous, which takes one place and light.
SAME_COLOURS_CORRELATION = 0.5


def continuity_of(
    timeline: Timeline, pictures: Pictures, shot: int, first_look: int, second_look: int
) -> Continuity:
    """Between `shot` and the next, from a look at the middle of each."""
    looks, pair = timeline.looks, [first_look, second_look]
    correlation = correlate(*map(looks.counts, pair))
    # The same things in the same places are one scene too, whatever the grade.
    same_scene = (
        correlation >= SAME_COLOURS_CORRELATION
        or pictures.likeness_at_any_shift(*looks.frame[pair].tolist()) >= SAME_LIKENESS
    )
    first_value, second_value = looks.light[pair, light.VALUE].tolist()
    return Continuity(
        shots=(shot, shot + 1),
        correlation=round(correlation, 4),
        exposure_gap=round(abs(first_value - second_value) / 255, 4),
        same_scene=same_scene,
    )
