"""Keeping a file as a library or refreshing one with it, and the Library page with its history."""

from pathlib import Path
from typing import Any, NamedTuple

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.history import Entry
from likewise.kb.origin import short_source
from likewise.kb.refresh.report import Imported
from likewise.knowledge_base import KnowledgeBase
from likewise.open_library import OpenLibrary
from likewise.web.bench import Served, delegated
from likewise.web.desk import Desk, knowledge_base
from likewise.web.pages.address import Address
from likewise.web.pages.layout import attempted, download, frame_of, library_of, new_router, page
from likewise.web.refusals import ForbiddenError
from likewise.web.sources import Reading
from likewise.web.visitors import checked_key

router = new_router()

# Where a file is to start a library of its own, whatever it resembles.
NEW = "(new)"
_CHANGES_SHOWN = 30


class _Intent(NamedTuple):
    """What the Keep form asks for."""

    upload: Reading
    library: str | None
    is_everything: bool

    @classmethod
    def at(cls, desk: Desk) -> "_Intent":
        form, upload = Address(desk.visit.query), desk.visit.upload
        if upload is None or not desk.visit.may_keep:
            raise ForbiddenError("Open a file first." if desk.visit.may_keep else desk.visit.why_unchangeable)
        library = form["name"] if form["into"] in ("", NEW) else form["into"]
        return cls(upload, library or (Path(upload.title).stem if form["into"] else None), "everything" in form)

    def imported(self, kb: KnowledgeBase, form: Address, dry_run: bool) -> Imported:
        if form["into"] in ("", NEW) and self.library and kb.catalogue.get(self.library):
            raise LikewiseError(f'There is already a library "{self.library}". Choose it, or give another name.')
        if form["into"] not in ("", NEW, *kb.libraries):
            raise unknown_name("library", form["into"], kb.libraries)
        manner = {"replace": self.is_everything, "update": not self.is_everything, "dry_run": dry_run}
        return self.upload.load_into(kb, library=self.library, **manner).imported


def _state_of(kb: KnowledgeBase) -> str:
    """Return what changes whenever the cases do. All that are empty are alike."""
    return kb.catalogue.state if kb.libraries else ""


@router.get("/keep")
@delegated
def preview(desk: Desk) -> Response:
    form, intent, kb = Address(desk.visit.query), _Intent.at(desk), desk.home or KnowledgeBase()
    with kb.turn():
        imported, error = attempted(lambda: intent.imported(kb, form, dry_run=True))
        state = _state_of(kb)
    return page("keep", frame_of(desk), imported=imported, error=error and desk.visit.without_paths(error), state=state)


@router.post("/keep")
async def keep(bench: Served, request: Request, state: str = "") -> Response:
    visit = bench.visit(request)
    library = await bench.run(request, _keep, visit, state=state)
    if visit.upload:
        bench.uploads.unlist(request.state.visitor, visit.upload)
    return JSONResponse({"next": Address([("library", library)]).at("/library")})


def _keep(desk: Desk, state: str) -> str | None:
    """Make the change that was previewed, and return the library that it is in."""
    intent, home = _Intent.at(desk), desk.visit.home
    assert home is not None
    Path(home.path).parent.mkdir(0o700, parents=True, exist_ok=True)
    with (kb := knowledge_base(home)).turn(to_change=True):
        if _state_of(kb) != state:
            raise LikewiseError("The libraries have changed since this preview was made. Reload it, and look again.")
        return next(iter(intent.imported(kb, Address(desk.visit.query), dry_run=False).libraries), None)


@router.get("/library")
@delegated
def library(desk: Desk) -> Response:
    opened = library_of(desk) if desk.visit.source and desk.kb.libraries else None
    return page("library", frame_of(desk, opened), opened=opened, history=_history(desk, opened))


def _history(desk: Desk, opened: OpenLibrary | None) -> dict[str, Any] | None:
    """Return a library's changes. Only the latest of the whole folder can be undone, and only from its own library."""
    if desk.visit.source is None or desk.visit.upload:
        return None
    history, undone = desk.kb.catalogue.history, desk.kb.log().set_index("change").undone

    def is_own(entry: Entry) -> bool:
        return opened is None or not entry.libraries or opened.name in entry.libraries

    own, standing = [each for each in history if is_own(each)], history.standing()
    last, last_undone = (history.origin(each[-1]) if each else None for each in (standing.done, standing.undone))
    return {
        "changes": [(each, bool(undone[each.number])) for each in own[::-1][:_CHANGES_SHOWN]],
        "count": len(own),
        "latest": len(history),
        "to_undo": last if last and is_own(last) else None,
        "to_redo": last_undone,
        "short_source": short_source,
    }


@router.post("/library/reverse")
@delegated
def reverse(desk: Desk, after: int, redo: bool = False) -> Response:
    """Undo or redo, unless someone has made another change since the page was shown."""
    with desk.changing():
        if len(desk.kb.catalogue.history) != after:
            raise LikewiseError("Something else was changed since this page was shown. Reload it, and look again.")
        (desk.kb.redo if redo else desk.kb.undo)()
    name = desk.visit.library if desk.visit.library in desk.kb.libraries else None
    return JSONResponse({"next": Address([("library", name)]).at("/library")})


@router.get("/library.{kind}")
@delegated
def export(desk: Desk, kind: str) -> Response:
    name = library_of(desk).name

    def write(file: Path) -> None:
        desk.kb.export(file, library=name)

    return download(name, kind, dict.fromkeys(("csv", "xlsx", "trig"), write))


@router.post("/library/key")
async def take_key(bench: Served, request: Request) -> Response:
    """Become the visitor whose key is the body, so as to have their libraries in this browser too."""
    key = checked_key((await request.body()).decode(errors="replace"))
    if bench.outline(request).key is None or not Path(bench.home_of(key).path).is_dir():
        raise LikewiseError("No libraries are kept here under that key.")
    request.state.visitor = key
    return JSONResponse({"next": "/library"})
