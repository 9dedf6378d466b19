"""The cubic loop of four-user analogy, compiled. It is imported only when that recommender runs."""

import numpy as np

from likewise.kb.table import Floats, Ints
from likewise.reasoner.parallel.compiling import compiled


@compiled
def solutions(
    vote_starts: Ints,
    raters: Ints,
    votes: Floats,
    gap_starts: Ints,
    gap_items: Ints,
    gaps: Floats,
    rated: int,
    tolerance: float,
) -> tuple[Floats, Floats]:
    """Sum and count, for each item, c − a + b over the triples of its raters with a : b :: c : u.

    Item i has the raters and votes from `vote_starts[i]`. Rater v has, from `gap_starts[v]`, the gaps
    u − v on some of the `rated` items of u. In gaps, (a − b) − (c − u) is b + c − a.
    """
    totals, counts = np.zeros(len(vote_starts) - 1), np.zeros(len(vote_starts) - 1)
    common = np.empty(rated, np.intp)
    for item in range(len(totals)):
        start, end = vote_starts[item], vote_starts[item + 1]
        who, vote = raters[start:end], votes[start:end]
        table = np.full((len(who), rated), np.nan)
        for a in range(len(who)):
            for at in range(gap_starts[who[a]], gap_starts[who[a] + 1]):
                table[a, gap_items[at]] = gaps[at]
        for a in range(len(who)):
            for b in range(len(who)):
                # Exchanging b and c changes nothing, so let b be the one who agrees with a.
                if b == a or vote[b] != vote[a]:
                    continue
                size = 0
                for at in range(gap_starts[who[a]], gap_starts[who[a] + 1]):
                    common[size] = gap_items[at]
                    size += not np.isnan(table[b, gap_items[at]])
                for c in range(len(who) if size else 0):
                    if c in (a, b) or (vote[c] == vote[a] and c < b):
                        continue
                    deviation, shared = 0.0, 0
                    for at in range(size):
                        miss = abs(table[b, common[at]] + table[c, common[at]] - table[a, common[at]])
                        if not np.isnan(miss):
                            deviation, shared = deviation + miss, shared + 1
                    if shared and deviation <= tolerance * shared:
                        totals[item] += vote[c]
                        counts[item] += 1
    return totals, counts
