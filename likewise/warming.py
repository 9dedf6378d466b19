"""Getting a process ready to answer at once."""

import numpy as np
import pandas as pd

from likewise.knowledge_base import KnowledgeBase
from likewise.reasoner.explain.page import report_body
from likewise.reasoner.retrieve.index import load_the_scan

_CASES = 60


def warm_up() -> None:
    """Load what an estimate and its report need: libraries, Prolog, templates and the compiled scan.

    A program that will answer many questions, such as a server, calls this once as it starts. It changes no result.
    """
    load_the_scan()
    sizes, days = np.linspace(1, 9, _CASES), pd.date_range("2020-01-01", periods=_CASES, freq="17D")
    kinds, costs = np.resize(["plain", "fancy"], _CASES), 10 * sizes + 5 * np.sin(np.arange(_CASES))
    with KnowledgeBase() as kb:
        kb.load(pd.DataFrame({"size": sizes, "kind": kinds, "day": days, "cost": costs}))
        report_body(kb.estimate("cost", {"size": 5, "kind": "plain", "day": "2021-06-01"}))
