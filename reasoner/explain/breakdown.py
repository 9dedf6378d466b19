"""A formula in words: the tree of its terms, what drives its range, and the risk in it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from likewise.kb.display import counted, first_of, number, printable, shown
from likewise.reasoner.explain.figures import SIDE_BY_SIDE, Figures
from likewise.reasoner.explain.risk import Risk
from likewise.reasoner.proof.tree import Conclusion, Formula, Typed
from likewise.reasoner.proof.wording import name_of

_BAR, _SHORTEST_BAR, _LONGEST_NAME = 25, 8, 24
_MOST_DRIVERS, _NAMED_ANALOGS, _MOST_PAIRS = 8, 3, 3
# A value this far from the median, as a share of the draws, is said to be so.
_OFF_CENTRE = 0.1


class Branch(NamedTuple):
    """A term as a row of a report's tree."""

    depth: int
    name: str
    value: str
    range: str
    basis: str
    is_formula: bool = False


def terms(estimate: Conclusion, depth: int = 0) -> Iterator[tuple[int, str]]:
    """Yield a sentence for each term of a formula, with its depth in the tree."""
    for name, part in estimate.parts.items():
        words = term_in_words(part) if isinstance(part, Conclusion) else f"known: {_known(estimate, name, part)}"
        yield depth, f"{name} is {words}"
        yield from terms(part, depth + 1) if isinstance(part, Conclusion) else ()


def _known(whole: Conclusion, name: str, value: float) -> str:
    formula = whole.proof.steps[0]
    attribute = formula.attributes.get(name) if isinstance(formula, Formula) else None
    return shown(attribute, value) if attribute else number(value)


def term_in_words(part: Conclusion) -> str:
    amount = Figures(part).amount
    if isinstance(proof := part.proof, Typed):
        if proof.low == proof.high:
            return f"{'known' if proof.recorded_in else 'given'}: {shown(part.attribute, proof.value)}"
        low, *_, high = (shown(part.attribute, each, unit=False) for each in proof.typed)
        return f"given: {amount(part.value, True)} ({low} to {high})"
    figures = amount(part.value, True) + f" ({amount(part.low)} to {amount(part.high)})" * (part.low < part.high)
    if part.formula:
        return f"{part.formula}: {figures}"
    return f"estimated: {figures}, from {_leading_analogs(part, _NAMED_ANALOGS)}"


def branches(estimate: Conclusion, known: Mapping[str, str], depth: int = 0) -> Iterator[Branch]:
    """Yield a row for each term of a formula, and under it those of its parts. `known` spells the target's values."""
    for name, part in estimate.parts.items():
        if not isinstance(part, Conclusion):
            yield Branch(depth, name, known.get(name) or _known(estimate, name, part), "", "known")
            continue
        figures, is_exact = Figures(part), part.low == part.high
        value = shown(part.attribute, part.value) if is_exact else figures.amount(part.value, True)
        ends = "" if is_exact else f"{figures.amount(part.low)} to {figures.amount(part.high)}"
        yield Branch(
            depth, name, value, ends, " ".join(filter(None, [_basis(part), figures.unbounded])), bool(part.formula)
        )
        yield from branches(part, known, depth + 1)


def _basis(part: Conclusion) -> str:
    if isinstance(proof := part.proof, Typed):
        typed = " to ".join(shown(part.attribute, each, unit=False) for each in proof.typed)
        return "known" if proof.recorded_in else "given" + f" as {typed}" * bool(proof.typed[1:])
    return f"= {part.formula}" if part.formula else f"estimated from {_leading_analogs(part, SIDE_BY_SIDE)}"


def _leading_analogs(part: Conclusion, most: int) -> str:
    named = [f"{name_of(each.label)} {each.weight:.0%}" for each in part.analogs if each.case]
    return first_of(named, most) or "all the known values"


def remarks(risk: Risk) -> Iterator[str]:
    """Yield sentences on how the terms were drawn, and on the figures that a budget is set by."""
    if risk.formula.at_likely_values is not None:
        likely = f"{risk.figures.amount(risk.point)}, which is P{100 * risk.point_share:.0f}"
        yield f"That is the median of the draws. At its terms' likely values it comes to {likely}."
    elif risk.formula.drivers and abs(risk.point_share - 0.5) > _OFF_CENTRE:
        yield f"That is the formula at its terms' likely values, which is P{100 * risk.point_share:.0f}."
    if risk.is_uncertain and risk.formula.drivers:
        yield risk.budget
    if pairs := [f"{a} and {b} {size:.2f}{' (stated)' * stated}" for a, b, size, stated in risk.correlations]:
        more = f"; and {counted(len(pairs) - _MOST_PAIRS, 'more pair')}" * (len(pairs) > _MOST_PAIRS)
        yield f"Terms that err together are drawn together: {'; '.join(pairs[:_MOST_PAIRS])}{more}."


def percentiles(risk: Risk, room: int) -> list[str]:
    """Return a table of them: across the screen if that has `room`, and otherwise down it."""
    found = risk.figures.estimate.percentiles.items()
    pairs = [(f"P{name}", risk.figures.amount(value)) for name, value in found] * risk.is_uncertain
    across = aligned([("", *row) for row in zip(*pairs, strict=True)])
    return across if all(cell_len(row) <= room for row in across) else aligned(pairs)


def comparison(risk: Risk) -> list[str]:
    """Return a table of the figures under a what-if, beside the estimate's."""
    amount = risk.compared.amount
    rows = [(n, amount(old), amount(new), risk.change(old, new)) for n, old, new in risk.comparisons]
    return aligned([("", "As estimated", "What if", "Change"), *rows])


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return the lines of a table whose first column holds labels, and whose others hold figures."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]


def tornado(risk: Risk, room: int) -> Iterator[str]:
    """Yield a row for each of the terms that move the answer most, with a bar from its least to its greatest."""
    if len(drivers := risk.drivers[:_MOST_DRIVERS]) < 2:
        return
    ends = [sorted(each[1:]) for each in drivers]
    least, most = min(low for low, _ in ends), max(high for _, high in ends)
    texts = [[risk.figures.amount(end) for end in own] for own in ends]
    width, names = max(len(text) for own in texts for text in own), [printable(each.name) for each in drivers]
    left = min(max(map(cell_len, names)), _LONGEST_NAME)
    length = max(_SHORTEST_BAR, min(_BAR, room - left - 2 * width - 5))
    yield "What drives the range, with one term at a time at each end of its own:"
    for name, own, (low, high) in zip(names, ends, texts, strict=True):
        start, stop = (round((length - 1) * (end - least) / (most - least)) for end in own)
        bar = (" " * start + "█" * (stop - start + 1)).ljust(length)
        yield f"  {set_cell_size(name, left)} {low:>{width}} {bar} {high:>{width}}"
