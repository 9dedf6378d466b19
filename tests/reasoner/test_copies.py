import numpy as np
import pandas as pd
import pytest

from likewise import AnalogicalRegressor, KnowledgeBase


def homes(count, seed=0):
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "area": generator.uniform(60, 300, count).round(1),
            "lot": generator.uniform(200, 2000, count).round(),
            "age": generator.integers(0, 80, count),
            "town": generator.choice(list("abcde"), count),
        }
    )
    return frame.assign(price=(1500 * frame.area * 0.995**frame.age * generator.lognormal(0, 0.15, count)).round(-1))


def held(known, new):
    model = AnalogicalRegressor().fit(known.drop(columns="price"), known.price)
    low, high = model.predict_interval(new.drop(columns="price")).T
    return np.mean((low <= new.price) & (new.price <= high))


@pytest.mark.parametrize(
    "copies",
    [
        lambda known: known,
        lambda known: known[:130],
        lambda known: known.assign(age=known.age + 1),
        lambda known: known.assign(age=known.age + 1, price=known.price * np.linspace(0.98, 1.02, len(known))),
        lambda known: known.assign(age=known.age + 1, town="z", price=known.price * 1.01),
    ],
    ids=["all twice", "a third twice", "one attribute differs", "relisted", "relisted with two changes"],
)
def test_ranges_hold_new_cases_whatever_is_copied(copies):
    known = homes(400)
    assert 0.86 <= held(pd.concat([known, copies(known)]), homes(2000, 1)) <= 0.94


def test_a_row_that_is_repeated_counts_once():
    known, target = homes(80), {"area": 150, "lot": 700, "age": 20, "town": "a"}
    once, twice = (KnowledgeBase().load(each) for each in (known, pd.concat([known, known], ignore_index=True)))
    assert twice.estimate("price", target).value == pytest.approx(once.estimate("price", target).value, rel=0.005)
    assert twice.evaluate("price").cases == 80
    assert "repeats another row" in twice.why_not(twice.estimate("price", target), 81)


@pytest.fixture
def deeds():
    """Each sale has a row for its house and one for each of two plots."""
    sales = homes(40).assign(day=pd.date_range("2020-01-01", periods=40), street=[f"s{n % 25}" for n in range(40)])
    plots = [sales.assign(area=np.nan, age=np.nan, lot=homes(40, seed).lot) for seed in (1, 2)]
    return pd.concat([sales, *plots], ignore_index=True)


def test_the_rows_of_one_sale_stay_in_one_fold(deeds):
    kb = KnowledgeBase().load(deeds)
    found = kb.evaluate("price")
    assert found.cases == 40
    assert found.mae > 0.7 * kb.evaluate("price", group="day").mae
    assert any("120 rows seem to be copies or close variants of only 40 cases" in warning for warning in found.warnings)
    assert kb.evaluate("price", time="day").pred25 < 0.7


def test_hiding_a_value_hides_its_copies(deeds):
    kb = KnowledgeBase().load(deeds)
    result = kb.estimate("price", case=7)
    assert result.known not in [analog.value for analog in result.analogs]
    assert "recorded again, as case 47 and case 87" in " ".join(result.warnings)
    assert "records the same case" in kb.why_not(result, 47)
    assert (kb.audit("price").surprise > 0.05).mean() > 0.8


def test_no_sale_is_an_analog_twice(deeds):
    analogs = KnowledgeBase().load(deeds).estimate("price", {"lot": 800, "street": "s3", "day": "2020-01-04"}).analogs
    assert len({analog.value for analog in analogs}) == len(analogs) == 6


@pytest.mark.parametrize("seed", range(3))
def test_cases_that_are_merely_alike_are_no_copies(seed):
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame({"area": generator.integers(50, 200, 300), "rooms": generator.integers(1, 6, 300)})
    frame["price"] = (frame.area + 10 * frame.rooms) * generator.lognormal(0, 0.03, 300)
    assert KnowledgeBase().load(frame).evaluate("price", folds=2).cases == 300


def test_ranges_hold_with_many_small_levels():
    generator, frame = np.random.default_rng(0), homes(2400)
    blocks = generator.integers(400, size=len(frame))
    frame = frame.assign(block=[f"b{n}" for n in blocks], price=frame.price * generator.lognormal(0, 0.4, 400)[blocks])
    known, new = frame[:500], frame[500:]
    assert 0.86 <= held(known, new) <= 0.94
    assert held(known, new[~new.block.isin(known.block)]) > 0.8


@pytest.mark.parametrize("gaps", [["area"], ["area", "age"], ["lot", "town", "age"]])
def test_ranges_hold_when_the_target_has_gaps(gaps):
    assert 0.86 <= held(homes(400), homes(1500, 1).assign(**dict.fromkeys(gaps, np.nan))) <= 0.94


def test_a_gap_is_as_wide_as_what_it_hides():
    steps = np.arange(20)
    tall = pd.DataFrame({"sport": "basketball", "height": 70 + 0.7 * steps, "earnings": 100 + 20 * steps + steps % 3})
    short = pd.DataFrame({"sport": "jockey", "height": 55 + 0.7 * steps, "earnings": 500 - 20 * steps + steps % 4})
    kb = KnowledgeBase().load(pd.concat([tall, short, pd.DataFrame({"sport": ["basketball"]})], ignore_index=True))
    height = kb.estimate("height", case=41)
    of_the_players = tall.height.quantile([0.05, 0.5, 0.95]).tolist()
    assert [height.low, height.value, height.high] == pytest.approx(of_the_players, abs=2)
    assert kb.estimate("earnings", case=41).value == pytest.approx(290, abs=50)


def test_the_user_can_say_that_every_row_is_a_case(deeds):
    kb = KnowledgeBase().load(deeds)
    assert kb.evaluate("price", keep="copies").cases == 120
    assert "recorded again" not in " ".join(kb.estimate("price", case=7, keep="copies").warnings)
