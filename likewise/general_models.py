"""Learning the models that a query or an export is about, though no estimate has asked for them yet."""

import re
from collections.abc import Iterable
from contextlib import suppress

from likewise.asking import Asking
from likewise.kb.errors import LikewiseError
from likewise.kb.table import Table
from likewise.open_library import OpenLibrary
from likewise.reasoner.parallel.workers import Progress, unreported
from likewise.reasoner.question import Question, Target

_OF_MODELS = re.compile(
    r"(?:\blw:|likewise#)(?:Model|GeneralModel|[Dd]ependence|relevance|CurvePoint|point|factor|amount|[Cc]alibration)\b"
)
_QUANTITY = re.compile(r"(?:\blw:|likewise#)quantity>?\s*(<[^>]*>|[\w-]*:[^\s;,)}]*[^\s;,.)}])")


def learn_models(opened: OpenLibrary, quantities: Iterable[str] = (), progress: Progress = unreported) -> None:
    """Put the general models of some quantities into the graph, or of every one that enough cases have."""
    named = [opened.library.quantity(name).attribute for name in quantities]
    chosen = named or [column.attribute for column in opened.library.table if column.attribute.numeric]
    for attribute in progress(chosen, len(chosen)):
        with suppress(*[LikewiseError] * (not named)):
            Asking(opened, attribute.name).opened.case_base.general_models(Question(attribute, Target(Table(1))))


def learn_models_for(opened: OpenLibrary, sparql: str, bound: str | None = None) -> None:
    """If a query speaks of models, learn those of the quantities that it names or that are `bound`, or else all."""
    if not _OF_MODELS.search(sparql) or re.search("Override|Proportionality", sparql):
        return
    names = [bound] if bound else _QUANTITY.findall(sparql)
    for column in (column for name in names for column in opened.library.columns_named(name)):
        with suppress(LikewiseError):
            learn_models(opened, [column.attribute.iri])
    if not names:
        learn_models(opened)
