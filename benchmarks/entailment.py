"""Entailment: what it adds to loading, its speed beside owlrl, and its effect on Mondial's estimates."""

import sys
import tempfile

import numpy as np
import pandas as pd

from benchmarks.common import geometric_mean, header, row, seconds, shared
from likewise import KnowledgeBase
from likewise.kb.dataset import ENTAILED_GRAPH

QUANTITIES = [
    ("Country", "population"),
    ("City", "population"),
    ("Province", "area"),
    ("River", "length"),
    ("Lake", "depth"),
    ("Mountain", "elevation"),
    ("City", "latitude"),
]


def mondial(with_schema: bool, folder: str | None = None, ignore: str | None = None) -> KnowledgeBase:
    """Load, and do what loading puts off: gather the cases, and write all that they entail into the store."""
    kb = KnowledgeBase(folder)
    if with_schema:
        kb.load(shared("data/kg/mondial/mondial-meta.n3"))
    kb.load(shared("data/kg/mondial/mondial-europe.n3"), ignore=ignore)
    kb.library  # noqa: B018
    kb.open_library().dataset.require_entailment()
    return kb


def loading() -> None:
    header("Loading Mondial, with all entailment done", "store", "without the schema", "with it", "ratio")

    def once(with_schema: bool, on_disk: bool) -> float:
        with tempfile.TemporaryDirectory() as folder:
            return seconds(lambda: mondial(with_schema, folder if on_disk else None).close())

    for name, on_disk in (("memory", False), ("folder", True)):
        plain, entailing = np.min([[once(each, on_disk) for each in (False, True)] for _ in range(5)], axis=0)
        row(name, f"{plain:.2f} s", f"{entailing:.2f} s", entailing / plain)
    entailed = sum(1 for _ in mondial(True).open_library().dataset.graph(ENTAILED_GRAPH))
    print(f"\n{entailed:,} statements are entailed.")


def plain_table() -> None:
    header("A table of 100,000 rows, with no axioms", "loading", "entailment", "ratio")
    table, kb = pd.DataFrame(np.random.default_rng(0).random((100_000, 5)), columns=list("abcde")), KnowledgeBase()
    load = seconds(lambda: kb.load(table))
    entail = seconds(lambda: kb.open_library().dataset.closure_with(()).entailed)
    row(f"{load:.1f} s", f"{1000 * entail:.1f} ms", f"{entail / load:.4f}")


def beside_owlrl() -> None:
    import owlrl

    header("The closure of Mondial", "ours", "owlrl's, of all OWL 2 RL", "ratio")
    kb = mondial(True)
    graph, ours = kb.as_graph(), seconds(lambda: kb.open_library().dataset.closure_with(()).entailed)
    theirs = seconds(lambda: owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph))
    row(f"{ours:.2f} s", f"{theirs:.0f} s", f"{ours / theirs:.4f}")


def estimates() -> None:
    header("Mondial's held-out error", "quantity", "cases", "without the schema", "with it", "ratio", "ratio of times")
    both, ratios = [mondial(each, ignore="hadPopulation") for each in (False, True)], []
    audits: dict[str, list[tuple[pd.DataFrame, float]]] = {}
    for kind, quantity in QUANTITIES:
        for kb in both if quantity not in audits else ():
            found: list[pd.DataFrame] = []
            took = seconds(lambda kb=kb, found=found, quantity=quantity: found.append(kb.audit(quantity)))
            audits.setdefault(quantity, []).append((found[0], took))
        library = both[0].library
        cases = [library.names[at] for iri, rows in library.classes.items() if iri.endswith(f"#{kind}") for at in rows]
        (plain, plain_time), (entailing, time) = ((f[f.case.isin(cases)], took) for f, took in audits[quantity])
        before, after = (float((each.known - each.value).abs().mean()) for each in (plain, entailing))
        ratios.append(after / before)
        row(f"{kind} {quantity}", len(plain), f"{before:,.5g}", f"{after:,.5g}", ratios[-1], time / plain_time)
    row("geometric mean", "", "", "", geometric_mean(ratios), "")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (loading, plain_table, estimates, beside_owlrl)}
    for name in sys.argv[1:] or parts:
        parts[name]()
