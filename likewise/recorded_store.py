"""The part of a knowledge base that looks back: its log, taking changes back, and its earlier states."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Self

import pandas as pd

from likewise.kb.catalogue import Catalogue, checked_name
from likewise.kb.errors import LikewiseError, checked, unknown_name
from likewise.kb.history import REDO, UNDO, Cause, Entry
from likewise.logic import keeping
from likewise.reasoner.prolog.rules import RuleFile
from likewise.ruled_store import RuledStore
from likewise.turns import changing, reading

NO_EARLIER_HISTORY = "The knowledge base was made by an earlier release, and has no history from that time."


class RecordedStore(RuledStore):
    """Libraries and kept rules, with the history of both."""

    @reading
    def log(self) -> pd.DataFrame:
        """Return every change, earliest first: its number, time in UTC, action, source, summary and library.

        `undone` says whether it is taken back at present.
        """
        history = self.catalogue.history
        standing = {history.origin(entry).number for entry in history.standing().done}
        rows = [
            (
                *(each.number, each.time, each.action, each.source, each.summary, ", ".join(each.libraries)),
                each.reverses is None and each.number not in standing,
            )
            for each in history
        ]
        return pd.DataFrame(rows, columns=["change", "time", "action", "source", "summary", "library", "undone"])

    @property
    @reading
    def has_whole_history(self) -> bool:
        """Whether the log reaches back to an empty knowledge base. That of a folder of format 1 does not."""
        history = self.catalogue.history
        return history.is_whole or (len(history) == 0 and not self.libraries and self.catalogue.shared.is_empty)

    @changing
    def undo(self, library: str | None = None) -> Entry:
        """Take back the last change that still stands, and return it. This is logged too, so nothing is lost.

        With a `library`, that is its own last change, whatever has happened in the others since.
        """
        if (entry := self._to_reverse(UNDO, library)) is None:
            raise LikewiseError(f"There is no change to undo.{f' {NO_EARLIER_HISTORY}' * (not self.has_whole_history)}")
        return self._reverse(entry, UNDO)

    @changing
    def redo(self, library: str | None = None) -> Entry:
        """Make the change again that was undone last, in a `library` or anywhere, and return it."""
        if (entry := self._to_reverse(REDO, library)) is None:
            remedy = " If that was in another library, name yours with --library."
            remedy *= library is None and bool(self.catalogue.history.standing().undone)
            raise LikewiseError(f"There is no change to redo. One can be redone only until the next is made.{remedy}")
        return self._reverse(entry, REDO)

    def _to_reverse(self, action: str, library: str | None) -> Entry | None:
        history, name = self.catalogue.history, None if library is None else checked_name(library)
        # A library that has been emptied is known only to the log.
        if name and not self.catalogue.get(name) and not any(each.is_in(name) for each in history):
            raise unknown_name("library", name, self.libraries)
        return history.to_reverse(action, name)

    def _reverse(self, entry: Entry, action: str) -> Entry:
        origin, kept = self.catalogue.history.origin(entry), self.kept_rules
        rules = {name: (kept.get(name), before) for name, (before, _) in entry.rules.items()}
        summary = f"{origin.action} {origin.source}".strip()
        cause = Cause(action, f"change {origin.number}", summary, rules, reverses=entry.number)
        self._put_rules({name: after for name, (_, after) in rules.items()})
        with self._or_else_rules(kept):
            self._move_to(self.catalogue.reverse(entry, cause))
        return origin

    @reading
    def at_change(self, number: int) -> Self:
        """Return a copy in memory of the cases, saved estimates and kept rules as they were just after a change."""
        history, earlier = self.catalogue.history, type(self)()
        number = checked("number of the change", number, 0, len(history), whole=True)
        for reached in history.rewinding(earlier.store):
            if reached == number:
                break
        later = [history[each].rules for each in range(len(history), number, -1)]
        earlier._put_rules(self.kept_rules | {name: before for each in later for name, (before, _) in each.items()})
        earlier.inputs = self.inputs
        return earlier

    def _in_state(self, library: str, state: str, before: int) -> Self | None:
        """Return a copy of the cases from before a change, when a library was last in some state, if it ever was."""
        earlier = type(self)()
        for reached in self.catalogue.history.rewinding(earlier.store):
            if reached < before and (dataset := Catalogue(earlier.store).get(library)) and dataset.state == state:
                earlier.inputs = self.inputs
                return earlier
        return None

    def _use_only(self, files: Iterable[Sequence[str]]) -> None:
        """Put just these rules in force in a copy, each given as its name and text."""
        self._kept, self._given = {}, tuple(RuleFile(*each) for each in files)
        vars(self).pop("rules", None)

    @changing
    def keep_rules(self, path: str | os.PathLike[str]) -> Self:
        before = self._rules_before(keeping.kept_name(os.fspath(path)))
        super().keep_rules(path)
        return self._log_rules(before, "keep rules", os.fspath(path))

    @changing
    def remove_rules(self, name: str) -> Self:
        before = self._rules_before(keeping.kept_name(name))
        super().remove_rules(name)
        return self._log_rules(before, "remove rules", keeping.kept_name(name))

    def _rules_before(self, name: str) -> dict[str, str]:
        """Return the kept rules, with one file as it was last logged if the user has since changed it in place."""
        if f"rules/{name}" not in self.store.altered_files():
            return self.kept_rules
        logged = [entry.rules[name][1] for entry in self.catalogue.history if name in entry.rules]
        return self._kept_but(name) | ({name: logged[-1]} if logged and logged[-1] is not None else {})

    def _log_rules(self, before: Mapping[str, str], action: str, source: str) -> Self:
        after = self.kept_rules
        texts = {name: (before.get(name), after.get(name)) for name in {*before, *after}}
        with self._or_else_rules(before):
            self.change({}, Cause(action, source, rules={name: (a, b) for name, (a, b) in texts.items() if a != b}))
        return self

    @contextmanager
    def _or_else_rules(self, before: Mapping[str, str]) -> Iterator[None]:
        """Put the kept rules back if their change cannot be logged: as files, they are outside the transaction."""
        try:
            yield
        except LikewiseError:
            self._put_rules({**dict.fromkeys(self.kept_rules), **before})
            raise

    def _put_rules(self, texts: Mapping[str, str | None]) -> None:
        """Give kept files their texts, without trying them. None removes a file."""
        kept = self.kept_rules
        for name, text in texts.items():
            if self.store.folder and text != kept.get(name):
                if text is None:
                    keeping.discard(self.store.folder, name)
                else:
                    keeping.keep(self.store.folder, RuleFile(name, text))
                self.store.record_file(f"rules/{name}")
        if (after := {name: text for name, text in {**kept, **texts}.items() if text is not None}) != kept:
            self._kept = dict(sorted(after.items()))
            vars(self).pop("rules", None)
