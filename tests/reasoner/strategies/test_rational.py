from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewise import LikewiseError
from likewise.reasoner.strategies.anchoring import Gamble, adjust, anchoring_index, course, optimal_steps
from likewise.reasoner.strategies.auto import Metareasoner

COSTS = 1, 0.3, 0.1, 0.01, 0.001


def test_the_course_of_adjustment_and_when_to_stop():
    found, steps = course(3), [0, 1, 2, 5, 10, 20, 50]
    assert found.bias[steps] == pytest.approx([3, 2.630, 2.271, 1.356, 0.496, 0.056, 0], abs=1e-3)
    assert found.error[steps] == pytest.approx([3.001, 2.647, 2.336, 1.689, 1.267, 1.136, 1.128], abs=1e-3)
    assert [found.best(cost) for cost in COSTS] == [0, 2, 7, 15, 23]
    assert [course(5).best(cost) for cost in COSTS] == [0, 6, 13, 23, 31]


def test_the_human_effects():
    found = course(3)
    assert [found.bias[found.best(cost)] for cost in (0.01, 0.1, 0.3)] == pytest.approx([0.168, 0.920, 2.271], abs=1e-3)
    assert course(5).bias[5] == pytest.approx(3.114, abs=1e-3)
    assert [course(3, sd=sd, stride=1).bias[5] for sd in (0.5, 1, 2)] == pytest.approx([1.20, 1.36, 1.91], abs=0.006)
    assert np.abs(course(7, mean=7).bias).max() < 1e-9


def test_simulated_people_follow_the_exact_course():
    answers = adjust(lambda x: -((x - 10) ** 2) / 8, anchor=16, steps=5, stride=2, chains=50_000)
    assert answers.mean() - 10 == pytest.approx(course(16, 10, 2).bias[5], abs=0.03)


def test_jacowitz_and_kahnemans_index(shared):
    items = pd.read_csv(shared / "data/anchoring/jacowitz_kahneman_1995.csv")
    questions = items[["low_anchor", "high_anchor", "unanchored_median"]].to_numpy()
    means = [np.mean([anchoring_index(*each, steps) for each in questions]) for steps in range(1, 7)]
    assert means == pytest.approx([1.00, 0.68, 0.49, 0.36, 0.27, 0.20], abs=0.02)
    assert means[optimal_steps() - 1] == pytest.approx(items.anchoring_index.mean(), abs=0.02)


def test_russian_roulette():
    roulette = Gamble([-1000, 1], [1 / 6, 5 / 6], floor=0)
    assert [roulette.taken(each, weighted=False) for each in (1, 5, 20)] == pytest.approx(
        [0.833, 0.402, 0.026], abs=0.012
    )
    assert [roulette.taken(each) for each in (1, 5, 20)] == pytest.approx([0.005, 0, 0], abs=0.002)
    means = [roulette.estimates(each).mean() for each in (1, 5, 20, 1000)]
    assert means == pytest.approx([-995.0, -975.4, -906.7, -198.0], rel=0.015)


@pytest.mark.parametrize(
    ("stake", "chance", "bold"), [(1, 0.05, True), (-1, 0.95, True), (1, 0.95, False), (-1, 0.05, False)]
)
def test_few_samples_give_the_fourfold_pattern_of_risk(stake, chance, bold):
    gamble = Gamble([stake, 0], [chance, 1 - chance])
    # People value the gamble against nothing at stake, and compare that with its fair price.
    valued = Gamble([stake, 0], [chance, 1 - chance], reference=gamble.expected).estimates().mean()
    assert (valued > gamble.expected) == bold


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=6))
def test_weighted_sampling_converges(utilities):
    gamble = Gamble(utilities)
    assert gamble.estimates(50_000, people=4).mean() == pytest.approx(gamble.expected, abs=1.5)


def cocktail(items):
    items, low, high, count = list(items), 0, len(items) - 1, 0
    while low < high:
        for forward in (True, False):
            swapped = False
            for at in range(low, high) if forward else reversed(range(low, high)):
                count += 1
                if items[at] > items[at + 1]:
                    items[at], items[at + 1], swapped = items[at + 1], items[at], True
            if not swapped:
                return count
            low, high = (low, high - 1) if forward else (low + 1, high)
    return count


def merge(items):
    if len(items) < 2:
        return 0
    left, right = items[: len(items) // 2], items[len(items) // 2 :]
    return merge(left) + merge(right) + sum(each <= min(max(left), max(right)) for each in items)


def sorting_problems(count, seed):
    generator = np.random.default_rng(seed)
    for number in range(count):
        size = int(generator.integers(4, 65))
        items = generator.permutation(size).tolist() if number % 2 else list(range(size))
        for at in generator.integers(0, size - 1, 0 if number % 2 else generator.integers(3)):
            items[at], items[at + 1] = items[at + 1], items[at]
        disorder = int((np.diff(items) < 0).sum())
        yield (
            [1, size, size * np.log2(size), disorder, size * disorder],
            {"cocktail": cocktail(items), "merge": merge(items)},
        )


@pytest.mark.parametrize("explore", [False, True])
def test_choosing_how_to_sort(explore):
    chooser = Metareasoner(["cocktail", "merge"])
    for features, times in sorting_problems(300 if explore else 100, seed=0):
        for name in [chooser.choose(features, explore)] if explore else times:
            chooser.record(name, features, reward=0, time=times[name])
    taken, least = np.array(
        [(times[chooser.choose(each)], min(times.values())) for each, times in sorting_problems(1000, 1)]
    ).T
    assert taken.mean() < 1.03 * least.mean()
    assert (taken == least).mean() > 0.85


def test_a_dear_strategy_is_chosen_only_where_it_is_worth_its_time():
    generator, chooser = np.random.default_rng(0), Metareasoner(["quick", "careful"], price=0.02, binary=True)
    for hardness in generator.uniform(-3, 3, 400):
        chooser.record("quick", [1, hardness], generator.random() > NormalDist().cdf(hardness), time=1)
        chooser.record("careful", [1, hardness], generator.random() < 0.95, time=10)
    assert [chooser.choose([1, hardness]) for hardness in (-2, 1)] == ["quick", "careful"]
    assert chooser.prospects([1, 0])["quick"].reward == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    "call",
    [
        lambda: course(3, sd=0),
        lambda: course(1e9),
        lambda: anchoring_index(5, 5, 5, 3),
        lambda: Gamble([1, 2], [1]),
        lambda: Gamble([]),
        lambda: Gamble([1, 2]).estimates(10**6, people=10**6),
        lambda: Metareasoner(["a"]).record("b", [1], 0, 0),
        lambda: Metareasoner(["a"]).choose([np.nan]),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(LikewiseError):
        call()
