"""Keeping a file as a library or refreshing one with it, and the Library page with its history."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from likewise.kb.errors import LikewiseError, unknown_name
from likewise.kb.history import REDO, UNDO, Entry
from likewise.kb.names import digest
from likewise.kb.origin import short_source
from likewise.kb.refresh.report import Imported, OtherCaseError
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


class _Footing(NamedTuple):
    """What a preview rests on, as digests.

    Parameters
    ----------
    whole : str
        The cases of all libraries. While they stay the same, the rest must too.
    homes, started : str
        The cases of the libraries that the file joins, and the names of those that it starts.
    """

    whole: str
    homes: str
    started: str

    @classmethod
    def of(cls, kb: KnowledgeBase, imported: Imported) -> "_Footing":
        catalogue, joined = kb.catalogue, {*imported.libraries, *imported.absorbed}.difference(imported.started)
        homes = [(name, catalogue[name].state) for name in sorted(joined)]
        return cls(_state_of(kb), digest(homes, catalogue.shared.state), digest(imported.started))


def _state_of(kb: KnowledgeBase) -> str:
    """Return what changes whenever the libraries' names or cases do."""
    return digest(kb.libraries, kb.catalogue.state)


@router.get("/keep")
@delegated
def preview(desk: Desk) -> Response:
    form, intent, kb = Address(desk.visit.query), _Intent.at(desk), desk.home or KnowledgeBase()
    with kb.turn():
        try:
            imported = intent.imported(kb, form, dry_run=True)
        except LikewiseError as error:
            cause = error.__context__  # The error itself only puts the file's name before this one.
            about = [("library", cause.library), ("case", cause.case)] if isinstance(cause, OtherCaseError) else []
            case = about and Address(about).at("/case")
            return page("keep", frame_of(desk), imported=None, error=desk.visit.without_paths(str(error)), case=case)
        state = ".".join(_Footing.of(kb, imported))
    return page("keep", frame_of(desk), imported=imported, error=None, state=state)


@router.post("/keep")
async def keep(bench: Served, request: Request, state: str = "") -> Response:
    visit = bench.visit(request)
    library = await bench.run(request, _keep, visit, state=state)
    if visit.upload:
        bench.uploads.unlist(request.state.visitor, visit.upload)
    return JSONResponse({"next": Address([("library", library)]).at("/library")})


def _keep(desk: Desk, state: str) -> str | None:
    """Make the change that was previewed, and return the library that it is in."""
    form, intent, home = Address(desk.visit.query), _Intent.at(desk), desk.visit.home
    assert home is not None
    Path(home.path).parent.mkdir(0o700, parents=True, exist_ok=True)
    shown = _Footing(*[*state.split("."), "", ""][:3])
    with (kb := knowledge_base(home)).turn(to_change=True):
        if _state_of(kb) != shown.whole:
            now = _Footing.of(kb, intent.imported(kb, form, dry_run=True))
            # A name that the user has typed since is not the previewed one, and is refused above if it is taken.
            if now.homes != shown.homes or (intent.library is None and now.started != shown.started):
                raise LikewiseError(
                    "The libraries that this file concerns have changed since this preview was made. Reload it, and "
                    "look again."
                )
        return next(iter(intent.imported(kb, form, dry_run=False).libraries), None)


@router.get("/library")
@delegated
def library(desk: Desk) -> Response:
    opened = library_of(desk) if desk.visit.source and desk.kb.libraries else None
    return page("library", frame_of(desk, opened), opened=opened, history=_history(desk, opened))


def _history(desk: Desk, opened: OpenLibrary | None) -> dict[str, Any] | None:
    """Return a library's changes, and those that can be undone and redone from its page."""
    if desk.visit.source is None or desk.visit.upload:
        return None
    history, undone = desk.kb.catalogue.history, desk.kb.log().set_index("change").undone
    name = opened.name if opened else None
    own = [each for each in history if name is None or not each.libraries or each.is_in(name)]
    (to_undo, why_not), (to_redo, _) = (attempted(partial(_reversal, desk.kb, each, name)) for each in (UNDO, REDO))
    return {
        "changes": [(each, bool(undone[each.number])) for each in own[::-1][:_CHANGES_SHOWN]],
        "count": len(own),
        "to_undo": to_undo,
        "why_not": why_not,
        "to_redo": to_redo,
        "short_source": short_source,
    }


class _Reversal(NamedTuple):
    """What a button would take back: the number of an entry, the change that it stands for, and the library to name."""

    entry: int
    change: Entry
    library: str | None


def _reversal(kb: KnowledgeBase, action: str, library: str | None) -> _Reversal | None:
    """Return the latest of the whole folder if no other library's page has it, and otherwise the library's own."""
    history = kb.catalogue.history
    latest = history.to_reverse(action)
    if library is None or (latest and not any(map(latest.is_in, kb.libraries))):
        entry, library = latest, None
    else:
        entry = history.to_reverse(action, library)
    return _Reversal(entry.number, history.origin(entry), library) if entry else None


@router.post("/library/reverse")
@delegated
def reverse(desk: Desk, entry: int, redo: bool = False) -> Response:
    """Undo or redo, unless that would by now reverse another entry than the page showed."""
    with desk.changing():
        name = library_of(desk).name if desk.kb.libraries else None
        if (found := _reversal(desk.kb, REDO if redo else UNDO, name)) is None or found.entry != entry:
            raise LikewiseError("Something else was changed since this page was shown. Reload it, and look again.")
        (desk.kb.redo if redo else desk.kb.undo)(found.library)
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
