import re
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from likewise import KnowledgeBase

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture(scope="session")
def market():
    """Dated and placed sales, whose prices rise by 8% a year and are in proportion to area to the power 0.8."""
    generator, count = np.random.default_rng(1), 300
    days = np.sort(generator.integers(0, 3 * 365, count))
    frame = pd.DataFrame(
        {
            "sale": [f"S{number}" for number in range(count)],
            "sold": (pd.Timestamp("2021-01-01") + pd.to_timedelta(days, "D")).strftime("%Y-%m-%d"),
            "area": generator.integers(900, 2600, count),
            "garage": generator.integers(0, 3, count),
            "kind": generator.choice(["house", "duplex"], count),
            "latitude": (42 + generator.normal(0, 0.012, count)).round(5),
            "longitude": (-93.6 + generator.normal(0, 0.016, count)).round(5),
        }
    )
    worth = 600 * frame.area**0.8 * 1.05**frame.garage * np.where(frame.kind == "house", 1, 0.85) * 1.08 ** (days / 365)
    return frame.assign(price=(worth * generator.lognormal(0, 0.02, count)).round(-2))


@pytest.fixture(scope="session")
def valued(market):
    """Value a house among those sales."""
    kb = KnowledgeBase().load(market, id="sale", units={"price": "$", "area": "sq ft"})
    house = {"area": 1700, "garage": 1, "kind": "house", "latitude": 42.001, "longitude": -93.602}
    return lambda **asked: kb.estimate("price", house, **{"as_of": "2023-06-30"} | asked)


@pytest.fixture(scope="session")
def overridden(valued):
    """That value, with a filter and every kind of decision."""
    first, second, third, *_, last = (each.case for each in valued(within="1.5km").analogs)
    return valued(
        within="1.5km",
        drop=[f"{last} # sold to a relative"],
        weight=[f"{second}=40% # next door"],
        adjust=[f"{first}:garage=-2500 # its garage is new", f"{third}:kind=+6%"],
        rate=["area=60 # by paired sales"],
    )


KINDS = (
    *("dated", "overridden", "added", "typical", "paper", "blending", "proportions", "bounded"),
    *("formula", "known parts", "structured", "linked", "a date", "long names"),
)


@pytest.fixture(scope="session")
def kinds(market, valued, overridden, tmp_path_factory):
    """For each kind of estimate, what gives one."""
    folder, plain = tmp_path_factory.mktemp("kinds"), market[["area", "kind", "price"]][:80]

    def ruled(text):
        (folder / "rules.pl").write_text(text)
        return KnowledgeBase().load(plain).use_rules(folder / "rules.pl")

    def linked():
        towns = (
            f":t{at} :price {1000 * (1 + at // 5) + 7 * at} ; :area {at % 9} ; :region :r{at // 5} ; :near :t{at + 1} ."
            for at in range(60)
        )
        (folder / "towns.ttl").write_text("\n".join(["@prefix : <https://example.org/> .", *towns]))
        return KnowledgeBase().load(folder / "towns.ttl").estimate("price", case="t22")

    def long_names():
        names = {"area": "Gross_floor_area_including_all_basements_and_mezzanines"}
        frame = plain.assign(price=plain.price * 123_457, kind=plain.kind * 9).rename(columns=names)
        frame.index = pd.Index(
            [f"Metropolitan_Transportation_Authority_phase_{at}" for at in range(80)], name="project"
        )
        return KnowledgeBase().load(frame, units={"price": "R$"}).estimate("price", case=frame.index[3], analogs=17)

    due = plain.assign(due=pd.Timestamp("2020-01-01") + pd.to_timedelta(plain.area // 2 + plain.index % 9, "D"))
    added = market.assign(
        price=60 * market.area + 3000 * market.garage + market.price % 900 - 40_000 + 20 * market.index
    )
    bounds = "adjust(r, price, kind, house, 5000).\nat_most(cap, price, _, 150000)."
    makers = {
        "dated": valued,
        "overridden": lambda: overridden,
        "added": lambda: KnowledgeBase().load(added, id="sale").estimate("price", case="S200", as_of="2023-06-30"),
        "blending": lambda: valued(strategy="blending", analogs=30),
        "typical": lambda: KnowledgeBase().load(plain).estimate("price", {}),
        "bounded": lambda: ruled(bounds).estimate("price", {"area": 2000, "kind": "house"}, pin=[1, 2, 3]),
        "formula": lambda: ruled("derive(r, cost, price / area + 2).").estimate("cost", {"kind": "house"}),
        "known parts": lambda: ruled("derive(r, cost, area * 2).").estimate("cost", case=1),
        "structured": lambda: KnowledgeBase().load(EXAMPLES / "journeys.jsonl", id="trip").estimate("fare", case="t12"),
        "linked": linked,
        "a date": lambda: KnowledgeBase().load(due[["area", "due"]]).estimate("due", {"area": 1500}),
        "long names": long_names,
    }
    return {name: cache(makers.get(name, partial(valued, strategy=name))) for name in KINDS}


@pytest.fixture(params=KINDS)
def any_kind(request, kinds):
    return kinds[request.param]()


class Page(BeautifulSoup):
    """A report, read as a person would."""

    @staticmethod
    def figure(text):
        """Return the first number in a text; a dash is zero."""
        found = re.search(r"([+-]?)(?:R?\$)?(\d[\d,]*\.?\d*)", text)
        return float(found[1] + found[2].replace(",", "")) if found else 0.0

    def rows(self, table, part="td:not(.own)"):
        """Return the texts in each row of some tables, by the row's label."""
        found = {}
        for row in self.select(f"{table} tbody tr"):
            label = next(row.th.stripped_strings, "")
            found.setdefault(label, []).extend(" ".join(cell.text.split()) for cell in row.select(part))
        return found

    def terms(self, within):
        return {each.dt.text: each.dd.text for each in self.select(f"{within} > div")}

    def section(self, heading):
        return " ".join(self.find("h2", string=heading).parent.text.split())


@pytest.fixture(scope="session")
def page():
    """Read an estimate's report, or the text of one."""
    return lambda shown, **options: Page(shown if isinstance(shown, str) else shown.to_html(**options), "html.parser")
