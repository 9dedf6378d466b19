"""Valuing a whole roll, in which some parcels have sold."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from likewise import AnalogicalRegressor, KnowledgeBase
from likewise.reasoner.retrieve import index

AS_OF = "2024-12-31"


@pytest.fixture
def parcels(market):
    unsold = market[:10].assign(parcel=[f"N{number}" for number in range(10)], area=market.area[:10] + 55)
    return pd.concat([market[::12], unsold], ignore_index=True).drop(columns=["price", "sold", "deal"])


@settings(max_examples=4, phases=[Phase.generate])
@given(st.sets(st.sampled_from(["18months", "2km", "area=25%"])), st.booleans(), st.booleans())
def test_a_roll_gives_what_single_estimates_do(market, parcels, monkeypatch, within, same, compiled):
    monkeypatch.setattr(index, "_WORTH_COMPILING", 0 if compiled else np.inf)
    kb, some = KnowledgeBase().load(market, id="parcel"), parcels[14:26].copy()
    some.loc[20, "latitude"], some.loc[21, "kind"] = np.nan, "castle"
    asked = {"as_of": AS_OF, "within": sorted(within), "same": ["kind"] * same}
    roll = kb.roll("price", some, **asked)
    for row, alone in zip(roll.values.itertuples(), kb.estimate_each("price", some, **asked), strict=True):
        assert (row.value, row.low, row.high) == pytest.approx((alone.value, alone.low, alone.high), rel=1e-6)
        analogs, named = roll.analogs[roll.analogs.parcel == row.parcel], [each for each in alone.analogs if each.case]
        assert analogs.analog.tolist() == [each.case for each in named]
        assert analogs[["weight", "adjusted"]].to_numpy().ravel() == pytest.approx(
            [figure for each in named for figure in (each.weight, each.adjusted)], rel=1e-6
        )
        assert all(each in row.warnings or each in roll.warnings for each in alone.reservations)


@pytest.mark.parametrize("options", [["--id", "parcel"], []])
def test_a_parcels_own_sale_never_lends_to_it(likewise, market, parcels, saved, tmp_path, options):
    values, analogs = tmp_path / "values.csv", tmp_path / "analogs.xlsx"
    asked = "--quantity", "price", "--queries", saved(parcels, "roll.csv"), "--as-of", AS_OF
    ran = likewise("estimate", saved(market), *options, *asked, "--output", values, "--analog-table", analogs)
    assert "30 values" in ran.out
    assert "hold 20 of them" in ran.out
    values, analogs = pd.read_csv(values), pd.read_excel(analogs, engine="openpyxl")
    names = pd.Series(market.parcel.to_numpy(), market.parcel if options else market.index + 1)
    assert values.parcel.tolist() == parcels.parcel.tolist()
    assert values.own_case[:20].map(names).tolist() == parcels.parcel[:20].tolist()
    assert len(analogs) == 180
    assert not (analogs.analog.map(names if options else names.rename(str)).to_numpy() == analogs.parcel).any()
    weights, adjusted = (values.filter(like=each).to_numpy() for each in ("weight_", "adjusted_"))
    assert np.exp((weights * np.log(adjusted)).sum(axis=1)) == pytest.approx(values.value)


def test_no_sale_of_a_parcel_that_sold_twice_lends_to_it(market, parcels):
    again = market[::12].assign(sold=pd.Timestamp("2024-12-01"), price=1.07 * market.price[::12] + 1300)
    sales = pd.concat([market, again], ignore_index=True).rename(columns={"parcel": "lot"})
    roll = (
        KnowledgeBase().load(sales).roll("price", parcels.rename(columns={"parcel": "lot"}), as_of=AS_OF, group="lot")
    )
    lenders = sales.lot[roll.analogs.analog.astype(int) - 1].to_numpy()
    assert not (lenders == roll.analogs.lot).any()
    assert not roll.analogs.assign(lender=lenders).duplicated(["lot", "lender"]).any()
    assert roll.values.own_value[:20].to_numpy() == pytest.approx(again.price, rel=0.02)


@pytest.mark.parametrize(
    ("name", "in_sales", "in_roll"),
    [
        ("parcel", "{:08d}", "{}"),
        ("Account No", "12-{:04d}", "12{:04d}"),
        ("PIN", "12345678901234{:04d}", "12345678901234{:04d}"),
        (None, "", ""),
    ],
)
def test_a_parcel_is_known_however_its_number_is_spelt(market, saved, name, in_sales, in_roll):
    sales, roll = market.drop(columns="parcel"), market[:20].drop(columns=["parcel", "price", "sold"])
    if name:
        sales[name] = [in_sales.format(1000 + row) for row in range(len(sales))]
        roll = roll.assign(area=roll.area + 1, **{name: [in_roll.format(1000 + row) for row in range(20)]})
    values = KnowledgeBase().load(saved(sales)).roll("price", saved(roll, "roll.csv"), as_of=AS_OF).values
    assert values.own_case.tolist() == [str(row) for row in range(1, 21)]


def test_a_parcels_own_price_does_not_reach_it_through_the_curves(market, parcels):
    few, own = market[:40], parcels[:1]
    dearer = few.assign(price=few.price.mask(few.parcel == own.parcel[0], 1.5 * few.price))
    usual, raised = (
        KnowledgeBase().load(each, id="parcel").roll("price", own).values.value[0] for each in (few, dearer)
    )
    assert raised == pytest.approx(usual, rel=0.02)


@pytest.mark.parametrize(
    "keywords", [{"strategy": "paper"}, {"rate": "area=60"}, {"strategy": "blending", "same": "kind"}]
)
def test_a_roll_goes_one_by_one_where_a_batch_cannot(market, parcels, keywords):
    kb = KnowledgeBase().load(market, id="parcel")
    roll, each = (ask("price", parcels[:3], as_of=AS_OF, **keywords) for ask in (kb.roll, kb.estimate_each))
    assert roll.values.value.tolist() == pytest.approx([estimate.value for estimate in each])
    assert not (roll.analogs.analog == roll.analogs.parcel).any()


@pytest.mark.parametrize("strategy", ["default", "paper"])
def test_the_regressor_keeps_a_row_from_the_rows_of_its_own_id(market, strategy):
    X = market.set_index("parcel").drop(columns="price")
    model = AnalogicalRegressor(strategy=strategy).fit(X, market.price)
    explained = model.explain(X[:8])
    assert not any(analog.case == own for own, each in zip(X.index, explained, strict=False) for analog in each.analogs)
    assert model.predict(X[:8]) == pytest.approx([each.value for each in explained], rel=1e-6)
    if strategy == "default":
        unnamed = model.explain(X[:8].reset_index(drop=True))
        assert sum(each.analogs[0].case == own for own, each in zip(X.index, unnamed, strict=False)) >= 4


def test_an_output_never_replaces_an_input(likewise, market, parcels, saved):
    roll = saved(parcels, "roll.csv")
    ran = likewise("estimate", saved(market), "--quantity", "price", "--queries", roll, "--output", roll)
    assert (ran.status, "is the table of new cases" in ran.err) == (2, True)


def test_the_analog_that_was_given_most_weight_leads(likewise, market, house, saved):
    kb, one = KnowledgeBase().load(market, id="parcel"), pd.DataFrame([house])
    last = kb.estimate_each("price", one)[0].analogs[-1].case
    asked = ["--id", "parcel", "--quantity", "price", "--queries", saved(one, "one.csv"), "--weight", f"{last}=60%"]
    assert f"  {last} (60%), " in likewise("estimate", saved(market), *asked).out


def test_a_group_that_keeps_nothing_out_is_reported_with_each_estimate(market, parcels):
    strangers = parcels[:2].assign(parcel=["x1", "x2"]).rename(columns={"parcel": "lot"})
    kb = KnowledgeBase().load(market.rename(columns={"parcel": "lot"}))
    found = kb.estimate_each("price", strangers, group="lot")
    assert ["kept nothing out" in " ".join(each.warnings) for each in found] == [True, True]


def test_an_address_names_a_parcel_though_a_third_of_them_sold_again(market):
    sales = market.drop(columns=["latitude", "longitude"]).rename(columns={"parcel": "Address"})
    sales["Address"] = [f"{100 + at} Elm St" for at in range(len(sales))]
    again = sales[::3].assign(sold=pd.Timestamp("2024-12-01"), price=1.07 * sales.price[::3] + 1300)
    kb = KnowledgeBase().load(sales := pd.concat([sales, again], ignore_index=True))
    house = sales.loc[0, ["Address", "area", "kind"]].to_dict()
    own, renumbered = (kb.estimate("price", house | each, as_of=AS_OF) for each in ({}, {"Address": "103 Oak St"}))
    assert house["Address"] not in {sales.Address[int(each.case) - 1] for each in own.analogs}
    assert renumbered.value == kb.estimate("price", house | {"Address": "106 Oak St"}, as_of=AS_OF).value
    assert "own_case" in kb.roll("price", pd.DataFrame([house]), as_of=AS_OF).values


def test_a_rolls_workbook_says_how_it_was_valued(market, parcels, tmp_path):
    kb = KnowledgeBase().load(market, id="parcel", library="county")
    kb.roll("price", parcels[:2], as_of=AS_OF, within="18months", rate={"area": (60, "paired sales")}).write(
        file := tmp_path / "roll.xlsx"
    )
    notes = " ".join(pd.read_excel(file, "Notes", header=None, engine="openpyxl")[0])
    assert [each for each in ("county", AS_OF, "18 months", "worth +60 per", "paired sales") if each not in notes] == []
