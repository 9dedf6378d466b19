"""Prolog on 100,000 cases in a folder: what starting costs, and goals and derived facts beside SPARQL."""

import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

from benchmarks.common import header, row, seconds
from likewise import KnowledgeBase

CASES = 100_000
DENSITY = "value(C, density, D) :- value(C, population, P), value(C, area, A), D is P / A."
# A child's peak memory counts that of its parent, so a small process stands between.
_MEASURED = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
PAIRS = {
    "one fact": ("value(c17, area, A)", "SELECT * { data:c17 data:area ?a }"),
    "one value of a category": ("value(C, region, r7)", "SELECT * { ?c data:region 'r7' }"),
    "a join of three attributes": (
        "value(C, region, r7), value(C, area, A), value(C, population, P), P / A > 100",
        "SELECT * { ?c data:region 'r7' ; data:area ?a ; data:population ?p FILTER (?p / ?a > 100) }",
    ),
    "a join of all cases": (
        "value(C, area, A), value(C, population, P), P / A > 100",
        "SELECT * { ?c data:area ?a ; data:population ?p FILTER (?p / ?a > 100) }",
    ),
}


def towns(count: int) -> pd.DataFrame:
    generator = np.random.default_rng(0)
    area, region = generator.lognormal(4, 1, count), generator.integers(0, 50, count)
    columns = {"id": [f"c{n}" for n in range(count)], "region": [f"r{n}" for n in region], "area": area}
    return pd.DataFrame(columns | {"population": area * generator.lognormal(4, 1, count)})


def toplevel(folder: Path, goal: str) -> tuple[float, float]:
    """Return the seconds that the command takes, and the peak megabytes of its larger process."""
    command = [sys.executable, "-c", _MEASURED, sys.executable, "-m", "likewise", "prolog", str(folder)]
    started = perf_counter()
    printed = subprocess.run(command, input=f"{goal}.\nhalt.\n", capture_output=True, text=True, check=True).stdout
    return perf_counter() - started, int(printed.split()[-1]) / 1024


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        small, large, rules = (Path(scratch, name) for name in ("small", "large", "density.pl"))
        for folder, count in ((small, 100), (large, CASES)):
            towns(count).to_csv(table := Path(scratch, "towns.csv"), index=False)
            importing = [sys.executable, "-m", "likewise", "import", table, "--id", "id", "--into", folder]
            subprocess.run(importing, check=True, stdout=subprocess.DEVNULL)
        header("Starting the toplevel", "run", "100 cases", f"{CASES:,} cases", "ratio of times", "ratio of memory")
        for title, goal in (("start and halt", "true"), ("start and ask for one fact", "value(c17, area, A)")):
            (short, light), (long, heavy) = toplevel(small, goal), toplevel(large, goal)
            costs = f"{short:.1f} s, {light:.0f} MB", f"{long:.1f} s, {heavy:.0f} MB"
            row(title, *costs, f"{long / short:.1f}", f"{heavy / light:.1f}")
        with KnowledgeBase(large) as kb:
            kb.prolog("value(c1, area, _)"), kb.query("ASK { ?s ?p ?o }")
            header("Goals", "goal", "answers", "Prolog", "SPARQL", "ratio")
            for title, (goal, query) in PAIRS.items():
                count = len(kb.prolog(goal))
                assert count == len(kb.query(query))
                ours, theirs = seconds(lambda: kb.prolog(goal)), seconds(lambda: kb.query(query))  # noqa: B023
                row(title, f"{count:,}", f"{ours:.3f} s", f"{theirs:.3f} s", f"{ours / theirs:.1f}")
            theirs = seconds(lambda: kb.query("SELECT ?c (?p / ?a AS ?d) { ?c data:area ?a ; data:population ?p }"))
            rules.write_text(DENSITY)
            ours = seconds(lambda: kb.use_rules(rules).prolog("value(C, density, D)"))
            row("a rule for all cases", f"{CASES:,}", f"{ours:.3f} s", f"{theirs:.3f} s", f"{ours / theirs:.1f}")
            print(f"\nDeriving it as a column for estimates takes {seconds(lambda: kb.library):.1f} s.")


if __name__ == "__main__":
    main()
