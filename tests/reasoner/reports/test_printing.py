import shutil

import pytest
from playwright.sync_api import sync_playwright

from likewise import KnowledgeBase

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed.")

# The printed width of A4, which is narrower than Letter, in pixels.
A4 = 688
# All that is hidden, lies beyond the page, or is too large for its box.
LOST = """() => [
    ...document.querySelectorAll('.report *:not(.fold, .fold *, .mapped, .mapped *, .map *, svg svg *)')
].filter(each => {
    const box = each.getBoundingClientRect(), spills = each.scrollWidth > each.clientWidth + 1 && each.clientWidth;
    const beyond = box.left < -1 || box.right > innerWidth + 1;
    return !each.checkVisibility() || beyond || (spills && !each.closest('svg'));
}).map(each => each.outerHTML.slice(0, 200))"""
# The tables that are too wide for the screen. A grid of analogs may be, since its labels stay in place.
SCROLLING = """() => [...document.querySelectorAll('table:not(.abreast)')]
    .filter(each => each.getBoundingClientRect().right > innerWidth || each.scrollWidth > each.clientWidth + 1)
    .map(each => each.className)"""


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()


def test_it_prints_whole_and_fits_a_phone(any_kind, tab):
    tab.set_content(any_kind.to_html())
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": A4, "height": 1000})
    assert tab.evaluate(LOST) == []
    printed = tab.inner_text("body")
    assert all(analog.label in printed for analog in any_kind.analogs if analog.case)

    tab.emulate_media(media="screen")
    tab.set_viewport_size({"width": 390, "height": 800})
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    assert tab.evaluate(SCROLLING) == []


def test_a_ratio_study_fits_a_phone(sales, tab):
    evaluation = KnowledgeBase().load(sales, id="sale").evaluate("price", by="town")
    tab.emulate_media(media="screen")
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.set_content(evaluation.to_html())
    assert tab.is_visible(".strata")
    assert tab.evaluate(SCROLLING) == []


def test_on_screen_the_workings_unfold_and_a_scrolled_grid_keeps_its_labels(valued, tab):
    tab.emulate_media(media="screen")
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.set_content(valued().to_html())
    assert not tab.is_visible(".costs")
    tab.locator("summary", has_text="How the weights").click()
    assert tab.is_visible(".costs")
    assert (
        tab.locator(".scroll:has(.grid)").evaluate("grid => { grid.scrollLeft = 300; return grid.scrollLeft }") == 300
    )
    assert tab.get_by_role("rowheader", name="Adjusted price").bounding_box()["x"] > 0
