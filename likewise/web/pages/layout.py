"""What every page has: its frame, the library that it is about, and the ways to answer."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, Response
from jinja2 import Environment

from likewise.kb.display import shown_cut
from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.names import digest, words_in
from likewise.kb.table import Column
from likewise.open_library import OpenLibrary
from likewise.reasoner.estimate import Estimate
from likewise.reasoner.explain.labels import Labels
from likewise.reasoner.explain.page import templates
from likewise.web.desk import Desk, Visit
from likewise.web.listing import PAGE
from likewise.web.pages.address import Address
from likewise.web.pages.fields import link_label
from likewise.web.pages.question import LEVELS, RELATIONS, TO_THE_TARGET
from likewise.web.refusals import NotFoundError
from likewise.web.sorts import blank_rows, sorts_of
from likewise.web.sources import Folder
from likewise.web.wording import rounded, without_flags

# What the quantity that a user came to estimate is likely to be called, the likeliest first.
_SOUGHT = ("price", "cost", "effort", "rent", "salary", "value", "amount")


def new_router() -> APIRouter:
    return APIRouter(include_in_schema=False, default_response_class=HTMLResponse)


class Shelf(NamedTuple):
    """One choice of the Library menu."""

    label: str
    within: Address


@dataclass(frozen=True)
class Frame:
    """The header of a page, and what its links must carry."""

    visit: Visit
    library: str | None = None
    kept: tuple[str, ...] = ()
    uploaded: tuple[str, ...] = ()

    @cached_property
    def within(self) -> Address:
        """The fields that name the page's upload and library."""
        upload = self.visit.upload
        is_named = self.uploaded[1:] if upload else self.kept[1:] or isinstance(self.visit.source, Folder)
        return Address([("upload", upload and upload.key), ("library", self.library if is_named else None)])

    def link(self, path: str, **fields: Any) -> str:
        return self.within.changed(fields).at(path)

    @property
    def shelves(self) -> list[Shelf]:
        names_them = self.kept[1:] or isinstance(self.visit.home, Folder)
        kept = [Shelf(name, Address([("library", name if names_them else None)])) for name in self.kept]
        return [*kept, *self._open_files()]

    def _open_files(self) -> Iterator[Shelf]:
        upload = self.visit.upload
        others = (each for each in self.visit.uploads if not (upload and each.path == upload.path))
        yield from (Shelf(f"{each.title} (open file)", Address([("upload", each.key)])) for each in others)
        if upload and not self.uploaded[1:]:
            yield Shelf(f"{upload.title} (open file)", self.within)
        for name in self.uploaded if self.uploaded[1:] else ():
            yield Shelf(f"{name} (open file)", self.within.changed({"library": name}))


def frame_of(desk: Desk, opened: OpenLibrary | None = None) -> Frame:
    uploaded = desk.kb.libraries if opened and desk.visit.upload else ()
    library = opened.name if opened else desk.visit.library
    return Frame(desk.visit, library, tuple(desk.home.libraries if desk.home else ()), tuple(uploaded))


@cache
def environment() -> Environment:
    found = templates(Path(__file__).parents[1] / "templates")
    found.globals |= {"with_unit": Labels.named, "shown_cut": shown_cut, "id_of": lambda name: f"f{digest(name)[:10]}"}
    found.globals |= {"relations": RELATIONS, "to_the_target": TO_THE_TARGET, "range_levels": LEVELS, "page_size": PAGE}
    found.globals |= {"sorts_of": sorts_of, "link_label": link_label, "mark_of": mark_of}
    found.filters |= {"without_flags": without_flags, "rounded": rounded}
    return found


def page(name: str, frame: Frame, status: int = 200, /, **values: Any) -> HTMLResponse:
    values = {"asked": Address(frame.visit.query), "error": None} | values
    text = environment().get_template(f"{name}.html").render(values, frame=frame, visit=frame.visit)
    return HTMLResponse(text.encode(errors="replace"), 400 if values["error"] and status == 200 else status)


def error_page(visit: Visit, status: int, cause: str, is_closed: bool = False) -> HTMLResponse:
    bare = Visit(path=visit.path, source=visit.source, home=visit.home)
    asked = Address(visit.query)
    # A bookmark outlasts the file that it was about, whose cases may by now be in a library.
    anew = asked.without("upload").at(visit.path) if is_closed and asked.without("upload").pairs else None
    return page("error", Frame(bare), status, cause=cause, is_missing=status == 404, anew=anew)


def attempted(work: Callable[[], Any]) -> tuple[Any, str | None]:
    """Return what some work gives, or else why it is refused, for a page that shows its form either way."""
    try:
        return work(), None
    except LikewiseError as error:
        return None, str(error)


def mark_of(estimate: Estimate) -> str:
    """Return a short name for an estimate's figures, by which a page says which it showed."""
    return digest(*(f"{each:.9g}" for each in (estimate.value, estimate.low, estimate.high)))


def download(title: str, kind: str, writers: dict[str, Callable[[Path], object]]) -> Response:
    """Answer with a file, which the writer for its kind makes."""
    if kind not in writers:
        raise NotFoundError(f"That can be downloaded as {' or '.join(writers)}.")
    with tempfile.TemporaryDirectory() as folder:
        writers[kind](file := Path(folder, f"download.{kind}"))
        return attachment(f"{title}.{kind}", file.read_bytes())


def attachment(name: str, content: bytes) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name[-120:], safe='', errors='replace')}"
    return Response(content, media_type="application/octet-stream", headers={"Content-Disposition": disposition})


def library_of(desk: Desk, cases: Iterable[str] = ()) -> OpenLibrary:
    """Return the library that an address names, or that its question settles; without either, the first."""
    asked, kb = Address(desk.visit.query), desk.kb
    if not kb.libraries:
        raise LikewiseError("There are no cases here yet. Open a file first.")
    if desk.visit.library or not ("quantity" in asked or "case" in asked):
        return kb.open_libraries(desk.visit.library)[0]
    return kb.open_library(None, asked["quantity"] or None, [*cases, *asked.all("case")], asked.under("given"))


def quantities_in(library: Library) -> list[Column]:
    return [column for column in library.table if column.attribute.numeric and column.known.any()]


def quantity_of(library: Library, name: str) -> Column:
    """Return the quantity that is named, or else the one that the library seems to be for."""
    if name:
        return library.quantity(name)
    if not (quantities := quantities_in(library)):
        raise LikewiseError("These cases have no quantity to estimate. See under Columns how each column was read.")
    is_a_case = ~blank_rows(library) | library.is_part

    def unlikeliness(column: Column) -> tuple[Any, ...]:
        words, known = words_in(column.attribute.name).split(), int((column.known & is_a_case).sum())
        rank = next((at for at, word in enumerate(_SOUGHT) if word in words), len(_SOUGHT))
        is_a_setting = column.attribute.kind == "date" or not {"latitude", "longitude"}.isdisjoint(words)
        return not known, is_a_setting, rank, len(words) * (rank < len(_SOUGHT)), -known * bool(library.classes)

    # Of equals the last is taken, since a table's outcome tends to be its last column.
    return min(reversed(quantities), key=unlikeliness)
