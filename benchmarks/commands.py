"""Whole commands on a large CSV file, beside one process that reads it with pandas and fits default CatBoost."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.common import header, row

ROWS = 100_000
FILES = Path(tempfile.gettempdir()) / "likewise-benchmarks"
GIVEN = ["area=140", "rooms=5", "town=town 3", "heating=gas", "built=1985", "sold=2023-05-17", "x1=0.4"]
PEER = """
import sys
import pandas as pd
from catboost import CatBoostRegressor

X = pd.read_csv(sys.argv[1], parse_dates=["sold"])
y, X["sold"] = X.pop("price"), X["sold"].astype("int64")
for name in X.select_dtypes(exclude="number"):
    X[name] = X[name].astype("category").cat.codes
CatBoostRegressor(verbose=0, allow_writing_files=False).fit(X, y).predict(X[:1])
"""
# A child's peak memory starts from its parent's, so a small process stands between.
METER = """
import os, subprocess, sys

_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float


def sales(rows: int) -> pd.DataFrame:
    """Twenty columns: a price, three categories, a date, counts, and measurements of which some have gaps."""
    random = np.random.default_rng(0)
    area, x = random.lognormal(4.8, 0.35, rows), random.random((11, rows))
    town, heating, style = (random.integers(count, size=rows) for count in (40, 4, 8))
    days, built = random.integers(3650, size=rows), random.integers(1900, 2015, size=rows)
    rooms = np.maximum(1, area / 28 + random.normal(size=rows)).round().astype(int)
    worth = 0.8 * np.log(area) + random.normal(0, 0.25, 40)[town] + 0.03 * heating + days / 9000 + (built - 1900) / 500
    worth += 0.3 * np.sin(np.pi * x[0] * x[1]) + 0.6 * (x[2] - 0.5) ** 2 + 0.05 * x[3:7].sum(axis=0)
    x[8:][random.random((3, rows)) < 0.05] = np.nan
    return pd.DataFrame(
        {
            "town": np.array([f"town {at}" for at in range(40)])[town],
            "heating": np.array(["oil", "gas", "electric", "heat pump"])[heating],
            "style": np.array([f"style {letter}" for letter in "ABCDEFGH"])[style],
            "sold": np.datetime64("2015-01-01") + days,
            "area": area.round(1),
            "lot": random.lognormal(6.5, 0.6, rows).round().astype(int),
            "rooms": rooms,
            "built": built,
            **{f"x{at}": values.round(3 + at % 4) for at, values in enumerate(x, 1)},
            "price": np.exp(7.5 + worth + random.normal(0, 0.08, rows)).round().astype(int),
        }
    )


def sales_file(rows: int) -> Path:
    if not (path := FILES / f"sales-{rows}.csv").exists():
        FILES.mkdir(exist_ok=True)
        sales(rows).to_csv(draft := path.with_suffix(f".{os.getpid()}"), index=False)
        draft.replace(path)
    return path


def cost(*arguments: object) -> Cost:
    """Run Python to its end. The memory is that of its largest process."""
    start = perf_counter()
    command = [sys.executable, "-c", METER, sys.executable, *map(str, arguments)]
    cpu_seconds, peak = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()
    return Cost(perf_counter() - start, float(cpu_seconds), int(peak) / 1e9)


def commands(file: Path, folder: Path) -> Iterator[tuple[str, list[object]]]:
    question = ["--quantity", "price", *(part for each in GIVEN for part in ("--given", each))]
    replacement = "DELETE { data:18 data:rooms ?n } INSERT { data:18 data:rooms 9e0 } WHERE { data:18 data:rooms ?n }"
    yield "`estimate` from the file", ["estimate", file, *question]
    yield "`import`", ["import", file, "--into", folder]
    yield "`estimate` from the folder, the first time", ["estimate", folder, *question]
    yield "`estimate` from the folder, once learned", ["estimate", folder, *question]
    yield "`correct`", ["correct", folder, 17, "area=151.5"]
    yield "`add`", ["add", folder, *GIVEN, "price=250000"]
    yield "`remove`", ["remove", folder, 19]
    yield "SPARQL, inserting one triple", ["query", folder, "INSERT DATA { data:17 data:garage 1e0 }"]
    yield "SPARQL, replacing one triple", ["query", folder, replacement]
    yield "`--help`", ["--help"]


def measure(rows: int, only: str) -> dict[str, Cost]:
    file, folder, costs = sales_file(rows), Path(tempfile.mkdtemp()), {}
    header(f"{rows:,} rows and 20 columns", "command", "seconds", "CPU seconds", "peak GB", "time over the peer's")
    row("pandas and CatBoost", *(peer := cost("-c", PEER, file)), 1.0)
    try:
        for name, arguments in commands(file, folder):
            if only in name:
                costs[name] = own = cost("-m", "likewise", *arguments)
                row(name, *own, own.seconds / peer.seconds)
    finally:
        shutil.rmtree(folder)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=ROWS)
    parser.add_argument("--scaling", action="store_true", help="also run on ten times the rows")
    parser.add_argument("--file-only", action="store_true", help="only estimate from the file")
    options = parser.parse_args()
    only = "from the file" if options.file_only else ""
    small = measure(options.rows, only)
    if options.scaling:
        large = measure(10 * options.rows, only)
        header("Ten times the rows, over the smaller run", "command", "time", "CPU time", "memory")
        for name, own in large.items():
            row(name, *(more / less for more, less in zip(own, small[name], strict=True)))


if __name__ == "__main__":
    main()
