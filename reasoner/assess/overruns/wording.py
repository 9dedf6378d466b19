"""A reference class in words and tables, which the text, the page and the workbook share."""

from collections.abc import Mapping

from likewise.kb.display import counted, decimals_for, in_a_list, percentage, shown
from likewise.reasoner.assess.overruns.reference_class import ReferenceClass
from likewise.reasoner.assess.overruns.uplifts import Uplift
from likewise.reasoner.explain.breakdown import aligned
from likewise.reasoner.explain.text import wrapped
from likewise.reasoner.proof.wording import name_of

METHOD = (
    "A case's overrun is its outcome over its estimate, less one. The uplift is the overrun that a further case of the "
    "class would exceed with the chosen risk. Its interval runs between two of the overruns, and assumes nothing of "
    "their distribution. Both hold only if the new estimate is made as the past ones were, at the same stage, and if "
    "each outcome is in the money of its estimate."
)


def signed(share: float) -> str:
    return percentage(share, signed=True)


def amount(found: ReferenceClass, share: float, unit: bool = True) -> str:
    """Spell the new estimate with an uplift."""
    value = found.uplifted(share)
    return "" if value is None else shown(found.quantity, value, decimals_for(value) + 1, unit)


def title(found: ReferenceClass) -> str:
    return f"Uplift for a risk of overrun of {100 * found.risk:g}%"


def interval(uplift: Uplift) -> str:
    if uplift.low is None:
        return "unknown" if uplift.high is None else f"{signed(uplift.high)} or less"
    return f"{signed(uplift.low)} {'or more' if uplift.high is None else f'to {signed(uplift.high)}'}"


def confidence(found: ReferenceClass) -> str:
    return f"{100 * found.confidence:g}% interval"


def applied(found: ReferenceClass) -> str:
    if found.estimate is None:
        return ""
    budget = amount(found, found.uplift.value)
    return f"The estimate of {shown(found.quantity, found.estimate)} calls for a budget of {budget}."


def membership(found: ReferenceClass) -> str:
    where = f" where {in_a_list(found.conditions)}" if found.conditions else ""
    members = f"The class is {counted(len(found.cases), 'case')}{where}, by {found.compared}."
    return f"{members} {omissions(found.left_out)}".strip()


def omissions(left_out: Mapping[str, int]) -> str:
    return f"Left out: {'; '.join(f'{count:,} {why}' for why, count in left_out.items())}." * bool(left_out)


def record(found: ReferenceClass) -> str:
    least, most = found.cases[0], found.cases[-1]
    return (
        f"In the class, {found.share_overrun:.0%} overran. The median overrun is {signed(found.spread.at(0.5))}, "
        f"the mean {signed(found.spread.mean)}, and that of their total {signed(found.total_overrun)}. Overruns run "
        f"from {signed(least.overrun)} ({name_of(least.case)}) to {signed(most.overrun)} ({name_of(most.case)})."
    )


def uplift_rows(found: ReferenceClass) -> list[list[str]]:
    """Return a table with its head."""
    rows = [["Risk of overrun", "Uplift", confidence(found), "Budget"]]
    rows += ([f"{100 * e.risk:g}%", signed(e.value), interval(e), amount(found, e.value, False)] for e in found.uplifts)
    return [row[:-1] for row in rows] if found.estimate is None else rows


def explanation(found: ReferenceClass) -> str:
    head = f"{title(found)}: {signed(found.uplift.value)}", f"{confidence(found)}: {interval(found.uplift)}"
    sections = (
        [wrapped(each, "") for each in (*head, applied(found)) if each],
        [wrapped(f"{membership(found)} {record(found)}", "")],
        aligned(uplift_rows(found)),
        [wrapped(f"Warning: {each}") for each in found.warnings],
    )
    return "\n\n".join("\n".join(section) for section in sections if section)
