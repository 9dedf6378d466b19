"""When and where a target is valued, which cases were admitted, and what the user decided."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from likewise.kb.table import Attribute
from likewise.reasoner.proof.price_index import PriceIndex
from likewise.reasoner.similarity.place import Place

# The topic of the finding that some analogs are later than the target.
LATER = "later analogs"


class Tally(NamedTuple):
    """How many known cases one condition removed, of those that the earlier ones left. A filter has its `rule`."""

    condition: str
    removed: int
    left: int
    rule: str | None = None


@dataclass(frozen=True)
class Circumstances:
    """The setting of one estimate.

    Parameters
    ----------
    time : Attribute, optional
        What dates the cases.
    date : float, optional
        The date for which the target is valued.
    is_supposed : bool
        Whether that date is only the valuation's, and no fact about the target.
    recorded_at : float, optional
        The date of a known case's own value, where that is another.
    as_of : float, optional
        The last date from which anything was learned.
    index : PriceIndex, optional
        What carried each analog's value to the target's date, or to the money of the `base_year`. Without one, any
        line for time comes from a curve, as the others do.
    tallies : tuple of Tally
        What the date, the index and each filter removed, in turn.
    named_by : Attribute, optional
        What names the thing that a case records, such as a parcel's number.
    in_miles : bool
        Whether distances are told in miles.
    """

    time: Attribute | None = None
    date: float | None = None
    is_supposed: bool = False
    recorded_at: float | None = None
    as_of: float | None = None
    base_year: int | None = None
    index: PriceIndex | None = None
    place: Place | None = None
    tallies: tuple[Tally, ...] = ()
    named_by: Attribute | None = None
    in_miles: bool = False


class Decision(NamedTuple):
    """One thing that the user decided for one estimate, with their reason.

    `states` is the whole decision in words, with the learned weight or line that it replaces. A learned rate is read
    from its curve only when the estimate is explained. A line or a rate has its `attribute`, and all but a rate their
    `case`.
    """

    kind: Literal["use", "pin", "drop", "weight", "line", "rate"]
    states: str
    remark: str | None = None
    case: str | None = None
    attribute: str | None = None
