"""The workbench's pages. All that a page shows follows from its address, so it can be reloaded, shared or gone back to.

A route that changes something takes a POST, with its fields in the address too, and answers with where to go `next`.
"""

from likewise.web.pages import (
    breakdown,
    cases,
    estimating,
    evaluating,
    files,
    keeping,
    learned,
    outcomes,
    querying,
    reference,
)

ROUTERS = [
    each.router
    for each in (files, keeping, estimating, cases, outcomes, breakdown, evaluating, learned, querying, reference)
]
