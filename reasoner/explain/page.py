"""An estimate as a page that needs nothing else, and prints well."""

from collections.abc import Callable
from functools import cache
from html import escape
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from likewise.kb.display import decimals_for, number, shown, shown_error
from likewise.reasoner.explain import figures, plots
from likewise.reasoner.proof.tree import Conclusion
from likewise.reasoner.proof.wording import name_of
from likewise.reasoner.similarity.dates import day_named


@cache
def templates(*folders: Path) -> Environment:
    """Return the report's templates, with those in `folders`. All that they print is escaped."""
    loader = FileSystemLoader([*folders, Path(__file__).with_name("templates")])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals |= {
        "g": figures,
        "name_of": name_of,
        "day_named": day_named,
        "shown": shown,
        "shown_error": shown_error,
        "number": number,
        "decimals_for": decimals_for,
        "distribution": plots.distribution,
    }
    environment.filters["percent"] = lambda share, style=".1%": format(share, style)
    return environment


def report_body(estimate: Conclusion, link: Callable[[str, str], str] | None = None) -> Markup:
    """`link(action, case)` gives the address at which a case is pinned or dropped, in the workbench."""
    template = templates().get_template("report.html")
    return Markup(template.render(e=estimate, figures=figures.Figures(estimate), link=link))


def page(*estimates: Conclusion) -> str:
    title = f"Estimated {estimates[0].attribute.label}"
    return templates().get_template("page.html").render(title=title, bodies=[report_body(each) for each in estimates])


def framed(estimate: Conclusion) -> str:
    """Return the page in a frame, so that its styles and a notebook's leave each other alone."""
    style = "width:100%;height:60rem;border:0"
    return f'<iframe sandbox title="Estimate" style="{style}" srcdoc="{escape(page(estimate))}"></iframe>'
