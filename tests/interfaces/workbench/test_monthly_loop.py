"""Outcomes, refreshing and undo, in a folder that several people share."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from likewise import KnowledgeBase


@pytest.mark.integration
def test_the_monthly_loop_goes_on_beside_a_colleague(arrive, serve, saved, sales, tmp_path):
    folder, house = tmp_path / "kb", {"town": "Ames", "area": 140, "age": 20}
    with KnowledgeBase(folder).load(sales[:40], id="sale", library="sales") as kb:
        name = kb.save(kb.estimate("price", house))
        kb.record_outcome(name, price := round(kb.saved(name).value), "N1")
    address = serve(folder, "--write")
    user, colleague = arrive(address), arrive(address)

    def preview(**sale):
        export = pd.concat([sales[:40], pd.DataFrame([{"sale": "N1", "price": price} | house | sale])])
        user.go("/library", library="sales")
        user.page.get_by_label("Drop a newer export").set_input_files(saved(export, "september.csv"))

    preview(town="Boone", area=50, age=70)
    expect(user.alert).to_contain_text("area 50 for your 140")
    user.link("Open your case").click()
    expect(user.heading).to_contain_text("N1")
    user.go("/saved", estimate=name)
    user.button("Withdraw the outcome").click()
    expect(user.button("Record the outcome")).to_be_visible()

    preview(area=138)
    expect(user.button("Refresh the library")).to_be_visible()
    colleague.keep(saved("length,weight\n1,2\n2,5\n3,7\n", "pipes.csv"))
    user.button("Refresh the library").click()
    expect(user.page.get_by_text("41 cases, from")).to_be_visible()
    assert colleague.page.request.post(f"{address}/case/remove?library=pipes&case=1").ok
    user.button("Undo change 6").click()
    expect(user.page.get_by_text("40 cases, from")).to_be_visible()
    user.button("Redo change 6").click()
    expect(user.page.get_by_text("41 cases, from")).to_be_visible()

    user.go("/saved", estimate=name, library="sales")
    user.field("True value").fill(str(price))
    user.button("Record the outcome").click()
    expect(user.alert).to_contain_text('just like the known case "N1"')
    user.describe(**{"True value": "", "Name of the case": "N1"})
    user.button("Record the outcome").click()
    expect(user.page.get_by_text("The range held in 1 of 1.")).to_be_visible()

    user.go("/library", library="sales")
    ontology = "<urn:x:Flat> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <urn:x:Home> ."
    user.page.get_by_label("Drop a newer export").set_input_files(saved(ontology, "homes.ttl"))
    expect(user.page.locator(".counts")).to_contain_text("1statement added")


def test_a_new_library_is_overtaken_only_by_one_that_it_would_join_or_that_takes_its_name(user, saved, sales):
    def previewed(content, name):
        user.open(saved(content, name)).link("Keep").click()
        action = user.page.locator("form[data-with-form]").get_attribute("action")
        return f"{user.address}{action}&upload={user.asked['upload']}"

    first, alike = previewed(sales[:30], "sales.csv"), previewed(sales[30:], "later.csv")
    namesake, post = previewed("length,weight\n1,2\n2,5\n3,7\n", "sales.csv"), user.page.request.post
    assert post(first).ok
    assert all("changed since this preview" in post(each).text() for each in (alike, namesake))
    assert "already a library" in post(f"{namesake}&name=sales").text()
    assert post(f"{namesake}&name=pipes").json() == {"next": "/library?library=pipes"}
