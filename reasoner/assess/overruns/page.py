"""A reference-class forecast as a page that needs nothing else."""

from dataclasses import replace
from datetime import date
from importlib.metadata import version
from pathlib import Path

from markupsafe import Markup

from likewise.kb.table import Attribute
from likewise.reasoner.assess.overruns import wording
from likewise.reasoner.assess.overruns.reference_class import ReferenceClass
from likewise.reasoner.explain.page import templates
from likewise.reasoner.explain.particulars import source_in_words
from likewise.reasoner.explain.s_curve import Place, s_curve
from likewise.reasoner.proof.spread import Spread

_OVERRUN = Attribute("overrun", "quantity", "urn:likewise:overrun", "%")
# Of more cases than this, the page lists those at each end.
_MOST_LISTED = 200


def page(found: ReferenceClass) -> str:
    return templates().get_template("page.html").render(title=wording.title(found), bodies=[body(found)])


def body(found: ReferenceClass) -> Markup:
    """Return the forecast alone, for a page that has the report's styles."""
    chosen = Place(100 * found.uplift.value, 1 - found.risk, f"Uplift, {wording.signed(found.uplift.value)}")
    on_budget = [Place(0, 1 - found.share_overrun, "On budget")] * (0 < found.share_overrun < 1)
    curve = s_curve(_OVERRUN, Spread(100 * found.overruns), on_budget, chosen)
    cases, end = found.cases[::-1], _MOST_LISTED // 2
    environment = templates(Path(__file__).with_name("templates"))
    text = environment.get_template("forecast.html").render(
        found=found,
        words=wording,
        curve=replace(curve, ticks=[(at, f"{text}%") for at, text in curve.ticks]),
        listed=cases if len(cases) <= _MOST_LISTED else (*cases[:end], *cases[-end:]),
        source=source_in_words(found.origin),
        made=f"{date.today()}, with Likewise {version('likewise')}",
    )
    return Markup(text)
