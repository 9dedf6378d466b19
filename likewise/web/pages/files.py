"""Opening a file, and the Columns page, which shows how it was read and lets that be corrected."""

from dataclasses import dataclass
from typing import Any

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from likewise.describing import description
from likewise.kb.errors import LikewiseError
from likewise.kb.library import Library
from likewise.kb.names import folded, meanings
from likewise.kb.read.examples import EXAMPLES
from likewise.kb.read.options import ReadOptions
from likewise.kb.read.rows import text_of
from likewise.kb.read.sources import read_sheet
from likewise.kb.table import Attribute
from likewise.open_library import OpenLibrary
from likewise.web.bench import Served, delegated
from likewise.web.desk import Desk
from likewise.web.pages.address import Address
from likewise.web.pages.layout import attempted, frame_of, library_of, new_router, page, quantity_of
from likewise.web.sorts import sorts_in
from likewise.web.sources import Reading

router = new_router()

LEFT_OUT, NO_IDS = "ignore", "(none)"
_SAMPLES, _ROWS_SAMPLED = 3, 200
_LAYOUT = ("sheet", "encoding", "decimal", "dates", "rows")


@dataclass(frozen=True)
class Heading:
    """One row of the Columns page: some cells as they were written, and what they were read as, if anything."""

    name: str
    written: tuple[str, ...] = ()
    attribute: Attribute | None = None


def _headings(reading: Reading | None, library: Library | None) -> list[Heading]:
    """Return a table's columns, even if their cells cannot be read, and then any other attributes but for flags."""
    attributes = {folded(each.attribute.name): each.attribute for each in library.table} if library else {}
    sheet = attempted(lambda: read_sheet(reading.path, reading.options))[0] if reading else None
    headings = []
    for name, column in sheet.frame[:_ROWS_SAMPLED].items() if sheet else ():
        cells = dict.fromkeys(filter(None, map(text_of, column)))
        headings.append(Heading(name, tuple(cells)[:_SAMPLES], attributes.pop(folded(name), None)))
    headings += (Heading(each.name, (), each) for each in attributes.values() if not each.flag)
    listed = {folded(each.name) for each in headings}
    return [
        *headings,
        *(Heading(name) for name in (reading.options.ignore if reading else ()) if folded(name) not in listed),
    ]


def _as_a_form(options: ReadOptions, headings: list[Heading]) -> Address:
    names = [each.name for each in headings]

    def heading(name: str) -> str:
        """A command's flag may spell a column in any of its ways."""
        return name if name in names else next((names[at] for at in meanings(name, names, {}, {})), name)

    kinds = {**options.kinds, **dict.fromkeys(options.ignore, LEFT_OUT)}
    fields: dict[str, Any] = {name: getattr(options, name) for name in _LAYOUT}
    fields |= {"id": NO_IDS if options.id == "" else options.id and heading(options.id)}
    fields |= {f"kind.{heading(name)}": kind for name, kind in kinds.items()}
    fields |= {f"unit.{heading(name)}": unit for name, unit in options.units.items()}
    return Address([*fields.items(), ("unknown", "; ".join(options.unknown))])


def _as_options(form: Address) -> ReadOptions:
    ignore = tuple(name for name, kind in form.under("kind").items() if kind == LEFT_OUT and name != form["id"])
    kinds, units = (
        {name: each for name, each in form.under(prefix).items() if name not in (*ignore, form["id"])}
        for prefix in ("kind", "unit")
    )
    unknown = tuple(filter(None, map(str.strip, form["unknown"].split(";"))))
    id = "" if form["id"] == NO_IDS else form["id"] or None
    return ReadOptions(id, ignore, kinds, units, unknown, **form.chosen(*_LAYOUT))


@router.get("/")
@delegated
def columns(desk: Desk) -> Response:
    reading = desk.visit.source if isinstance(desk.visit.source, Reading) else None
    if desk.visit.may_keep and not reading and not (desk.home and desk.home.libraries):
        return page("open", frame_of(desk), examples=EXAMPLES)
    opened: OpenLibrary | None
    opened, error = attempted(lambda: library_of(desk))
    if error and not (reading and reading.key):
        raise LikewiseError(error)
    library = opened and opened.library
    headings = _headings(reading, library)
    return page(
        "columns",
        frame_of(desk, opened),
        asked=_as_a_form(reading.options if reading else ReadOptions(), headings),
        error=error and desk.visit.without_paths(error),
        reading=reading,
        headings=headings,
        summary=library and description(library),
        notes=dict.fromkeys([*(desk.kb.imported.reading if reading else ()), *library.notes]) if library else (),
        sorts=sorts_in(library) if library else (),
        quantity=library and attempted(lambda: quantity_of(library, "").attribute)[0],
    )


@router.get("/open")
async def choose_source(bench: Served, request: Request) -> Response:
    bench.require_open_to_files()
    return await bench.run(request, _open_page, bench.visit(request))


def _open_page(desk: Desk) -> Response:
    return page("open", frame_of(desk), examples=EXAMPLES)


@router.post("/api/uploads/")
async def open_file(bench: Served, request: Request, name: str, into: str = "") -> Response:
    """Take a file, and go to its columns; or, if it is to refresh the library `into`, to the preview of that."""
    bench.require_open_to_files()
    reading = bench.uploads.add_file(request.state.visitor, name, await request.body(), ReadOptions())
    return JSONResponse({"next": Address([("upload", reading.key), ("into", into)]).at("/keep" if into else "/")})


@router.post("/open/example")
async def open_example(bench: Served, request: Request, name: str) -> Response:
    bench.require_open_to_files()
    return JSONResponse({"next": f"/?upload={bench.uploads.add_example(request.state.visitor, name).key}"})


@router.post("/reread")
async def read_again(bench: Served, request: Request) -> Response:
    """Read a file with other options. Where it is the server's own, only this visitor sees it so."""
    if not isinstance(reading := (visit := bench.visit(request)).source, Reading):
        raise LikewiseError("A library was read when it was kept. Open its file again, correct that, and keep it.")
    other = bench.uploads.reread(request.state.visitor, reading, _as_options(Address(visit.query)))
    return JSONResponse({"next": f"/?upload={other.key}"})


@router.post("/close")
async def close_file(bench: Served, request: Request) -> Response:
    if upload := bench.visit(request).upload:
        bench.uploads.close(request.state.visitor, upload)
    return JSONResponse({"next": "/"})
