"""What a few lines of ontology are worth with 30 cases, and the cost of importing a million triples."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import common
from benchmarks.common import header, row
from likewise import KnowledgeBase
from likewise.kb.read.examples import EXAMPLES
from likewise.ontologies import ontology_path
from likewise.ontologies.vocabulary import XSD

CASES = 30
DRAWS = 40
MEASURED = """
import re, sys, time, pyoxigraph
from likewise import KnowledgeBase
file, folder = sys.argv[1:]
start = time.perf_counter()
{}
print(time.perf_counter() - start, int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 2**20)
"""


def errors(frame: pd.DataFrame, quantity: str, ontology: str, seed: int) -> list[float]:
    """Return the error on up to 200 further cases, without the ontology and with it."""
    drawn = frame.sample(min(len(frame), CASES + 200), random_state=seed).reset_index(drop=True)
    cases, truth = drawn.assign(**{quantity: drawn[quantity][:CASES]}), drawn[quantity][CASES:].to_numpy()
    bases = KnowledgeBase(), KnowledgeBase().load(ontology_path(ontology))
    return [float(np.abs(kb.load(cases).fill(quantity).value - truth).mean()) for kb in bases]


def ontologies() -> None:
    nasa: Any = next(data for data in common.effort_tables() if data.name == "nasa93")
    players = pd.read_csv(common.shared("data/nba/players.csv"))
    libraries = {
        "houses": (EXAMPLES["houses"].frame(), "price"),
        "countries": (EXAMPLES["countries"].frame().drop(columns="country"), "life_expectancy"),
        "software": (nasa.X.assign(act_effort=nasa.y), "act_effort"),
        "basketball": (
            players[["position", "height_in", "assists", "free_throws", "points", "rebounds", "three_point_pct"]],
            "points",
        ),
    }
    header(
        f"{CASES} known cases, {DRAWS} draws",
        "ontology",
        "quantity",
        "error without",
        "error with",
        "ratio",
        "draws improved",
    )
    for name, (frame, quantity) in libraries.items():
        without, stated = np.array([errors(frame, quantity, name, seed) for seed in range(DRAWS)]).T
        row(
            name,
            quantity,
            f"{without.mean():,.5g}",
            f"{stated.mean():,.5g}",
            stated.mean() / without.mean(),
            f"{(stated < without).mean():.0%}",
        )


def importing() -> None:
    peer = "store = pyoxigraph.Store(folder); store.load(path=file); store.flush()"
    header("Importing a million triples", "file", "Likewise", "pyoxigraph's load", "ratio", "our peak memory")
    values = np.random.default_rng(0).random((100_000, 10)).round(6).tolist()
    for name, subject in (("named cases", "<http://example.org/case/{}>"), ("blank nodes", "_:b{}")):
        with tempfile.TemporaryDirectory() as folder:
            lines = (
                f'{subject.format(case)} <http://example.org/q{at}> "{value}"^^<{XSD}double> .\n'
                for case, each in enumerate(values)
                for at, value in enumerate(each)
            )
            (file := Path(folder, "cases.nt")).write_text("".join(lines))
            (ours, memory), (theirs, _) = (
                map(
                    float,
                    subprocess.check_output(
                        [sys.executable, "-c", MEASURED.format(code), file, f"{folder}/{at}"]
                    ).split(),
                )
                for at, code in enumerate(("KnowledgeBase(folder).load(file).close()", peer))
            )
        row(name, f"{ours:.1f} s", f"{theirs:.1f} s", ours / theirs, f"{memory:.2f} GB")


if __name__ == "__main__":
    ontologies()
    importing()
