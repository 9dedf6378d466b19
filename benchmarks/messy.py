"""Error on files as they were saved, over the error on a copy cleaned with pandas."""

from typing import Any

import pandas as pd

from benchmarks.common import header, row, shared
from likewise import KnowledgeBase

FILES = {
    "aluguel.csv": ("Valor", [], [], {"sep": ";"}),
    "houses_to_rent.csv": (
        "rent amount",
        ["total", "fire insurance"],
        ["hoa", "rent amount", "property tax"],
        {"index_col": 0},
    ),
    "quikr_car.csv": ("Price", [], ["year", "Price", "kms_driven"], {}),
    "used_cars.csv": ("price", [], ["milage", "price"], {"encoding": "cp1252", "na_values": ["–"]}),
}


def cleaned(name: str, numeric: list[str], options: dict[str, Any]) -> pd.DataFrame:
    frame = pd.read_csv(shared(f"data/messy/{name}"), **options).reset_index(drop=True)
    for column in numeric:
        frame[column] = pd.to_numeric(
            frame[column].str.replace(r"R?\$|,| kms| mi\.| $", "", regex=True), errors="coerce"
        )
    return frame


if __name__ == "__main__":
    header("Messy files", "file", "error as saved", "error when cleaned", "ratio", "error of the median")
    for name, (quantity, ignore, numeric, options) in FILES.items():
        sources = shared(f"data/messy/{name}"), cleaned(name, numeric, options)
        saved, clean = (KnowledgeBase().load(source, ignore=ignore).evaluate(quantity) for source in sources)
        row(name, f"{saved.mae:,.0f}", f"{clean.mae:,.0f}", saved.mae / clean.mae, f"{saved.baselines['median']:,.0f}")
