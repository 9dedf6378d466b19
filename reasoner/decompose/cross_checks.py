"""Saying which way gave an estimate, what the others give, and whether they agree."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from likewise.kb.display import counted, number
from likewise.reasoner.decompose.trials import Tried
from likewise.reasoner.proof.findings import Finding
from likewise.reasoner.proof.tree import Formula, Proof
from likewise.reasoner.proof.wording import some_of

# Two ways agree within this share of the value, however narrow their ranges; and never beyond the factor, however wide.
_ROUNDING, _FAR_APART = 0.01, 2
_LONGEST_FORMULA = 60

NOT_TRIED = Finding(
    "laws", "A stated sum or law was not tried, since the question says which analogs to use, or how.", {"tried": False}
)


class Checked(NamedTuple):
    """A way with its proof, and whether the quantity can have that value."""

    tried: Tried
    proof: Proof
    possible: bool

    @property
    def name(self) -> str:
        return self.proof.rule if isinstance(self.proof, Formula) else "analogy"

    def agrees_with(self, other: "Checked") -> bool:
        """Whether the value of the surer of the two lies in the range of the other."""
        narrow, wide = sorted((self.proof, other.proof), key=lambda proof: proof.high - proof.low)
        slack = _ROUNDING * abs(narrow.value)
        least, most = sorted((narrow.value, wide.value))
        is_far = least > 0 and most > _FAR_APART * least
        return self.possible and not is_far and wide.low - slack <= narrow.value <= wide.high + slack

    def figures(self) -> dict[str, Any]:
        proof, (_, error, cases) = self.proof, self.tried
        formula = {"formula": proof.text} if isinstance(proof, Formula) else {}
        ends = {"value": proof.value, "low": proof.low, "high": proof.high}
        return {"way": self.name, **formula, **ends, "held_out_error": error, "cases": cases}


def cross_checks(chosen: Checked, others: Sequence[Checked], slips: list[str]) -> Finding:
    record = (
        f"errs by {_percent(error)} on {counted(chosen.tried.cases, 'known case')}"
        if (error := chosen.tried.error) is not None
        else ""
    )
    sentences = [
        f"This is by {chosen.name}{f', which {record}' * bool(record)}.",
        *(_check(chosen, each) for each in others),
    ]
    sentences += [f"The law is so far out for {some_of(slips)} that this is taken as a slip in the records."] * bool(
        slips
    )
    checks = [each.figures() | {"agrees": each.agrees_with(chosen)} for each in others]
    return Finding("ways", " ".join(sentences), {"taken": chosen.figures(), "cross_checks": checks, "slips": slips})


def _check(chosen: Checked, other: Checked) -> str:
    proof, error = other.proof, other.tried.error
    is_short = isinstance(proof, Formula) and len(proof.text) <= _LONGEST_FORMULA
    name = f"{other.name} ({proof.text})" if isinstance(proof, Formula) and is_short else other.name
    span = f" ({_rounded(proof.low)} to {_rounded(proof.high)})" * (proof.low < proof.high)
    record = "" if error is None else f", and errs by {_percent(error)}"
    if not other.possible:
        return f"Check this: {name} gives {_rounded(proof.value)}, which is not a possible value."
    verdict = "Cross-check" if other.agrees_with(chosen) else "A cross-check disagrees"
    return f"{verdict}: {name} gives {_rounded(proof.value)}{span}{record}."


def _rounded(value: float) -> str:
    return number(float(f"{value:.3g}"))


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 or share < 5e-10 else f"{share:.1%}" if share >= 0.001 else "under 0.1%"
