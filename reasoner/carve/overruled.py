"""Overrides in words."""

from likewise.kb.authored import key
from likewise.kb.display import number, shown
from likewise.kb.names import local_name
from likewise.kb.overrides import Override
from likewise.kb.table import Attribute
from likewise.ontologies.vocabulary import LEVEL_FUNCTIONS, LEVELS, LW
from likewise.reasoner.carve.contexts import Contexts


def worded_override(override: Override, contexts: Contexts) -> str:
    """Return what an override states, as a clause."""

    def attribute(iri: str) -> Attribute:
        own = (column.attribute for column in contexts.library.table if key(column.attribute.iri) == key(iri))
        return next(own, Attribute(local_name(iri), "quantity", iri))

    quantity, influence = attribute(override.quantity), attribute(override.influence or override.quantity)
    context = contexts.named(override.context)
    among = f" among {context.noun if context else local_name(override.context)}"
    within = among * (override.context != LW.AllCases)
    if override.sets == LW.denies:
        return f"{quantity.label} does not depend on {influence.label}{within}"
    if override.sets == LW.predicate:
        return f"{quantity.label} {'rises' if override.value == LW.qprop else 'falls'} with {influence.label}{within}"

    def figure(value: float) -> str:
        if override.sets in (LW.factor, LW.relevance):
            return f"{value:.4g}"
        return number(value) if quantity.kind == "date" and override.kind == "point" else shown(quantity, value)

    figures = figure(float(override.value)) + ("" if override.learned is None else f", not {figure(override.learned)}")
    if override.kind == "cut":
        return f"{LEVELS[LEVEL_FUNCTIONS.index(str(override.function))]} {quantity.label}{among} begins at {figures}"
    if override.kind == "relevance":
        return f"the relevance of {influence.label} to {quantity.label}{within} is {figures}"
    does = "multiplies {} by" if override.sets == LW.factor else "changes {} by"
    return f"{influence.label} {shown(influence, override.at)}{within} {does.format(quantity.label)} {figures}"
