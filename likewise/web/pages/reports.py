"""An estimate's report, inside a page and as a download."""

from functools import partial

from fastapi import Response
from markupsafe import Markup

from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.explain.page import report_body
from likewise.reasoner.explain.particulars import Particulars
from likewise.web.pages.address import Address
from likewise.web.pages.layout import Frame, download, environment, mark_of


def report_in_a_page(estimate: Estimate, form: Address, frame: Frame, library: Library | None = None) -> Markup:
    """Return a report with its messages worded for the page. Given its library, its grid can be typed into."""
    editable = {column.attribute.name for column in library.table} if library else None
    values = {"asked": form, "within": frame.within, "editable": editable}
    controls = environment().get_template("controls.html").make_module(values)
    return report_body(estimate, controls, percent="percent" in form)


def as_seen(estimate: Estimate, form: Address) -> Estimate:
    """Refuse to save or hand over an estimate that is not the one which the page showed, if it says which that was."""
    if "seen" in form and form["seen"] != mark_of(estimate):
        raise LikewiseError(
            "The cases or what was learned have changed since this page was made, and so has the estimate. "
            "The page now shows the new one. Look at it, and try again."
        )
    return estimate


def report_file(estimate: Estimate, form: Address, kind: str) -> Response:
    as_seen(estimate, form)
    writers = {"html": estimate.to_html, "xlsx": estimate.to_xlsx}
    percent, title = "percent" in form, Particulars(estimate).title
    return download(title, kind, {name: partial(write, percent=percent) for name, write in writers.items()})
