"""What leaves the workbench for a client."""

import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def test_a_remedy_is_on_the_screen_alone_and_a_roll_has_its_notes_apart(user, saved):
    area = np.random.default_rng(0).integers(60, 200, 60)
    sales = pd.DataFrame({"area": area, "price": np.r_[1, 1500 * area[1:] + 700 * (np.arange(59) % 9)]})
    user.open(saved(f"Sales of the year\n{sales.to_csv(index=False)}", "titled.csv"))
    user.go("/estimate", **user.asked, **{"quantity": "price", "given.area": 120})
    warning = user.page.locator("#result .warning")
    expect(warning).to_have_count(1)
    assert warning.inner_text().count("set aside") == 1
    assert "Keep doubtful values" in warning.inner_text()
    user.page.emulate_media(media="print")
    assert warning.inner_text().strip().endswith("(1).")
    user.page.emulate_media(media="screen")

    user.unfold("Value many at once")
    with user.page.expect_download() as download:
        user.field("Table of new cases").set_input_files(saved(pd.DataFrame({"area": [110, 130]}), "new.csv"))
    values, notes = pd.read_excel(io.BytesIO(download.value.path().read_bytes()), None, engine="calamine").values()
    assert values["warnings"].isna().all()
    assert "stands above the table" in notes.iloc[-1, 0]
