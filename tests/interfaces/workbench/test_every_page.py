"""Every page, with a table, a structured library and a graph: on a phone, in print, and with hostile text."""

import re
from pathlib import Path
from urllib.parse import urlencode

import pytest

import likewise
from likewise.web.wording import without_flags

HOSTILE = "<img src=x onerror=console.error(1)>\"'"
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
ANY_LIBRARY = ("/", "/estimate", "/cases", "/learned", "/evaluate", "/ratios", "/overruns", "/outcomes", "/library")
# What lies beyond the right edge, unless it is in a table that scrolls.
OUT_OF_VIEW = """[...document.querySelectorAll("main *")]
    .filter(each => !each.closest(".scroll, svg") && each.getBoundingClientRect().right > innerWidth + 1).length"""
TOO_SMALL = """[...document.querySelectorAll("main :is(button, .button, .actions a)")]
    .filter(each => each.offsetWidth)
    .filter(each => Math.min(each.offsetWidth, each.offsetHeight) < (each.closest(".actions") ? 44 : 24))
    .map(each => each.textContent)"""
MISWORDED = re.compile(
    r"(?<![\w-])--[a-z]|-0\.0+%|\b1 (?:cases|rows|parts)\b|\b(?:19|20)\d\d\.\d{3}|%20|node/|\bnan\b|\bNone\b(?! was)"
)


@pytest.fixture
def libraries(saved, market, examples, atlas):
    """Each library's file, with the addresses that only it has."""
    hostile = market.assign(parcel=HOSTILE + market.parcel, deal=HOSTILE + market.deal)
    hostile = hostile.rename(columns={"parcel": "id", "area": f"{HOSTILE} area (sqft)"})
    house = {f"given.{HOSTILE} area (sqft)": 1500, "given.latitude": 42, "given.longitude": -93.6}
    items = {"item.1.name": HOSTILE[:-1], "item.1.low": 1, "item.1.high": 5, "item.2.likely": 4}
    return {
        "table": (
            saved(hostile),
            ("/estimate", house | {"as_of": "2024-06-30", "filter.1.attribute": "kind", "filter.1.value": "flat"}),
            ("/case", {"case": hostile.id[0]}),
            ("/ratios", {"value": "price", "price": "price", "by": "deal"}),
            ("/breakdown", items),
            ("/query", {"name": "values", "bind.case": hostile.id[0]}),
            ("/docs", {}),
            ("/open", {}),
        ),
        "structure": (
            examples / "journeys.jsonl",
            ("/estimate", {"quantity": "fare", "case": "1/legs/2"}),
            ("/case", {"case": "1"}),
            ("/case", {"case": "1/legs/2"}),
        ),
        "graph": (
            atlas,
            ("/estimate", {"quantity": "population", "case": "Town C"}),
            ("/case", {"case": "Town C"}),
            ("/cases", {"class": "Census"}),
        ),
    }


def addresses(own):
    return [*ANY_LIBRARY, *(f"{path}?{urlencode(fields)}" for path, fields in own)]


@pytest.mark.parametrize("kind", ["table", "structure", "graph"])
def test_every_page_fits_a_phone_and_prints_without_its_controls(arrive, libraries, kind):
    (file, *own), user = libraries[kind], arrive(**PHONE)
    page = user.keep(file).page
    user.go(own[0][0], **own[0][1])
    user.button("Save").click()
    page.wait_for_url("**/saved?*")
    for address in [page.url.removeprefix(user.address), *addresses(own)]:
        page.emulate_media(media="screen")
        assert page.goto(user.address + address).status == 200, address
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert (page.evaluate(OUT_OF_VIEW), page.evaluate(TOO_SMALL), page.locator("img").count()) == (0, [], 0), (
            address
        )
        assert address.startswith("/docs") or not MISWORDED.findall(page.locator("main").inner_text()), address
        page.emulate_media(media="print")
        assert page.locator("button:visible, nav:visible").count() == 0, address


@pytest.mark.integration
@pytest.mark.parametrize("kind", ["table", "structure", "graph"])
def test_every_page_in_firefox(firefox, workbench, libraries, kind):
    file, *own = libraries[kind]
    firefox.open(f"{workbench}/open")
    firefox.choose_file("[type=file]", file)
    firefox.wait_for("document.querySelector('.columns')?.tagName")
    firefox.click(".heading a.quiet")
    firefox.wait_for("document.querySelector('#answer button')?.tagName")
    firefox.click("#answer button")
    firefox.wait_for("location.pathname == '/library'")
    for address in addresses(own):
        for width in (1280, 390):
            firefox.resize(width)
            firefox.open(workbench + address)
            assert (firefox.run(OUT_OF_VIEW), firefox.run("document.querySelector('[role=alert]')?.textContent")) == (
                0,
                None,
            )
        assert firefox.pdf().startswith(b"%PDF")


@pytest.mark.integration
def test_the_form_the_grid_and_back_in_firefox(firefox, workbench, saved, sales):
    def answered(condition):
        firefox.wait_for(f"!document.querySelector('[data-stale]') && Boolean({condition})")
        return firefox.run("document.querySelector('.figure').textContent")

    firefox.open(f"{workbench}/open")
    firefox.choose_file("[type=file]", saved(sales))
    firefox.wait_for("document.querySelector('.columns')?.tagName")
    firefox.open(f"{workbench}/estimate")
    firefox.type("[name='given.area']", "250")
    learned = answered("document.querySelector('dl.target dd')?.textContent == '250'")
    firefox.click("[data-decide^=adjust]")
    firefox.type(".editor input", "+90,000")
    firefox.press("Enter")
    assert answered("document.querySelector('.grid .set')") != learned
    firefox.run("history.back()")
    assert answered("!document.querySelector('.grid .set')") == learned
    assert firefox.run("document.querySelector('[name=\"given.area\"]').value") == "250"


def test_no_message_that_a_page_can_show_names_a_flag():
    """The flags in the library's messages are found in its source, so that a new one is not forgotten."""
    root, folders = Path(likewise.__file__).parent, ("kb", "reasoner", "brief", "solving", "logic")
    files = [*root.glob("*.py"), *(file for name in folders for file in (root / name).resolve().rglob("*.py"))]
    flags = {flag for file in files for flag in re.findall(r"""[ "']--([a-z][a-z-]+)""", file.read_text())}
    # Those of endpoints, exports, rules, the classics and Prolog's own command; and one that only a phrase has.
    elsewhere = {"construct", "learned", "ontology", "add", "remove", "columns", "no-packs", "source"}
    assert {flag for flag in flags if "--" in without_flags(f"Try it with --{flag}.")} == elsewhere
