"""One question put to a library: which cases may lend, and what the rules make of the answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from likewise.kb.authored import key
from likewise.kb.display import shown
from likewise.kb.errors import LikewiseError
from likewise.kb.names import data_iri, folded
from likewise.kb.table import Attribute, Column, Table
from likewise.reasoner.analogy import DEFAULT
from likewise.reasoner.estimate.inquiry import Inquiry
from likewise.reasoner.estimate.result import Analog, Cell, Estimate
from likewise.reasoner.learn.learning import ANALOGS
from likewise.reasoner.learn.lenders import Lenders
from likewise.reasoner.problem import Problem
from likewise.reasoner.prolog.bridge import PROLOG
from likewise.reasoner.questions import Reasoner, Setting
from likewise.reasoner.rules import Rules, Ruling
from likewise.reasoner.strategy import Estimator, Strategy

_TYPICAL_SAMPLE = 300
_MOST_REFUSALS = 50


@dataclass(frozen=True, slots=True)
class Question:
    """`subject` is a row of the library, or a table of one new case. `pin` and `drop` are rows."""

    quantity: str
    subject: int | Table
    level: float = 0.9
    analogs: int | None = None
    strategy: Strategy = DEFAULT
    rules: Rules | None = None
    pin: tuple[int, ...] = ()
    drop: tuple[int, ...] = ()


@dataclass(eq=False)
class Asking:
    """`deriving` lists the quantities whose formulas led here."""

    reasoner: Reasoner
    question: Question
    deriving: tuple[str, ...] = ()
    _fired: dict[str, None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.library = self.reasoner.library

    @cached_property
    def quantity(self) -> Column:
        return self.library.quantity(self.question.quantity)

    @cached_property
    def _is_column(self) -> bool:
        """A rule's formula may derive a quantity that no case has."""
        try:
            return bool(self.quantity)
        except LikewiseError:
            if self.question.rules is None:
                raise
            return False

    @property
    def attribute(self) -> Attribute:
        name = self.question.quantity
        return self.quantity.attribute if self._is_column else Attribute(name, "quantity", data_iri(name))

    @cached_property
    def row(self) -> int | None:
        subject = self.question.subject
        if isinstance(subject, Table):
            return None
        return self.reasoner.subject(self.quantity, subject) if self._is_column else subject

    def values(self, row: int) -> dict[str, Cell]:
        return {column.attribute.name: column.cell(row) for column in self.library.table}

    @cached_property
    def target(self) -> dict[str, Cell]:
        """What is known of the target, but for the quantities being estimated."""
        subject, hidden = self.question.subject, {self.attribute.name, *self.deriving}
        known = (
            {c.attribute.name: c.cell(0) for c in subject} if isinstance(subject, Table) else self.values(self.row or 0)
        )
        if self.row is not None and self._is_column:
            hidden |= {self.library.table[iri].attribute.name for iri in self.setting.unused}
        return {name: cell for name, cell in known.items() if cell is not None and name not in hidden}

    @cached_property
    def ruling(self) -> Ruling | None:
        attributes = {column.attribute.name: column.attribute for column in self.library.table}
        return Ruling(self.question.rules, self.attribute, attributes, self.target) if self.question.rules else None

    @cached_property
    def setting(self) -> Setting:
        if self.row is None:
            return Setting(self.reasoner.of_parts(self.quantity))
        return self.reasoner.setting(self.quantity, self.row)

    @cached_property
    def problem(self) -> Problem:
        return self.reasoner.problem(self.quantity, self.setting)

    @cached_property
    def probe(self) -> Table:
        subject = self.question.subject
        if isinstance(subject, Table):
            return self.reasoner.evidence(subject, self.attribute)
        return self.problem.table.take(self.problem.position(self.row or 0))

    @cached_property
    def estimator(self) -> Estimator:
        using = (
            None
            if self.row is not None
            else frozenset(c.attribute.iri for c in self.probe if c.known.any() or self._listed(c))
        )
        return self.reasoner.study(self.problem, self.question.analogs, using).learned(self.question.strategy)

    def _listed(self, column: Column) -> bool:
        subject = self.question.subject
        return isinstance(subject, Table) and (column.attribute.within or column.attribute.iri) in (
            c.attribute.iri for c in subject
        )

    @property
    def lenders(self) -> Lenders:
        return self.estimator.lenders

    def barred(self, rows: Sequence[int]) -> dict[int, str]:
        """Return the reason for each of `rows` that the user dropped or a rule excludes."""
        found = {row: "it was dropped" for row in rows if row in self.question.drop}
        judged = [row for row in rows if row not in found and row not in self.question.pin]
        if self.ruling and judged:
            names = self.ruling.exclusions([(self.library.names[row], self.values(row)) for row in judged])
            self._fired |= dict.fromkeys(filter(None, names))
            found |= {row: f'the rule "{name}" excludes it' for row, name in zip(judged, names, strict=True) if name}
        return found

    def _inquiry(self) -> Inquiry:
        question, library = self.question, self.library
        for row in question.pin:
            if row not in self.lenders.rows or row in question.drop:
                raise LikewiseError(
                    f'"{library.names[row]}" cannot be pinned: {self._unusable(row) or "it is dropped too"}.'
                )
        return Inquiry(
            self.probe,
            question.level,
            self.reasoner.name,
            f"{library.label(self.setting.sort)} cases" if self.setting.sort else library.noun,
            question.pin,
            self.barred if question.pin or question.drop or question.rules else None,
            None if self.row is None else (self.reasoner.descriptions, self.row),
        )

    def _unusable(self, row: int) -> str | None:
        if row == self.row:
            return "it is the target itself"
        if self.quantity.cell(row) is None:
            return f"its {self.attribute.label} is unknown"
        if row not in self.problem.rows:
            return "it is of another sort than the target, and not linked to it"
        return None if row in self.lenders.rows else "its value is not positive, unlike nearly all others"

    @cached_property
    def estimate(self) -> Estimate:
        PROLOG.start()
        estimate = self.ruling and self.ruling.derived(self.question.level, self._part)
        estimate = estimate or self._determined() or self._by_analogy()
        if self.ruling:
            estimate = self.ruling.bounded(estimate)
        estimate = replace(
            estimate,
            target=self.target,
            question=self.question,
            rules=tuple(dict.fromkeys((*self._fired, *estimate.rules))),
        )
        if self.row is not None:
            name, known = self.reasoner.name(self.row), self.values(self.row).get(self.attribute.name)
            known = known if isinstance(known, float) else None
            estimate = replace(estimate, case=name.case, label=name.label, known=known)
        return estimate if self.deriving else self.question.strategy.conclude(estimate)

    def _part(self, name: str) -> float | Estimate:
        deriving = (*self.deriving, self.attribute.name)
        if folded(name) in map(folded, deriving):
            raise LikewiseError(f"The rules derive {name} from itself, by way of {', '.join(deriving)}.")
        known = [cell for attribute, cell in self.target.items() if folded(attribute) == folded(name)]
        if known and isinstance(known[0], float):
            return known[0]
        subject = self.question.subject
        if self.row is not None:
            # Asked as a new case that lacks the value being derived, so that no part is read off that.
            subject = Table(
                1, tuple(c.take(np.array([self.row])) for c in self.library.table if c.attribute.name in self.target)
            )
        question = replace(self.question, quantity=name, subject=subject, pin=())
        return Asking(self.reasoner, question, deriving).estimate

    def _determined(self) -> Estimate | None:
        """Cases that share a stated determinant have the target's value, so nothing is adjusted."""
        quantity, library = self.quantity, self.library
        for column in library.table:
            cell = self.target.get(column.attribute.name)
            if cell is None or key(column.attribute.iri) not in library.authored.determinants.get(
                key(quantity.attribute.iri), ()
            ):
                continue
            codes = [at for at, label in enumerate(column.labels) if folded(label) == folded(str(cell))]
            same = np.isin(column.values, [cell] if column.attribute.numeric else codes) & quantity.known
            rows = [row for row in np.flatnonzero(same).tolist() if row != self.row]
            barred = self.barred(rows)
            if rows := [row for row in rows if row not in barred][: self.question.analogs or ANALOGS]:
                label, values = column.attribute.label, quantity.values[rows].tolist()
                shared = f"both have {label} {shown(column.attribute, cell)}"
                reason = f"{shared}, and {label} determines {quantity.attribute.label} (stated)"
                analogs = (
                    Analog(name.case, 1 / len(rows), value, value, (), name.label, (reason,), 1.0)
                    for name, value in zip(map(self.reasoner.name, rows), values, strict=True)
                )
                doubts = (f"{label} is stated to determine {quantity.attribute.label}, but these cases disagree.",) * (
                    min(values) < max(values)
                )
                mean = min(max(values), max(min(values), float(np.mean(values))))
                return Estimate(
                    quantity.attribute,
                    mean,
                    min(values),
                    max(values),
                    self.question.level,
                    "linear",
                    tuple(analogs),
                    doubts,
                )
        return None

    def _by_analogy(self) -> Estimate:
        reasoner, library, problem, model = self.reasoner, self.library, self.problem, self.lenders
        inquiry = self._inquiry()
        estimate = self.estimator.explain(inquiry)
        if self.ruling:
            everyone = [self.values(each) for each in model.rows[:_TYPICAL_SAMPLE].tolist()]
            estimate = self.ruling.adjusted(estimate, lambda case: self.values(library.rows[case]), everyone)
        used = {column.attribute.iri for column in model.cases}
        idle = [
            f"{column.attribute.name} was not used: "
            + (
                "it does not tell the known cases apart."
                if library.authored.may_use(column.attribute, self.attribute)
                else "the ontology forbids it."
            )
            for column in (self.question.subject if isinstance(self.question.subject, Table) else ())
            if column.attribute.iri not in used and column.known.any()
        ]
        return replace(
            estimate,
            scenery=reasoner.scenery(self.quantity, problem),
            warnings=(
                *estimate.warnings,
                *idle,
                *reasoner.notes([self.quantity, *model.cases, *(c for c in self.probe if c.attribute.order)]),
            ),
            refused={library.names[each]: why for each, why in islice(inquiry.refused.items(), _MOST_REFUSALS)}
            | estimate.refused,
        )

    def why_not(self, row: int) -> str:
        """Say why a case is not among the analogs, or that it is."""
        estimate, name = self.estimate, self.reasoner.name(row)
        name = name._replace(label=f"Case {name.label}") if name.label.isdecimal() else name
        if weights := [
            analog.weight for analog in estimate.analogs if name.case in (analog.case, analog.within, *analog.pair)
        ]:
            return f"{name.label} was used, with a weight of {sum(weights):.1%}."
        if estimate.parts or self._determined():
            ground = "a formula" if estimate.parts else "a determination"
            return f"{name.label} was not used: the estimate follows from {ground}."
        why = estimate.refused.get(name.case) or self._unusable(row) or self.barred([row]).get(row)
        return f"{name.label} was not used: {why or self._differences(row, estimate)}."

    def _differences(self, row: int, estimate: Estimate) -> str:
        model, probe = self.lenders, self.probe.like(self.lenders.cases)
        at = int(np.flatnonzero(model.rows == row)[0])
        costs = model.mismatches(probe, at)
        count = sum(analog.case is not None for analog in estimate.analogs)
        worst = [each for each in np.argsort(-costs, kind="stable")[:3].tolist() if costs[each] > 0]
        if not worst:
            return f"its attributes match, but {count} others match as well or better"

        def difference(each: int) -> str:
            column, own = model.cases.columns[each], probe.columns[each]
            theirs, ours = shown(column.attribute, column.cell(at)), shown(column.attribute, own.cell(0))
            return (
                f"{column.attribute.label} ({theirs} against {ours}; {costs[each] / costs.sum():.0%} of its mismatch)"
            )

        return f"{count} others are closer. It differs most in {', '.join(map(difference, worst))}"
