"""How often the verdict is wrong, and how often it finds a true difference. `-s` prints the rates."""

import numpy as np
import pytest

from cineeval.comparison.difference import Sample, finding, more_prompts

TRIALS = 1000


def sample_of(differences, seeds=1):
    differences = np.ravel(differences).astype(float)
    clusters = [str(number // seeds) for number in range(len(differences))]
    return Sample(np.zeros(len(differences)), differences, clusters)


def share(name, outcomes):
    found = np.mean(list(outcomes))
    print(f"\n{name}: {found:.1%}")
    return found


def gate_failures(random, pairs):
    scores = np.where(random.random((2, pairs)) < 0.1, 1, random.normal(3.8, 0.3, (2, pairs)))
    return sample_of(scores[1] - scores[0])


EQUAL_MODELS = {
    "100 pairs": lambda random: sample_of(random.normal(0, 0.8, 100)),
    "10 pairs": lambda random: sample_of(random.normal(0, 0.8, 10)),
    "3 pairs, whole scores": lambda random: sample_of(random.choice([-1, 1], 3)),
    "8 pairs, whole scores": lambda random: sample_of(random.choice([-1, 0, 1], 8)),
    "50 pairs, mostly tied": lambda random: sample_of(random.choice([-1, 0, 1], 50, p=[0.04, 0.92, 0.04])),
    "30 pairs, a tenth fail the gate": lambda random: gate_failures(random, 30),
    "12 prompts of 5 seeds": lambda random: sample_of(
        random.normal(0, 0.7, (12, 1)) + random.normal(0, 0.4, (12, 5)), seeds=5
    ),
}


@pytest.mark.parametrize("name", EQUAL_MODELS)
def test_equal_models_get_a_false_verdict_in_at_most_7_percent_of_trials(name):
    random = np.random.default_rng(0)
    verdicts = (finding(EQUAL_MODELS[name](random)).verdict for _ in range(TRIALS))
    assert share(name, (verdict != "inconclusive" for verdict in verdicts)) <= 0.07


def test_a_true_gain_of_three_tenths_over_100_pairs_is_found_in_90_percent():
    random = np.random.default_rng(0)
    verdicts = (finding(sample_of(random.normal(0.3, 0.8, 100))).verdict for _ in range(TRIALS))
    assert share("+0.3 found", (verdict == "better" for verdict in verdicts)) >= 0.9


def test_seeds_taken_for_prompts_would_give_false_verdicts():
    random = np.random.default_rng(0)
    samples = (sample_of(EQUAL_MODELS["12 prompts of 5 seeds"](random).candidate) for _ in range(200))
    assert share("unclustered", (finding(each).verdict != "inconclusive" for each in samples)) > 0.2


@pytest.mark.parametrize(("gain", "spread"), [(0.25, 0.8), (0.0, 0.4)])
def test_as_many_more_prompts_as_it_asks_for_usually_settle_it(gain, spread):
    random = np.random.default_rng(1)
    noise = random.normal(size=20)
    first = sample_of(gain + spread * (noise - noise.mean()) / noise.std(ddof=1))
    more = more_prompts(first, finding(first))
    larger = (sample_of(random.normal(gain, spread, 20 + more)) for _ in range(300))
    settled = share(f"settled by {more} more", (not more_prompts(each, finding(each)) for each in larger))
    assert 0.7 <= settled <= 0.9
