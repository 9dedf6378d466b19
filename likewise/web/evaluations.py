"""Cross-validations, which go on after the request that starts them, and keep their results."""

import asyncio
import logging
import secrets
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from likewise.kb.errors import LikewiseError
from likewise.reasoner.assess.ratios.page import rendered
from likewise.web.desk import Desk, Errand
from likewise.web.refusals import NotFoundError, OverloadedError
from likewise.web.wording import without_flags
from likewise.web.workers import Workers

_MOST_UNFINISHED, _MOST_KEPT = 20, 50


class Findings(NamedTuple):
    """An evaluation as JSON, as a part of a page, and as a page of its own."""

    measures: dict[str, Any]
    body: str
    page: str


def subject_of(desk: Desk, keywords: dict[str, Any]) -> tuple[str, object]:
    """Return the library that an evaluation is about, and the state of its cases and rules."""
    named = filter(None, map(keywords.get, ("group", "time", "by")))
    with (kb := desk.kb).turn():
        opened = kb.open_library(desk.visit.library, keywords["quantity"], attributes=named)
        opened.library.quantity(keywords["quantity"])
        return opened.name, (opened.dataset.state, kb.kept_rules)


def evaluated(desk: Desk, keywords: dict[str, Any]) -> Findings:
    result = desk.kb.evaluate(**keywords, library=desk.visit.library, progress=desk.line.progress)
    on_the_page = rendered("evaluation.html", evaluation=result, worded=without_flags)
    return Findings(result.to_dict(), str(on_the_page), result.to_html())


@dataclass(eq=False)
class Trial:
    """One evaluation. Its `topic` says of which cases, in which state, and how. Some visitors are `waiting` for it."""

    topic: object
    waiting: set[str]
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    done: int = 0
    total: int = 1
    findings: Findings | None = None
    error: str | None = None
    task: asyncio.Task[None] = field(init=False)

    def advance(self, done: int, total: int) -> None:
        self.done, self.total = done, total


class Evaluations:
    """The latest trials. Each visitor's run one after another, and all together leave half the workers free."""

    def __init__(self, workers: Workers) -> None:
        self._workers, self._trials = workers, list[Trial]()
        self._room, self._turns = asyncio.Semaphore(workers.half), WeakValueDictionary[str, asyncio.Lock]()

    def __getitem__(self, id: str) -> Trial:
        if (found := next((each for each in self._trials if each.id == id), None)) is None:
            raise NotFoundError("There is no such evaluation. Start it again.")
        return found

    def start(self, topic: object, errand: Errand, visitor: str) -> Trial:
        """Return the trial of a topic. It is started unless it is under way or done, as after a second click."""
        if found := next((each for each in self._trials if each.topic == topic and not each.error), None):
            found.waiting.add(visitor)
            return found
        if sum(not each.task.done() for each in self._trials) >= _MOST_UNFINISHED:
            raise OverloadedError("Too many evaluations are waiting. Try again when they are done.")
        forgotten = [each for each in self._trials if each.task.done()][:-_MOST_KEPT]
        trial = Trial(topic, {visitor})
        self._trials = [*(each for each in self._trials if each not in forgotten), trial]
        trial.task = asyncio.create_task(self._run(trial, errand, visitor))
        return trial

    def stop(self, id: str, visitor: str) -> None:
        """Stop a trial, unless another visitor is waiting for it too."""
        (trial := self[id]).waiting.discard(visitor)
        if not trial.waiting and trial.task.cancel():
            trial.error = "The evaluation was stopped."

    async def _run(self, trial: Trial, errand: Errand, visitor: str) -> None:
        try:
            async with self._turns.setdefault(visitor, asyncio.Lock()), self._room:
                # Under a name of its own, so that it leaves the visitor their share of the workers.
                trial.findings = await self._workers.run(errand, f"trials of {visitor}", trial.advance)
        except LikewiseError as error:
            trial.error = str(error)
        except RuntimeError:  # No request is there to fail, and the trial must end.
            logging.getLogger(__name__).exception("An evaluation failed.")
            trial.error = "The evaluation failed through a fault in Likewise. The server's log has the details."
