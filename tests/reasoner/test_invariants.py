"""What must hold of every estimate, whichever features meet in it."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise import KnowledgeBase

COUNT, EX = 26, "http://example.org/"
RULES = {
    None: None,
    "delete": "exclude(rule, _, A) :- value(A, tint, red).",
    "exclude": "exclude(rule, T, A) :- value(T, tint, Own), value(A, tint, Own).",
    "adjust": "adjust(rule, cost, tint, red, 3).",
    "bound": "at_most(rule, cost, _, 130).",
}


@dataclass(frozen=True)
class Setting:
    layout: str
    rule: str | None
    strategy: str
    gaps: bool
    copies: bool
    odd: float | None
    seed: int

    def cases(self):
        """The first case lacks its cost. The second and third are no copies, and are not red."""
        generator = np.random.default_rng(self.seed)
        frame = pd.DataFrame(
            {
                "size": generator.uniform(10, 90, COUNT).round(2),
                "age": generator.uniform(0, 30, COUNT).round(2),
                "tint": ["green", "blue", "blue", *generator.choice(["red", "green", "blue"], COUNT - 3)],
                "maker": generator.integers(5, size=COUNT),
            }
        )
        frame["cost"] = ((40 + frame["size"] + 9 * frame.maker) * generator.lognormal(0, 0.05, COUNT)).round(3)
        frame.loc[0, "cost"], frame.loc[9, "cost"] = np.nan, frame.cost[9] if self.odd is None else self.odd
        if self.gaps:
            frame.loc[[0, 1, 6, 11], "age"] = frame.loc[[0, 12], "size"] = np.nan
        frame = pd.concat([frame, frame[15:20], frame[20:23].assign(age=31.0)]) if self.copies else frame
        return frame.assign(id=[f"c{at}" for at in range(len(frame))]).reset_index(drop=True)

    def open(self, frame, folder):
        records = [{key: cell for key, cell in each.items() if cell == cell} for each in frame.to_dict("records")]
        if self.layout == "links":
            lines = [f":m{at} :rival :m{(at + 1) % 5} ; :founded {1900 + 7 * at} ." for at in range(5)]
            for each in records:
                name, maker = each.pop("id"), each.pop("maker")
                lines += [f":{name} :maker :m{maker} .", *(f":{name} :{k} {json.dumps(v)} ." for k, v in each.items())]
            (file := folder / "cases.ttl").write_text("\n".join([f"@prefix : <{EX}> .", *lines]))
        else:
            for each in records if self.layout == "parts" else ():
                each["wheels"] = [{"width": 2 + at} for at in range(1 + each.pop("maker") // 2)]
            (file := folder / "cases.json").write_text(json.dumps(records))
        if self.rule:
            (folder / "rules.pl").write_text(RULES[self.rule])
        kb = KnowledgeBase().load(file, id=None if self.layout == "links" else "id")
        return kb.use_rules(self.rule and folder / "rules.pl")

    def name(self, case):
        return EX + case if self.layout == "links" else case


def settings_of(layout):
    return st.builds(
        Setting,
        st.just(layout),
        st.sampled_from(list(RULES)),
        st.sampled_from(["default", "default", "paper", "blending", "proportions", "anchoring", "auto"]),
        st.booleans(),
        st.booleans(),
        st.sampled_from([None, 0, 9_999_999]),
        st.integers(0, 99),
    )


def figures(result):
    return pytest.approx((result.value, result.low, result.high), rel=1e-7)


@pytest.mark.parametrize("layout", ["table", "parts", "links"])
@settings(max_examples=8)
@given(data=st.data())
def test_one_estimator_whatever_the_order_of_rows(layout, data, tmp_path, recomputes):
    setting = data.draw(settings_of(layout))
    frame, asked = setting.cases(), {"strategy": setting.strategy}
    kb = setting.open(frame, tmp_path)
    result = kb.estimate("cost", case="c0", **asked)
    recomputes(result.to_dict())
    (filled,) = kb.fill("cost", ["c0"], warnings=True, **asked).itertuples()
    assert (filled.value, filled.low, filled.high) == figures(result)
    assert set(filled.warnings) == set(result.reservations)

    lenders = frame.set_index(frame.id.map(setting.name)).reindex([each.case for each in result.analogs])
    assert not (lenders.cost > 1e6).any()
    assert not (lenders.tint == {"delete": "red", "exclude": "green"}.get(setting.rule)).any()
    assert setting.rule != "bound" or result.high <= 130

    shuffled = setting.open(frame.sample(frac=1, random_state=0), tmp_path).estimate("cost", case="c0", **asked)
    assert (shuffled.value, shuffled.low, shuffled.high) == figures(result)


@pytest.mark.parametrize("layout", ["table", "parts", "links"])
@settings(max_examples=6)
@given(data=st.data())
def test_a_hidden_value_is_hidden_and_pins_and_drops_are_obeyed(layout, data, tmp_path, recomputes):
    setting = data.draw(settings_of(layout))
    frame, pin = setting.cases(), setting.name("c2")
    asked = {"case": "c1", "strategy": setting.strategy, "pin": "c2", "drop": "c4"}
    result, other = (
        setting.open(frame.assign(cost=frame.cost.mask(frame.id == "c1", own)), tmp_path).estimate("cost", **asked)
        for own in (frame.cost[1], 77.777)
    )
    recomputes(result.to_dict())
    assert (other.value, other.low, other.high) == figures(result)
    assert not {setting.name("c1"), setting.name("c4")} & {each.case for each in result.analogs if not each.quantity}
    assert max(each.weight for each in result.analogs if each.case == pin) == pytest.approx(
        max(each.weight for each in result.analogs)
    )
    assert any("overrode" in each for each in result.warnings) == (setting.rule == "exclude")


@pytest.mark.parametrize("layout", ["table", "parts", "links"])
@settings(max_examples=2)
@given(data=st.data())
def test_leaving_one_out_judges_what_estimate_gives(layout, data, tmp_path):
    setting = data.draw(settings_of(layout))
    kb = setting.open(setting.cases()[:11], tmp_path)
    found = kb.evaluate("cost", folds=20)
    audited = kb.audit("cost", explain=10)
    errors = [abs(each.value - each.known) for each in audited.estimate.dropna() if each.known < 1e6]
    assert (found.cases, found.mae) == (len(errors), pytest.approx(np.mean(errors)))
