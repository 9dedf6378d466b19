import re

import pytest
from playwright.sync_api import expect

from likewise import KnowledgeBase


def test_the_rent_of_a_large_flat_owes_nothing_to_a_typical_total(user, shared):
    file, flat = shared / "data/messy/houses_to_rent.csv", {"area": 300, "rooms": 4, "bathroom": 4}
    user.open(file).link("Start estimating").click()
    expect(user.field("Quantity")).to_have_value("rent amount")
    user.describe(**flat)
    user.sees(estimate := KnowledgeBase().load(file).estimate("rent amount", flat))
    assert estimate.low < 9_200 < estimate.high
    expect(user.field("total")).to_have_accessible_description(re.compile("Leave it empty"))


@pytest.mark.integration
def test_mondial(arrive, serve, shared, tmp_path):
    folder = shared / "data/kg/mondial"
    with KnowledgeBase(tmp_path / "kb") as kb:
        kb.load(folder / "mondial-europe.n3", ontology=folder / "mondial-meta.n3")
    page = (user := arrive(serve(tmp_path / "kb", "--write"))).page
    user.go("/cases", search="germany")
    expect(page.locator("tbody tr").first).to_contain_text(re.compile(r"Germany\s*Country\s*82,521,653"))
    user.link("Germany").first.click()
    expect(page.get_by_role("row", name="capital Berlin")).to_be_visible()
    assert "node/" not in page.locator("main").inner_text()
    user.go("/learned", quantity="elevation")
    expect(page.get_by_role("heading", name="The 1,565 known values of all the cases")).to_be_visible()
    user.field("Class").select_option("Mountain")
    expect(page.get_by_role("heading", name="The 147 known values of Mountain cases")).to_be_visible()
    user.go("/estimate", quantity="population")
    user.describe(Class="City")
    user.describe(cityIn="Germany", elevation=100)
    user.settled()
    user.button("Save").click()
    user.describe(**{"True value": "250,000", "Name of the case": "Neustadt"})
    user.button("Record the outcome").click()
    expect(page.get_by_text("The range held in 1 of 1.")).to_be_visible()
    user.go("/case", case="Neustadt")
    expect(page.locator(".chips")).to_have_text("City")
