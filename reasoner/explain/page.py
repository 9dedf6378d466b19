"""An estimate as a page that needs nothing else, and prints whole."""

from functools import cache
from html import escape
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.environment import TemplateModule
from markupsafe import Markup

from likewise.kb.cautions import for_a_client, on_layout, on_values
from likewise.kb.display import counted, decimals_for, in_a_list, number, percentage, shown, shown_error
from likewise.kb.names import in_a_sentence
from likewise.reasoner.explain import figures, plots
from likewise.reasoner.explain.answer import Answer
from likewise.reasoner.explain.grid import evenly
from likewise.reasoner.explain.work_file import WorkFile
from likewise.reasoner.proof.wording import name_of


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
        "counted": counted,
        "for_a_client": for_a_client,
        "on_layout": on_layout,
        "on_values": on_values,
        "in_a_list": in_a_list,
        "in_a_sentence": in_a_sentence,
        "percentage": percentage,
        "evenly": evenly,
        "shown": shown,
        "shown_error": shown_error,
        "number": number,
        "decimals_for": decimals_for,
        "distribution": plots.distribution,
    }
    environment.filters["percent"] = lambda share, style=".1%": format(share, f"z{style}")
    return environment


def report_body(estimate: Answer, controls: TemplateModule | None = None, percent: bool = False) -> Markup:
    """Return the report alone. `controls` has the macros with which a page lets it be changed; see pieces.html."""
    return Markup(templates().get_template("report.html").render(work=WorkFile(estimate, percent), controls=controls))


def page(*estimates: Answer, percent: bool = False) -> str:
    title = f"Estimated {estimates[0].attribute.label}" if estimates[1:] else WorkFile(estimates[0]).particulars.title
    bodies = [report_body(each, percent=percent) for each in estimates]
    return templates().get_template("page.html").render(title=title, bodies=bodies)


def framed(estimate: Answer) -> str:
    """Return the page in a frame, so that its styles and a notebook's leave each other alone."""
    style = "width:100%;height:60rem;border:0"
    return f'<iframe sandbox title="Estimate" style="{style}" srcdoc="{escape(page(estimate))}"></iframe>'
